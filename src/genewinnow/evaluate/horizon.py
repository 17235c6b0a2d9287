"""What happened by one time, with censoring handled by inverse-probability weights.

Each measure is computed for the patients themselves and for bootstrap resamples of them, all at once.
"""

import numpy as np
import pandas as pd
from scipy.special import logit

from genewinnow.evaluate.estimate import Estimate, from_bootstrap, proportion
from genewinnow.evaluate.logistic import fit_lines
from genewinnow.evaluate.metrics import ranks
from genewinnow.evaluate.patients import has_times

RESAMPLES = 1000
NEEDS_BOTH = "needs patients with an event by the horizon and patients followed beyond it"


class Horizon:
    """In a two-class cohort nobody is censored, and the poor class stands for an event by the horizon."""

    def __init__(
        self, patients: pd.DataFrame, years: float, seed: int = 1, resamples: int = RESAMPLES
    ) -> None:
        self.years, count = years, len(patients)
        if has_times(patients):
            self.time, self.event = patients["time"].to_numpy(), patients["event"].to_numpy() == 1
        else:
            self.event = patients["label"].to_numpy() == 1
            self.time = np.where(self.event, years, np.inf)
        self.case = self.event & (self.time <= years)
        # Where follow-up stops at the horizon itself, those who reach it are known to be free of the event.
        self.control = (self.time >= years) & ~self.case
        self.informative = self.case.any() and self.control.any()
        draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples)
        self.weights = np.vstack([np.ones(count), draws]) * patients["weight"].to_numpy()
        self.known = self._weights_of_known_outcomes()

    def auc(self, score: np.ndarray) -> Estimate:
        """The chance that a patient with an event by the horizon scores above one without."""
        level = np.unique(ranks(score), return_inverse=True)[1]
        cases, controls = (_sum_by(level, self.known * who) for who in (self.case, self.control))
        with np.errstate(invalid="ignore"):
            beaten = np.cumsum(controls, axis=1) - controls / 2
            values = (cases * beaten).sum(axis=1) / (cases.sum(axis=1) * controls.sum(axis=1))
        found = from_bootstrap(np.clip(values, 0, 1), NEEDS_BOTH)
        if min(found.value, 1 - found.value) < 1e-12:  # every resample is then perfect too
            count = min(self.case.sum(), self.control.sum())
            return proportion(round(found.value) * count, count)
        return found

    def absolute_risks(self, predicted: np.ndarray) -> dict[str, Estimate]:
        """Judges `predicted`, each patient's chance of an event by the horizon."""
        names = ("brier", "observed_over_expected", "calibration_slope")
        if not self.informative:
            return dict.fromkeys(names, Estimate(note=NEEDS_BOTH))
        brier = self.known @ (self.case - predicted) ** 2 / self.weights.sum(axis=1)
        ratio = self.known @ self.case / (self.weights @ predicted)
        slope = (
            fit_lines(logit(predicted.clip(1e-9, 1 - 1e-9)), self.case, self.known)[:, 1]
            if np.ptp(predicted)
            else brier * np.nan
        )
        unfit = "the predicted risks are all equal, or part the outcomes completely"
        return {
            name: from_bootstrap(values, unfit)
            for name, values in zip(names, (brier, ratio, slope), strict=True)
        }

    def survival(self, group: np.ndarray) -> Estimate:
        """The weighted Kaplan-Meier estimate of a group at the horizon."""
        if not group.any():
            return Estimate(note="no patients in this group")
        if np.isnan((values := self._surviving(group))[0]):
            return Estimate(note="nobody in this group was followed to the horizon")
        if min(values[0], 1 - values[0]) < 1e-12:  # every resample then says the same
            count = (group & (self.case | self.control)).sum()
            return proportion(round(values[0]) * count, count)
        return from_bootstrap(values, "too few patients")

    def net_benefit(self, treated: np.ndarray, threshold: float) -> float:
        """For each patient: the treated with an event, less those without at the odds of the threshold."""
        if not treated.any():
            return 0.0
        free, share = self._surviving(treated)[0], np.average(treated, weights=self.weights[0])
        return float(share * (1 - free - free * threshold / (1 - threshold)))

    def _surviving(self, group: np.ndarray) -> np.ndarray:
        weights = self.weights[:, group]
        moments, at_risk, events, _ = _life_table(self.time[group], self.event[group], weights)
        values = np.prod(1 - _share(events, at_risk)[:, moments <= self.years], axis=1)
        is_known = moments[-1] >= self.years or values[0] <= 1e-12
        return np.where(weights.any(axis=1) & is_known, values, np.nan)

    def _weights_of_known_outcomes(self) -> np.ndarray:
        """Patients censored before the horizon pass their weight on to those who were followed for longer."""
        moments, at_risk, events, censored = _life_table(self.time, self.event, self.weights)
        followed = np.cumprod(1 - _share(censored, at_risk - events), axis=1)
        just_before = np.hstack([np.ones((len(followed), 1)), followed])
        chance = just_before[:, np.searchsorted(moments, np.minimum(self.time, self.years))]
        return _share(self.weights * (self.case | self.control), chance)


def _life_table(time: np.ndarray, event: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct times and, for each row of weights, the weight at risk, with an event, and censored."""
    moments, level = np.unique(time, return_inverse=True)
    events, censored = _sum_by(level, weights * event), _sum_by(level, weights * ~event)
    return moments, np.cumsum((events + censored)[:, ::-1], axis=1)[:, ::-1], events, censored


def _sum_by(level: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(level, kind="stable")
    return np.add.reduceat(weights[:, order], np.flatnonzero(np.diff(level[order], prepend=-1)), axis=1)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 1e-12)
