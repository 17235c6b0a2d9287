"""Normal scores, the scale on which Liquid Association is measured."""

import numpy as np
from scipy import special, stats

from genewinnow.stats.kaplan_meier import KaplanMeier
from genewinnow.stats.outcome import Outcome


def mean_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1 along the last axis, ties at their mean. What is not finite is missing: NaN."""
    present = np.isfinite(values)
    return np.where(present, stats.rankdata(np.where(present, values, np.inf), axis=-1), np.nan)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Φ⁻¹(rank / (k + 1)) over each profile's k values. A missing value stays NaN."""
    ranks = mean_ranks(values)
    return special.ndtri(ranks / (np.isfinite(ranks).sum(axis=-1, keepdims=True) + 1))


def survival_values(time: np.ndarray, event: np.ndarray, entry: np.ndarray | None = None) -> np.ndarray:
    """Each patient's estimated place in the distribution of survival; higher is longer (Wu et al., 2008).

    A censored patient's event lies anywhere in what is left of the Kaplan-Meier curve, so half is taken.
    """
    values = np.full(len(time), np.nan)
    known = np.isfinite(time) & np.isfinite(event)
    if known.any():
        censored = event[known] == 0
        curve = KaplanMeier(Outcome.survival(time, event == 1, entry)[known])
        values[known] = 1 - curve.at(time[known]) / np.where(censored, 2, 1)
    return values
