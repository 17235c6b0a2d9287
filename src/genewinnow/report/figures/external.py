"""The figures of an external cohort."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from genewinnow.config.search import COMBINED
from genewinnow.config.settings import Settings
from genewinnow.report.figures import horizons
from genewinnow.report.figures.curves import CLASSES, outcome_figure
from genewinnow.report.figures.drawing import Drawing
from genewinnow.validation.evidence.curves import outcome_table
from genewinnow.validation.external_result import ExternalResult
from genewinnow.validation.patients import with_outcomes


def external_drawings(
    name: str, external: ExternalResult, settings: Settings
) -> Iterator[tuple[str, Drawing]]:
    rules = settings.evaluate.external.get(name)
    endpoint = (rules and rules.cohort.endpoint) or settings.endpoint
    for kind, drawing in cohort_drawings(name, external, endpoint).items():
        yield kind, replace(drawing, stem=f"external/{name}/{drawing.stem}")


def cohort_drawings(name: str, external: ExternalResult, endpoint: str | None) -> dict[str, Drawing]:
    """Their places are in the cohort's own folder."""
    model, predictions = external.summary["model"], external.predictions.dropna(subset="score")
    classes = CLASSES | external.summary["class_names"]
    shown = with_outcomes(predictions[predictions["model"] == model], external.patients)
    curves = partial(
        outcome_figure, shown, f"Cohort {name}: {model} model, frozen threshold", classes, endpoint
    )

    def calibration(stem: str, whose: str) -> Drawing:
        table, title = getattr(external, stem), f"{whose}: calibration in unseen patients"
        return Drawing(stem, partial(horizons.calibration_figure, table, title, classes["poor"], endpoint))

    return {
        f"{name} curves": Drawing("kaplan_meier", curves, numbers=partial(outcome_table, shown)),
        f"{name} calibration": calibration("calibration", model),
        f"{name} combined calibration": calibration("combined_calibration", COMBINED),
        f"{name} decision": Drawing(
            "decision_curve", partial(horizons.decision_figure, external.decision_curve)
        ),
    }
