"""Which figures a result has, and where they lie in its folder."""

from collections import ChainMap
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from genewinnow.config.search import COMBINED
from genewinnow.report.figures import horizons, resampling
from genewinnow.report.figures.comparison import baselines_figure
from genewinnow.report.figures.curves import outcome_figure
from genewinnow.report.figures.drawing import Drawing
from genewinnow.report.figures.external import external_drawings
from genewinnow.report.figures.flow import flow_figure
from genewinnow.report.figures.forest import regression_figure, studies_figure
from genewinnow.report.figures.formula import model_figure
from genewinnow.report.figures.nomogram import nomogram_figure
from genewinnow.report.figures.questions import (
    enrichment,
    gene_count,
    genes,
    given,
    size,
    subgroups,
    treatment,
)
from genewinnow.report.figures.ranking import ranked_figure
from genewinnow.report.figures.usage import usage_figure
from genewinnow.validation.evidence.curves import outcome_table
from genewinnow.validation.patients import by_repeat
from genewinnow.validation.result import Result

OF_QUESTIONS = ChainMap(
    *(own.FIGURES for own in (enrichment, gene_count, genes, given, size, subgroups, treatment))
)
SPLIT_TITLES = {
    "held_out": "all held-out patients",
    "verify": "the verification set (held out)",
    "train": "training patients (not evidence)",
    "all": "all patients, including training data",
}
CV_TITLES = {"held_out": "all patients, cross-validated"}


def drawings(result: Result) -> dict[str, Drawing]:
    """By name. They are of whatever parts the result has."""
    found = dict(_of_the_search(result)) if result.funnel is not None else {}
    if result.verdict:
        found |= dict(_of_the_evidence(result)) | dict(_of_the_resampling(result)) | dict(_curves(result))
        found |= dict(_of_the_questions(result))
    for name, external in result.external.items():
        found |= dict(external_drawings(name, external, result.settings))
    return found


def _of_the_search(result: Result) -> Iterator[tuple[str, Drawing]]:
    passes = [result.usage[number] for number in sorted(result.usage, key=int)]
    yield "usage", Drawing("winnow/usage", partial(usage_figure, passes))
    for name in ("paper", "compact"):
        draw = partial(model_figure, result.models[name], result.known_features["gene"])
        yield f"{name} tree", Drawing(f"model/{name}_tree", draw)


def _of_the_evidence(result: Result) -> Iterator[tuple[str, Drawing]]:
    def drawing(
        name: str, draw: Callable[..., Figure], *data: Any, has_png: bool = False
    ) -> tuple[str, Drawing]:
        return name, Drawing(f"evaluate/{name}", partial(draw, *data), has_png)

    headline, classes, random = result.verdict["model"], result.classes, result.verdict["random_signatures"]
    titles = dict(result.comparisons[["model", "title"]].to_numpy())
    yield drawing("comparison", baselines_figure, result.metrics, titles, headline, random, has_png=True)
    title = f"{headline}: calibration in unseen patients"
    yield drawing(
        "calibration",
        horizons.calibration_figure,
        result.calibration,
        title,
        classes["poor"],
        result.settings.endpoint,
        has_png=True,
    )
    yield drawing("flow", flow_figure, result)
    yield drawing("roc", horizons.roc_figure, result.roc)
    yield drawing("decision_curve", horizons.decision_figure, result.decision_curve)
    yield drawing("cox", regression_figure, result.cox, result.evidence.once())
    yield drawing(
        "nomogram", nomogram_figure, result.nomogram, COMBINED if COMBINED in result.models else headline
    )
    yield drawing(
        "risk_scores", ranked_figure, result.risk_scores, headline, result.known_features["gene"], classes
    )
    if (studies := result.studies) is not None:
        left_out = result.studies_summary["left_out"]
        how = "each study left out in turn" if left_out else "each study's patients, cross-validated"
        rows = studies[studies["model"] == headline]
        yield drawing("cohorts_forest", studies_figure, rows, f"{headline}: {how}", has_png=True)


def _of_the_questions(result: Result) -> Iterator[tuple[str, Drawing]]:
    for question in result.questions:
        for name in question.figures:
            yield name, Drawing(f"evaluate/{name}", partial(OF_QUESTIONS[name], result), has_png=False)


def _of_the_resampling(result: Result) -> Iterator[tuple[str, Drawing]]:
    searches = len(result.folds.query("repeat > 0").groupby(["repeat", "fold"]))
    for name, draw, more in (
        ("stability", resampling.stability_figure, [searches]),
        ("repeats", resampling.repeats_figure, []),
        ("permutations", resampling.permutations_figure, [result.permutation_test]),
    ):
        if (table := getattr(result, name)) is not None:
            yield name, Drawing(f"evaluate/{name}", partial(draw, table, *more))


def _curves(result: Result) -> Iterator[tuple[str, Drawing]]:
    """Every set for the headline model and the paper's; the unseen patients for the others."""
    titles, evidence = CV_TITLES if result.settings.is_cv else SPLIT_TITLES, result.evidence
    for model in (name for name in result.models if name not in result.settings.evaluate.lists):
        for name in titles if model in (evidence.headline, "paper") else ["held_out"]:
            if len(chosen := evidence.patients(model, name)):
                once = by_repeat(chosen)[0]
                draw = partial(
                    outcome_figure, once, f"{model}: {titles[name]}", result.classes, result.settings.endpoint
                )
                stem = f"evaluate/curves/{model}_{name}"
                yield f"{model} {name}", Drawing(stem, draw, numbers=partial(outcome_table, once))
