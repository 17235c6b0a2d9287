"""Models at each horizon: ROC curves, decision curves and calibration."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from genewinnow.stats.horizon import Horizon
from genewinnow.validation.evidence.curves import roc_points
from genewinnow.validation.patients import has_times, horizon_of, pooled_ranks
from genewinnow.validation.scores import predicted_risk

THRESHOLDS = np.arange(1, 100) / 100
EVERYONE = "treat all"
PATIENTS_A_GROUP, MOST_GROUPS = 25, 5


def roc_table(models: Mapping[str, pd.DataFrame], horizons: Sequence[float]) -> pd.DataFrame:
    """`models` holds each one's unseen patients. A case has had the event by the horizon."""
    tables = []
    for model, patients, horizon, when in _estimable(models, horizons):
        known = horizon.case | horizon.control
        points = roc_points(horizon.case[known], pooled_ranks(patients)[known], horizon.known[0, known])
        tables.append(points.assign(model=model, horizon=when))
    return _joined(tables, "false_positive_rate", "sensitivity")


def decision_table(models: Mapping[str, pd.DataFrame], horizons: Sequence[float]) -> pd.DataFrame:
    """The net benefit of treating those whose predicted risk reaches a threshold. To treat none gives 0."""
    tables = []
    for model, patients, horizon, when in _estimable(models, horizons):
        if not isinstance(predicted := predicted_risk(patients, horizon.years), np.ndarray):
            continue
        rules = {EVERYONE: np.ones(len(patients))} if model == next(iter(models)) else {}
        for name, risk in (rules | {model: predicted}).items():
            benefit = [horizon.net_benefit(risk >= threshold, threshold) for threshold in THRESHOLDS]
            tables.append(
                pd.DataFrame(
                    {"model": name, "horizon": when, "threshold": THRESHOLDS, "net_benefit": benefit}
                )
            )
    return _joined(tables, "threshold", "net_benefit")


def calibration_table(patients: pd.DataFrame, horizons: Sequence[float], seed: int) -> pd.DataFrame:
    """Patients in groups of rising predicted risk, with the weighted Aalen-Johansen risk of each."""
    rows, timed, weight = [], has_times(patients), patients["weight"].to_numpy()
    count = int(np.clip(len(patients) // PATIENTS_A_GROUP, 2, MOST_GROUPS))
    for years in horizons[: None if timed else 1]:
        if patients.empty or not isinstance(predicted := predicted_risk(patients, years), np.ndarray):
            continue
        horizon = horizon_of(patients, years, seed)
        groups = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
        for group in (groups == number for number in np.unique(groups)):
            expected = np.average(predicted[group], weights=weight[group])
            rows.append((group.sum(), expected, *horizon.incidence(group)[:3], years if timed else np.nan))
    return pd.DataFrame(rows, columns=["patients", "predicted", "observed", "low", "high", "horizon"])


def _estimable(
    models: Mapping[str, pd.DataFrame], horizons: Sequence[float]
) -> Iterator[tuple[str, pd.DataFrame, Horizon, float]]:
    for model, patients in models.items():
        for years in horizons[: None if has_times(patients) else 1]:
            if (horizon := horizon_of(patients, years, resamples=0)).informative:
                yield model, patients, horizon, years if has_times(patients) else np.nan


def _joined(tables: list[pd.DataFrame], *columns: str) -> pd.DataFrame:
    return pd.concat(tables or [pd.DataFrame()]).reindex(columns=["model", "horizon", *columns])
