"""Every metric of every model on every set of patients: the rows of metrics.tsv."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.evaluate.comparison import paired_difference
from genewinnow.evaluate.estimate import Estimate, mean_estimate, widened
from genewinnow.evaluate.hazards import compare_groups
from genewinnow.evaluate.horizon import Horizon
from genewinnow.evaluate.metrics import classification
from genewinnow.evaluate.patients import (
    SETS,
    by_repeat,
    concordance,
    has_times,
    is_cross_validated,
    members,
    pooled_ranks,
    with_outcomes,
)
from genewinnow.evaluate.prepared import combined_among
from genewinnow.evaluate.scores import predicted_risk

COLUMNS = ["model", "set", "metric", *Estimate._fields, "horizon"]


def assess(
    predictions: pd.DataFrame,
    split: pd.DataFrame,
    horizons: Sequence[float] = (),
    covariates: pd.DataFrame | None = None,
    seed: int = 1,
    sets: Sequence[str] = SETS,
) -> pd.DataFrame:
    """`predictions` is from `Scores.predictions`; `split` has sample, set, label, time and event.

    Whoever is not in the set `train` is held out, as is everyone in predictions with a repeat and a fold.
    A set with no patients has no rows. `covariates` adjust the hazard ratios of the held-out patients.
    """
    rows: list[tuple[Any, ...]] = []
    models = {name: with_outcomes(own, split) for name, own in predictions.groupby("model", sort=False)}
    combined = combined_among(models)
    for model, patients in models.items():
        for name in sets:
            if (chosen := members(patients, name)).empty:
                continue
            is_evidence, parts = name == "held_out", by_repeat(chosen)
            found = _mean([_counts(part) for part in parts]) | {
                "c_index": concordance(chosen).estimate(chosen["score"])
            }
            if model == combined and "clinical" in models and is_evidence:
                found["delta_c_index"] = _gain(chosen, members(models["clinical"], name))
            found |= _mean([_calls(part) for part in parts])
            if has_times(chosen):
                adjusting = covariates if is_evidence and model not in (combined, "clinical") else None
                found |= _mean([compare_groups(part, adjusting) for part in parts])
            rows += [(model, name, metric, *estimate, np.nan) for metric, estimate in found.items()]
            for years in horizons[: None if has_times(chosen) else 1] if is_evidence else ():
                found = _mean([_at_horizon(part, Horizon(part, years, seed)) for part in parts])
                when = years if has_times(chosen) else np.nan
                rows += [(model, name, metric, *estimate, when) for metric, estimate in found.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def _mean(repeats: list[dict[str, Estimate]]) -> dict[str, Estimate]:
    return {metric: mean_estimate([found[metric] for found in repeats]) for metric in repeats[0]}


def _counts(patients: pd.DataFrame) -> dict[str, Estimate]:
    counts = {
        "patients": len(patients),
        "events": patients["event" if has_times(patients) else "label"].sum(),
        "high_risk": (patients["risk"] == "high").sum(),
        "undefined_risk": (patients["risk"] == "undefined").sum(),
    }
    return {name: Estimate(float(count)) for name, count in counts.items()}


def _gain(ours: pd.DataFrame, theirs: pd.DataFrame) -> Estimate:
    found = paired_difference(concordance(ours), ours["score"].to_numpy(), theirs["score"].to_numpy())
    return Estimate(found.difference, found.low, found.high)


def _calls(patients: pd.DataFrame) -> dict[str, Estimate]:
    labelled = patients[patients["label"].notna()]
    found = classification(labelled["label"].to_numpy() == 1, labelled["risk"].to_numpy())
    return _allowing_for_folds(found, patients)


def _at_horizon(patients: pd.DataFrame, horizon: Horizon) -> dict[str, Estimate]:
    found = {"auc": horizon.auc(pooled_ranks(patients))}
    if has_times(patients):
        for risk in ("low", "high"):
            found[f"survival_{risk}_risk"] = horizon.survival((patients["risk"] == risk).to_numpy())
    return _allowing_for_folds(
        found | horizon.absolute_risks(predicted_risk(patients, horizon.years)), patients
    )


def _allowing_for_folds(found: dict[str, Estimate], patients: pd.DataFrame) -> dict[str, Estimate]:
    if not is_cross_validated(patients):
        return found
    bounds = {"calibration_slope": (-np.inf, np.inf)}
    return {
        name: widened(estimate, name == "observed_over_expected", bounds.get(name, (0, 1)))
        for name, estimate in found.items()
    }
