"""The score test of each of many genes alone."""

import numpy as np

from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import sum_by

VALUES_AT_ONCE = 2**18


def score_tests(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """The z of each row, within strata: Cox's with Breslow's ties, or the logistic one. NaN if constant."""
    residuals = loss_of(outcome).residuals()
    step = max(1, VALUES_AT_ONCE // len(outcome))
    z = np.full(len(values), np.nan)
    for start in range(0, len(values), step):
        rows = centred_within(values[start : start + step], outcome.stratum)
        information = _information(rows, outcome, outcome.event - residuals)
        varies = information > 1e-9 * np.vecdot(rows, rows) + 1e-18
        z[start : start + step][varies] = rows[varies] @ residuals / np.sqrt(information[varies])
    return z


def centred_within(values: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """In float64, less the mean of each row in each stratum."""
    rows = np.asarray(values, float)
    return rows - (sum_by(stratum, rows) / np.bincount(stratum).clip(1))[:, stratum]


def _information(centred: np.ndarray, outcome: Outcome, expected: np.ndarray) -> np.ndarray:
    if outcome.time is None:
        return centred**2 @ (expected * (1 - expected))
    sets = outcome.risk_sets()
    means = sets.sums(centred) / sets.totals(np.ones(len(outcome)))
    return centred**2 @ expected - means**2 @ sets.events
