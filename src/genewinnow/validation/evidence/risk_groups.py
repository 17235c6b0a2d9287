"""High risk against low risk: the log-rank test, the hazard ratio and its proportional-hazards check."""

import numpy as np
import pandas as pd

from genewinnow.stats.cox import Regression
from genewinnow.stats.intervals import Estimate, widened
from genewinnow.stats.logrank import logrank_p
from genewinnow.validation.patients import is_cross_validated, outcome_of


def compare_groups(patients: pd.DataFrame, covariates: pd.DataFrame | None = None) -> dict[str, Estimate]:
    """Patients of undefined risk are in neither group. `covariates` is numeric and indexed by sample."""
    grouped = patients[patients["risk"] != "undefined"]
    data = grouped.assign(high=(grouped["risk"] == "high").astype(float))
    invalid = Estimate(note="not valid for cross-validated groups; see the permutation test")
    found = {"logrank_p": invalid if is_cross_validated(patients) else _logrank(data)}
    names = ["hazard_ratio", "proportional_hazards_p"]
    if covariates is not None and len(covariates.columns):
        names.append("adjusted_hazard_ratio")
    if obstacle := _why_no_ratio(data):
        return found | dict.fromkeys(names, Estimate(note=obstacle))
    outcome, high = outcome_of(grouped), data["high"].to_numpy()[None]
    alone = Regression(outcome, high)
    found |= {"hazard_ratio": alone.ratio(0), "proportional_hazards_p": alone.proportional_hazards([0])}
    if covariates is not None and len(covariates.columns):
        clinical = covariates.loc[grouped["sample"]].to_numpy(float).T
        found["adjusted_hazard_ratio"] = Regression(outcome, np.vstack([high, clinical])).ratio(0)
    if is_cross_validated(patients):
        return {name: widened(estimate, is_ratio=True) for name, estimate in found.items()}
    return found


def _empty_group(data: pd.DataFrame) -> str:
    empty = [name for name, high in (("high", 1), ("low", 0)) if not (data["high"] == high).any()]
    return f"no patient is called {' or '.join(empty)} risk" if empty else ""


def _why_no_ratio(data: pd.DataFrame) -> str:
    """The cases in which the Cox likelihood has no maximum."""
    if empty := _empty_group(data):
        return empty
    for name, high in (("low", 0), ("high", 1)):
        own, other = data[data["high"] == high], data[data["high"] != high]
        event_times = own.loc[own["event"] == 1, "time"]
        if event_times.empty:
            return f"no events among the {len(own)} {name}-risk patients"
        if event_times.min() > other["time"].max():
            return f"no {name}-risk patient had an event while the other group was still followed"
    return ""


def _logrank(data: pd.DataFrame) -> Estimate:
    if empty := _empty_group(data):
        return Estimate(note=empty)
    p = logrank_p(outcome_of(data), data["high"])
    return Estimate(p, note="no events while both groups were followed" if np.isnan(p) else "")
