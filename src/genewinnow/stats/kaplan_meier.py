"""The Kaplan-Meier and Aalen-Johansen estimates, under one set of weights or many at once."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from genewinnow.stats.intervals import log_log_limits
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import RiskSets, share, start_of, sum_by


class KaplanMeier:
    """Each array has an entry for each distinct time; with rows of `weights`, a row for each of those.

    `survival` is the chance of being free of the event and of any competing one. Strata are pooled.
    """

    def __init__(self, outcome: Outcome, weights: np.ndarray | None = None) -> None:
        assert outcome.time is not None
        weights = np.ones(len(outcome)) if weights is None else weights
        sets = RiskSets(outcome.time, np.ones(len(outcome), bool), outcome.entry)
        self.times, self.at_risk = sets.times, sets.sums(weights)
        self.events = sum_by(sets.of_event, weights * outcome.event)
        self.ended = self.events  # by an event of either kind
        if outcome.competing is not None:
            self.ended = self.events + sum_by(sets.of_event, weights * outcome.competing)
        self._sets, self._weights, self._counted = sets, weights, self.at_risk
        if outcome.entry is not None:
            # If the first few to enter all have events, the curve would stay at 0 for all who follow them.
            entered = RiskSets(outcome.time, np.ones(len(outcome), bool)).sums(weights) < self.at_risk + 1e-9
            self._counted = self.at_risk * (entered | (self.ended < self.at_risk - 1e-9))
        self.survival = np.cumprod(1 - share(self.ended, self._counted), axis=-1)

    @cached_property
    def censored(self) -> np.ndarray:
        return sum_by(self._sets.of_event, self._weights) - self.ended

    @cached_property
    def incidence(self) -> np.ndarray:
        """The chance of having had the event. With no competing events it is 1 − `survival`."""
        if self.ended is self.events:
            return 1 - self.survival
        return np.cumsum(self.event_mass * self.events, axis=-1)

    @cached_property
    def event_mass(self) -> np.ndarray:
        """The share of the population that one event at each time stands for."""
        return share(self.at(self.times, just_before=True), self._counted)

    def at(self, times: ArrayLike, just_before: bool = False) -> np.ndarray:
        """The survival."""
        return self._read(self.survival, 1.0, times, just_before)

    def incidence_at(self, times: ArrayLike) -> np.ndarray:
        return self._read(self.incidence, 0.0, times, False)

    @property
    def median(self) -> float:
        """The time by which half have had the event. Infinite if it is not reached."""
        return float(self.times[self.incidence >= 0.5 - 1e-9].min(initial=math.inf))

    @cached_property
    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% band of the survival, by Greenwood's formula."""
        return log_log_limits(self.survival, self.survival * np.sqrt(np.cumsum(self._greenwood)))

    @cached_property
    def incidence_limits(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% band of the incidence, by the delta method."""
        now, mass, greenwood = self.incidence, self.event_mass, self._greenwood
        shared = mass * share(self.events, self._counted) * self._inflation
        own = mass * shared * (self.at_risk - self.events)
        variance = (  # Σ (now − then)² · greenwood − 2 (now − then) · shared + own, over the times so far
            now**2 * np.cumsum(greenwood)
            - 2 * now * np.cumsum(now * greenwood + shared)
            + np.cumsum(now**2 * greenwood + 2 * now * shared + own)
        )
        low, high = log_log_limits(1 - now, np.sqrt(variance.clip(0)))
        return 1 - high, 1 - low

    @property
    def _greenwood(self) -> np.ndarray:
        return share(self.ended, self._counted * (self.at_risk - self.ended)) * self._inflation

    @cached_property
    def _inflation(self) -> np.ndarray:
        """Makes the variances those of the effective number at risk. With no weights it is 1."""
        return share(self._sets.sums(self._weights**2), self.at_risk)

    def _read(self, values: np.ndarray, start: float, times: ArrayLike, just_before: bool) -> np.ndarray:
        steps = np.concatenate([np.full((*values.shape[:-1], 1), start), values], axis=-1)
        return steps[..., np.searchsorted(self.times, times, "left" if just_before else "right")]


def median_follow_up(outcome: Outcome) -> float:
    """By the reverse Kaplan-Meier curve, in which an event of either kind censors the follow-up."""
    assert outcome.time is not None
    return KaplanMeier(Outcome.survival(outcome.time, ~outcome.ended, outcome.entry)).median


def at_risk(time: ArrayLike, ticks: np.ndarray, entry: np.ndarray | None = None) -> np.ndarray:
    """Those who have entered and are still followed, at each tick."""
    times = np.asarray(time, dtype=float)
    start = start_of(times, np.zeros(len(times)) if entry is None else entry)
    return ((times[:, None] >= ticks) & (start[:, None] < ticks)).sum(axis=0)
