"""Which figures the evaluation draws, and under what titles."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.evaluate.curves import CLASSES, outcome_figure, outcome_table
from genewinnow.evaluate.evidence import Evidence
from genewinnow.evaluate.horizon import Horizon
from genewinnow.evaluate.patients import by_repeat, has_times
from genewinnow.evaluate.plots import calibration_figure, calibration_table
from genewinnow.evaluate.scores import predicted_risk

SPLIT_TITLES = {
    "held_out": "all held-out patients",
    "verify": "the verification set (held out)",
    "train": "training patients (not evidence)",
    "all": "all patients, including training data",
}
CV_TITLES = {"held_out": "all patients, cross-validated"}


def outcome_curves(
    evidence: Evidence, models: Sequence[str], classes: Mapping[str, str]
) -> Iterator[tuple[str, pd.DataFrame, Figure]]:
    """Every set for the headline model and the paper's; the unseen patients for the others."""
    titles = SPLIT_TITLES if evidence.out_of_fold is None else CV_TITLES
    for model in models:
        for name in titles if model in (evidence.headline, "paper") else ["held_out"]:
            if len(chosen := evidence.patients(model, name)):
                once = by_repeat(chosen)[0]
                yield (
                    f"{model}_{name}",
                    outcome_table(once),
                    outcome_figure(once, f"{model}: {titles[name]}", classes),
                )


def calibration(evidence: Evidence, classes: Mapping[str, str] = CLASSES) -> tuple[pd.DataFrame, Figure]:
    """The headline model's, at each horizon."""
    patients = by_repeat(evidence.patients(evidence.headline))[0]
    timed, weight = has_times(patients), patients["weight"].to_numpy()
    table = pd.concat(
        calibration_table(
            predicted_risk(patients, years), Horizon(patients, years, evidence.seed), weight
        ).assign(horizon=years if timed else None)
        for years in evidence.horizons[: None if timed else 1]
    )
    return table, calibration_figure(
        table, f"{evidence.headline}: calibration in unseen patients", classes["poor"]
    )
