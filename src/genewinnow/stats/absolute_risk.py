"""From Cox models to probabilities: Breslow's baseline hazard, the cumulative incidence, and their errors."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import share


class Baseline(NamedTuple):
    """Each is cumulative, with a value for each of some times."""

    hazards: np.ndarray
    variances: np.ndarray  # of the hazard, were the slope known
    drifts: np.ndarray  # how fast the hazard falls as the slope rises


def breslow(outcome: Outcome, log_hazard: np.ndarray, covariate: np.ndarray, times: np.ndarray) -> Baseline:
    """One baseline for all strata. `covariate` is what the slope multiplies."""
    sets, hazard = outcome.pooled().risk_sets(), np.exp(log_hazard)
    total = sets.totals(hazard)
    steps, passed = sets.events / total, np.searchsorted(sets.times, times, "right")
    parts = steps, steps / total, steps * sets.sums(hazard * covariate) / total
    return Baseline(*(np.append(0, np.cumsum(part))[passed] for part in parts))


class Cause(NamedTuple):
    """The Cox model of one kind of event, applied to some patients."""

    baseline: Baseline
    slope_variance: float
    log_hazard: np.ndarray
    covariate: np.ndarray

    def cumulative(self) -> np.ndarray:
        """The hazard: patients × times, after a column for the start."""
        return np.exp(self.log_hazard)[:, None] * np.append(0, self.baseline.hazards)

    def variance(self, pulls: np.ndarray) -> np.ndarray:
        """Of a quantity with these derivatives by the hazard's first steps, by the delta method."""
        hazards, variances, drifts = np.diff(self.baseline, prepend=0)[:, : pulls.shape[1]]
        pulls = pulls * np.exp(self.log_hazard)[:, None]
        by_slope = (pulls * (self.covariate[:, None] * hazards - drifts)).sum(axis=1)
        return (pulls**2 * variances).sum(axis=1) + by_slope**2 * self.slope_variance


class AbsoluteRisk:
    """`survival` of every cause and `incidence` of the first: patients × times, after a column for the start.

    Within a step the causes act together, as in R's multi-state `survfit`, so the chances always sum to 1.
    """

    def __init__(self, causes: Sequence[Cause]) -> None:
        self.causes, self._hazards = causes, np.array([cause.cumulative() for cause in causes])
        self.survival = np.exp(-self._hazards.sum(axis=0))

    @cached_property
    def incidence(self) -> np.ndarray:
        steps = np.diff(self._hazards, prepend=0)
        return np.cumsum(-np.diff(self.survival, prepend=1) * share(steps[0], steps.sum(axis=0)), axis=1)

    def survival_error(self, column: int) -> np.ndarray:
        pulls = np.repeat(self.survival[:, [column]], column, axis=1)
        return np.sqrt(np.sum([cause.variance(pulls) for cause in self.causes], axis=0))

    def incidence_error(self, column: int) -> np.ndarray:
        later = self.incidence[:, [column]] - self.incidence[:, 1 : column + 1]
        own = self.causes[0].variance(self.survival[:, 1 : column + 1] - later)
        return np.sqrt(own + sum(cause.variance(later) for cause in self.causes[1:]))
