"""The regressions that are reported: Cox's, as R's `coxph` and `cox.zph` give it, or a logistic one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtr

from genewinnow.stats.intervals import Estimate, Z
from genewinnow.stats.kaplan_meier import KaplanMeier
from genewinnow.stats.likelihood import CoxLoss, LogisticLoss, Loss, fit
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import sum_by

# Too slight to move an estimate. A term with no finite one gets a vast error, and leaves the others alone.
RIDGE = 1e-6
WIDEST_ERROR = 7.5


class EfronLoss(CoxLoss):
    """The partial likelihood with Efron's rule for ties. `clock` gives each patient's event a weight."""

    def __init__(self, outcome: Outcome, clock: np.ndarray | None = None) -> None:
        super().__init__(outcome)
        self.clock, order = np.ones(len(outcome)) if clock is None else clock, np.argsort(self.sets.of_event)
        self._cases, self._at = np.flatnonzero(outcome.event)[order], self.sets.of_event[order]
        # For each event, the share of those tied with it that counts as gone already.
        self._gone = (np.arange(len(order)) - np.searchsorted(self._at, self._at)) / self.sets.events[
            self._at
        ]

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        hazard, total, expected = self._parts(score)
        value = np.log(total / hazard[self._cases]).sum()
        return value / len(score), (expected - self.clock * self.outcome.event) / len(score)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        hazard, total, expected = self._parts(score)
        means = self._at_risk(columns * hazard) / total
        return ((columns * expected) @ columns.T - (means * self.clock[self._cases]) @ means.T) / len(score)

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of the values of those at risk."""
        tied = sum_by(self._at, values[..., self._cases])
        return self.sets.sums(values)[..., self._at] - self._gone * tied[..., self._at]

    def _parts(self, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        hazard = np.exp(self.lowered(score)) + 1e-200
        total = np.maximum(self._at_risk(hazard), hazard[self._cases] / self.sets.events[self._at])
        steps = self.clock[self._cases] / total
        cumulative = self.sets.accumulated(sum_by(self._at, steps))
        cumulative[self._cases] -= sum_by(self._at, steps * self._gone)[self._at]
        return hazard, total, hazard * cumulative


class Regression:
    """Of an outcome on `columns` (terms × patients, each with a spread near 1), within its strata."""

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
        time, event = self.outcome.time, self.outcome.event
        if time is None or not (tested := [term for term in terms if self.is_estimable[term]]):
            return Estimate(note="no hazard ratio")
        clock = 1 - KaplanMeier(replace(self.outcome, competing=None)).at(time, just_before=True)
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
