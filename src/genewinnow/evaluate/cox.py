"""The regressions that are reported: Cox's, as R's `coxph` and `cox.zph` give it, or a logistic one.

lifelines has only an older approximation of `cox.zph`, and the exact test needs all that a fit does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr

from genewinnow.data.outcome import Outcome
from genewinnow.evaluate.estimate import Estimate, Z
from genewinnow.search.regression import LogisticLoss, Loss, fit

# Too slight to move an estimate. A term with no finite one gets a vast error, and leaves the others alone.
RIDGE = 1e-6
WIDEST_ERROR = 7.5


class _Study(NamedTuple):
    members: np.ndarray
    level: np.ndarray  # the rank of each member's time
    at: np.ndarray  # the level of each event, in order
    gone: np.ndarray  # for each event, the share of those tied with it that counts as gone already

    def at_risk(self, values: np.ndarray, event: np.ndarray) -> np.ndarray:
        """For each event, the sum of the members' values over those at risk."""
        remaining = np.cumsum(np.bincount(self.level, values)[::-1])[::-1]
        return remaining[self.at] - self.gone * np.bincount(self.level, values * event)[self.at]


class EfronLoss(Loss):
    """The partial likelihood with Efron's rule for ties. `clock` gives each patient's event a weight."""

    name = "Cox"

    def __init__(self, outcome: Outcome, clock: np.ndarray | None = None) -> None:
        super().__init__(outcome)
        assert outcome.time is not None
        self.clock, self._studies = np.ones(len(outcome)) if clock is None else clock, []
        for members in self.studies:
            members = members[np.argsort(outcome.time[members], kind="stable")]
            level = np.unique(outcome.time[members], return_inverse=True)[1]
            at = level[outcome.event[members]]
            gone = (np.arange(len(at)) - np.searchsorted(at, at)) / np.bincount(at)[at]
            self._studies.append(_Study(members, level, at, gone))

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = 0.0, -self.clock * self.outcome.event
        for study, event, hazard, total, expected in self._parts(score):
            value += np.log(total / hazard[event]).sum()
            gradient[study.members] += expected
        return value / len(score), gradient / len(score)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found = np.zeros((len(columns), len(columns)))
        for study, event, hazard, total, expected in self._parts(score):
            own = columns[:, study.members]
            means = np.array([study.at_risk(column * hazard, event) for column in own]) / total
            found += (own * expected) @ own.T - (means * self.clock[study.members][event]) @ means.T
        return found / len(score)

    def _parts(
        self, score: np.ndarray
    ) -> Iterator[tuple[_Study, np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        for study in self._studies:
            own, event, level = score[study.members], self.outcome.event[study.members], study.level
            hazard = np.exp(own - own.max()) + 1e-200
            total = study.at_risk(hazard, event)
            steps = self.clock[study.members][event] / total
            whole, spared = (
                np.bincount(study.at, part, level[-1] + 1) for part in (steps, steps * study.gone)
            )
            yield study, event, hazard, total, hazard * (np.cumsum(whole)[level] - event * spared[level])


class Regression:
    """Of an outcome on `columns` (terms × patients, each with a spread near 1), stratified by study."""

    def __init__(self, outcome: Outcome, columns: np.ndarray) -> None:
        self.outcome, self.columns = outcome, columns - columns.mean(axis=1, keepdims=True)
        loss = LogisticLoss(outcome) if outcome.time is None else EfronLoss(outcome)
        self.weights = fit(self.columns, loss, RIDGE / len(outcome)).weights
        self.score = self.weights @ self.columns
        self.information = self._information(loss) + RIDGE * np.eye(len(columns))
        self.errors = np.sqrt(np.abs(np.diag(np.linalg.inv(self.information))))
        self.is_estimable = (self.errors < WIDEST_ERROR) & (np.abs(self.weights) < 4 * WIDEST_ERROR)

    def ratio(self, term: int) -> Estimate:
        """The hazard ratio, or the odds ratio."""
        if not self.is_estimable[term]:
            return Estimate(note="it parts the outcomes completely, or the other terms say the same")
        return Estimate(*np.exp(self.weights[term] + Z * self.errors[term] * np.array([0, -1, 1])).tolist())

    def p_value(self, term: int, widening: float = 1.0) -> float:
        """Wald's, two-sided."""
        z = abs(self.weights[term]) / self.errors[term] / widening
        return float(2 * ndtr(-z)) if self.is_estimable[term] else np.nan

    def proportional_hazards(self, terms: Sequence[int]) -> Estimate:
        """The p of the score test that these terms' ratios drift with Kaplan-Meier time."""
        time, event, tested = (
            self.outcome.time,
            self.outcome.event,
            [i for i in terms if self.is_estimable[i]],
        )
        if time is None or not tested:
            return Estimate(note="no hazard ratio")
        level = np.unique(time, return_inverse=True)[1]
        dying = np.bincount(level, event) / np.cumsum(np.bincount(level)[::-1])[::-1]
        clock = 1 - np.cumprod(np.append(1, 1 - dying))[level]
        clock -= clock[event].mean()
        drifting = EfronLoss(self.outcome, clock)
        shared = self._information(drifting)[tested]
        own = self._information(EfronLoss(self.outcome, clock**2))[np.ix_(tested, tested)]
        left = own - shared @ np.linalg.solve(self.information, shared.T)
        if not np.linalg.eigvalsh(left)[0] > 10 * RIDGE:
            return Estimate(note="too few event times")
        slope = self.columns[tested] @ drifting.residuals(self.score)
        return Estimate(float(chdtrc(len(tested), slope @ np.linalg.solve(left, slope))))

    def _information(self, loss: Loss) -> np.ndarray:
        return len(self.outcome) * loss.curvature(self.score, self.columns)
