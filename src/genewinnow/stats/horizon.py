"""What happened by one time, with censoring and late entry handled by inverse-probability weights.

Each measure is computed for the patients themselves and for bootstrap resamples of them, all at once.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from genewinnow.stats.concordance import ranks
from genewinnow.stats.intervals import Estimate, from_bootstrap, proportion
from genewinnow.stats.kaplan_meier import KaplanMeier
from genewinnow.stats.logistic import fit_lines
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import share, start_of, sum_by

RESAMPLES = 1000
GRID_STEPS = 50  # of the integrated Brier score
NEEDS_BOTH = "needs patients with an event by the horizon and patients followed beyond it"
ABSOLUTE_RISKS = ("brier", "observed_over_expected", "calibration_slope")


class Horizon:
    """A case has had the event by then. A control is known not to: they are followed, or had a competing one.

    In a two-class cohort nobody is censored, and the poor class stands for an event by the horizon.
    """

    def __init__(
        self,
        outcome: Outcome,
        years: float,
        weight: np.ndarray | float = 1.0,
        seed: int = 1,
        resamples: int = RESAMPLES,
    ) -> None:
        self.time = np.where(outcome.event, years, np.inf) if outcome.time is None else outcome.time
        self.years, self.outcome, count = years, replace(outcome, time=self.time), len(outcome)
        self._start = start_of(self.time, np.zeros(count) if outcome.entry is None else outcome.entry)
        self.case, followed = outcome.event & (self.time <= years), self._at_risk(years)
        self.control = (followed | (outcome.ended & (self.time <= years))) & ~self.case
        self.informative = self.case.any() and (followed & ~self.case).any()
        draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples)
        self.weights = np.vstack([np.ones(count), draws]) * weight
        self._curve = KaplanMeier(self.outcome, self.weights)

    @cached_property
    def known(self) -> np.ndarray:
        """Each case and control stands too for those who were censored, or yet to enter, at their time."""
        ended = self.outcome.ended & (self.time < self.years)
        followed = self._at_risk(self.years) * self._followed_mass(np.array([self.years]))
        return self.weights * self._total * np.where(ended, self._event_mass, followed)

    @cached_property
    def pair_weights(self) -> np.ndarray:
        """Uno's, for the pairs in which each patient has the event: 0 after the horizon."""
        return self.case * self.known[0] ** 2 / self.weights[0]

    def auc(self, score: np.ndarray) -> Estimate:
        """The chance that a case scores above a control."""
        if not self.informative:
            return Estimate(note=NEEDS_BOTH)
        level = np.unique(ranks(score), return_inverse=True)[1]
        cases, controls = (sum_by(level, self.known * who) for who in (self.case, self.control))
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
        if not self.informative:
            return dict.fromkeys(ABSOLUTE_RISKS, Estimate(note=NEEDS_BOTH))
        brier = self.known @ (self.case - predicted) ** 2 / self._total[:, 0]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = self.known @ self.case / (self._population @ predicted)
        slope = (
            fit_lines(logit(predicted.clip(1e-9, 1 - 1e-9)), self.case, self.known)[:, 1]
            if np.ptp(predicted)
            else brier * np.nan
        )
        unfit = "the predicted risks are all equal, or part the outcomes completely"
        return {
            name: from_bootstrap(values, unfit)
            for name, values in zip(ABSOLUTE_RISKS, (brier, ratio, slope), strict=True)
        }

    def integrated_brier(self, risks: Callable[[np.ndarray], np.ndarray]) -> Estimate:
        """The mean Brier score from time 0 to the horizon. `risks(times)` is patients × times."""
        if not self.informative:
            return Estimate(note=NEEDS_BOTH)
        times = np.linspace(0, self.years, GRID_STEPS + 1)
        predicted, time = risks(times), self.time[:, None]
        errors = (self.outcome.event[:, None] * (time <= times) - predicted) ** 2
        ended = (self.weights * self._event_mass) @ (errors * self.outcome.ended[:, None] * (time < times))
        followed = self.weights @ (errors * self._at_risk(times).T) * self._followed_mass(times)
        return from_bootstrap(np.trapezoid(ended + followed, dx=1 / GRID_STEPS), NEEDS_BOTH)

    def survival(self, group: np.ndarray) -> Estimate:
        """The Kaplan-Meier chance of being free of any event. `group` is a mask, or further weights."""
        return self._estimate(group, KaplanMeier.at)

    def incidence(self, group: np.ndarray) -> Estimate:
        """The Aalen-Johansen risk of the event, in such a group."""
        return self._estimate(group, KaplanMeier.incidence_at)

    def net_benefit(self, treated: np.ndarray, threshold: float) -> float:
        """For each patient: the treated with an event, less those without at the odds of the threshold."""
        if not treated.any():
            return 0.0
        risk = self._chances(treated, KaplanMeier.incidence_at)[0]
        part = np.average(treated, weights=self._population[0])
        return float(part * (risk - (1 - risk) * threshold / (1 - threshold)))

    @property
    def _population(self) -> np.ndarray:
        """Those who lived to enter late are the healthier, so they must be reweighted."""
        return self.weights if self.outcome.entry is None else self.known

    @property
    def _total(self) -> np.ndarray:
        return self.weights.sum(axis=1, keepdims=True)

    @cached_property
    def _event_mass(self) -> np.ndarray:
        return self._curve.event_mass[:, np.searchsorted(self._curve.times, self.time)]

    def _followed_mass(self, times: np.ndarray) -> np.ndarray:
        """The share of the population that one patient at risk stands for: resamples × times."""
        return share(self._curve.at(times, just_before=True), self.weights @ self._at_risk(times).T)

    def _at_risk(self, times: np.ndarray | float) -> np.ndarray:
        moments = np.asarray(times)[..., None]
        return (self._start < moments) & (self.time >= moments)

    def _estimate(self, group: np.ndarray, read: Callable[[KaplanMeier, float], np.ndarray]) -> Estimate:
        if not group.any():
            return Estimate(note="no patients in this group")
        if np.isnan((values := self._chances(group, read))[0]):
            return Estimate(note="nobody in this group was followed to the horizon")
        if min(values[0], 1 - values[0]) < 1e-12:  # every resample then says the same
            count = ((group > 0) & (self.case | self.control)).sum()
            return proportion(round(values[0]) * count, count)
        return from_bootstrap(values, "too few patients")

    def _chances(self, group: np.ndarray, read: Callable[[KaplanMeier, float], np.ndarray]) -> np.ndarray:
        weights = self.weights[:, members := group > 0] * group[members]
        curve = KaplanMeier(self.outcome[members], weights)
        is_known = curve.times[-1] >= self.years or curve.survival[0, -1] <= 1e-12
        is_known &= (self._start[members] < self.years).any()
        return np.where(weights.any(axis=1) & is_known, read(curve, self.years), np.nan)
