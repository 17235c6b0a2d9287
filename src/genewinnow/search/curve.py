"""From a score to a chance of surviving.

A score's slope on its own training patients is far too steep, so it is fitted to their scores from an inner
cross-validation.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from genewinnow.data.outcome import Outcome
from genewinnow.search.regression import LogisticLoss, fit, loss_of

INNER_FOLDS = 5
USUAL_PERCENTILES = (1, 99)
MOST_STEPS = 400  # of a stored curve
SLOPE_RIDGE = 1e-3  # keeps the slope finite where a score parts the outcomes completely


@dataclass(frozen=True)
class Scale:
    """Puts the scores of different fits on one scale, and tames a formula's extreme values."""

    low: float
    high: float
    centre: float
    spread: float

    @classmethod
    def of(cls, training_scores: np.ndarray) -> Self:
        finite = training_scores[np.isfinite(training_scores)]
        low, high = np.percentile(finite, USUAL_PERCENTILES) if len(finite) else (0.0, 0.0)
        usual = np.clip(finite, low, high) if high > low else np.array([low])
        return cls(float(low), float(high), float(usual.mean()), float(usual.std()) or 1.0)

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        """An undefined score counts as average."""
        return np.nan_to_num((np.clip(scores, self.low, self.high) - self.centre) / self.spread)


@dataclass(frozen=True)
class SurvivalCurve:
    """Survival at time t is exp(−hazard(t) · exp(slope · scaled score)).

    With two classes there are no times, and the chance of the good class is 1 − expit(intercept + slope · …).
    """

    scale: Scale
    slope: float
    intercept: float = 0.0
    times: tuple[float, ...] = ()  # the last is the end of the training patients' follow-up
    hazards: tuple[float, ...] = ()  # cumulative, from each time on

    @classmethod
    def fit(cls, outcome: Outcome, training_scores: np.ndarray, out_of_fold: np.ndarray) -> Self:
        """`out_of_fold` comes from `cross_fit`. A slope below 0 is chance, and would turn the order round."""
        slope = _rounded(max(fit(out_of_fold[None], loss_of(outcome), SLOPE_RIDGE).weights[0], 0.0))
        scale, score = Scale.of(training_scores), slope * out_of_fold
        if outcome.time is None:
            odds = LogisticLoss(Outcome.classes(outcome.event)).log_odds(score)
            return cls(scale, slope, _rounded(np.mean(odds - score).round(9)))
        times, level = np.unique(outcome.time, return_inverse=True)
        deaths = np.bincount(level, outcome.event)
        hazards = np.cumsum(deaths / np.cumsum(np.bincount(level, np.exp(score))[::-1])[::-1])  # Breslow's
        steps = np.flatnonzero(deaths)
        steps = np.union1d(steps[:: max(1, -(-len(steps) // MOST_STEPS))], [len(times) - 1])
        return cls(scale, slope, 0.0, tuple(times[steps].tolist()), tuple(map(_rounded, hazards[steps])))

    def survival(self, scores: ArrayLike, years: float) -> np.ndarray:
        """Beyond the last time the curve stays level."""
        score = self.slope * self.scale(scores)
        if not self.times:
            return expit(-self.intercept - score)
        return np.exp(-(0.0, *self.hazards)[np.searchsorted(self.times, years, "right")] * np.exp(score))


def _rounded(value: float) -> float:
    """So that the last bits of a processor's exp and log do not reach a model's file."""
    return float(f"{value:.8g}") + 0.0


def inner_folds(outcome: Outcome, seed: int) -> list[np.ndarray]:
    """Whom each inner fold trains on, as a mask. A fold that would leave one kind of outcome is dropped."""
    dealt = outcome.deal(INNER_FOLDS, np.random.default_rng([seed, INNER_FOLDS]))
    masks = (dealt != number for number in np.unique(dealt))
    return [mask for mask in masks if 0 < outcome.event[mask].sum() < mask.sum() + (outcome.time is not None)]


def cross_fit(
    outcome: Outcome, seed: int, scores_after: Callable[[np.ndarray], Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """Each model's scaled score of each training patient, from a fit without them; 0 where there is none.

    `scores_after(mask)` fits the models to the masked patients, and gives their scores of all.
    """
    found: dict[str, np.ndarray] = {}
    for mask in inner_folds(outcome, seed):
        for name, scores in scores_after(mask).items():
            found.setdefault(name, np.zeros(len(outcome)))[~mask] = Scale.of(scores[mask])(scores[~mask])
    return found
