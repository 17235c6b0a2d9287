"""A model on one set of patients: Kaplan-Meier or incidence curves or, with two classes, the ROC curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import sklearn.metrics

from genewinnow.stats.kaplan_meier import KaplanMeier, at_risk
from genewinnow.validation.patients import batch_weights, has_times, outcome_of, pooled_ranks

LIFE_COLUMNS = ["risk", "time", "at_risk", "events", "censored", "survival", "low", "high"]
COMPETING_COLUMNS = ["competing", "incidence", "incidence_low", "incidence_high"]


def outcome_table(patients: pd.DataFrame) -> pd.DataFrame:
    """`patients` is a table from `with_outcomes`."""
    if not has_times(patients):
        return roc_points(patients["label"].to_numpy() == 1, pooled_ranks(patients))
    tables = [life_table(patients, risk) for risk in ("low", "high") if (patients["risk"] == risk).any()]
    return pd.concat(tables) if tables else pd.DataFrame(columns=LIFE_COLUMNS)


def roc_points(case: np.ndarray, score: np.ndarray, weight: np.ndarray | None = None) -> pd.DataFrame:
    """The corners of the curve; none unless there are both cases and others."""
    found: Sequence[Any] = (
        sklearn.metrics.roc_curve(case, score, sample_weight=weight)
        if case.any() and not case.all()
        else ([], [])
    )
    return pd.DataFrame({"false_positive_rate": found[0], "sensitivity": found[1]})


def life_table(patients: pd.DataFrame, risk: str) -> pd.DataFrame:
    """Of one risk group, from time 0. With competing events, `survival` is being free of either kind."""
    members, weights = (patients["risk"] == risk).to_numpy(), batch_weights(patients)
    outcome = outcome_of(patients)[members]
    plain, at_start = KaplanMeier(outcome), at_risk(patients["time"][members], np.zeros(1), outcome.entry)[0]
    curve = plain if weights is None else KaplanMeier(outcome, weights[members])
    counts = (own.astype(int) for own in (plain.at_risk, plain.events, plain.censored))
    columns = dict(zip(LIFE_COLUMNS[1:], (curve.times, *counts, curve.survival, *curve.limits), strict=True))
    start = [0.0, at_start, 0, 0, 1.0, 1.0, 1.0]
    if outcome.competing is not None:
        more = (plain.ended - plain.events).astype(int), curve.incidence, *curve.incidence_limits
        columns, start = columns | dict(zip(COMPETING_COLUMNS, more, strict=True)), [*start, 0, 0.0, 0.0, 0.0]
    if curve.times[0] > 0:
        columns = {name: np.append(first, columns[name]) for name, first in zip(columns, start, strict=True)}
    return pd.DataFrame({"risk": risk, **columns})
