"""Cox and logistic likelihoods of a score, and the fit of a few columns.

The search fits thousands of small models, so nothing here loops over patients or strata.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import sum_by

MOST_STEPS = 50


class Loss(ABC):
    """The mean negative log-likelihood of the patients' scores. Each stratum has its own baseline."""

    name: str

    def __init__(self, outcome: Outcome, offset: np.ndarray | None = None) -> None:
        self.outcome, self.stratum = outcome, np.unique(outcome.stratum, return_inverse=True)[1]
        self.offset = np.zeros(len(outcome)) if offset is None else offset

    @abstractmethod
    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and its gradient by each patient's score."""

    @abstractmethod
    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The second derivatives by the weights of `columns`, which is terms × patients."""

    def residuals(self, score: np.ndarray | float = 0.0) -> np.ndarray:
        """Events seen less events expected: with times, the martingale residuals."""
        return -len(self.outcome) * self(np.zeros(len(self.outcome)) + score)[1]


class CoxLoss(Loss):
    """The partial likelihood, with Breslow's rule for ties as in glmnet."""

    name = "Cox"

    def __init__(self, outcome: Outcome, offset: np.ndarray | None = None) -> None:
        super().__init__(outcome, offset)
        self.sets, self._order = outcome.risk_sets(), np.argsort(self.stratum, kind="stable")
        self._starts = np.flatnonzero(np.diff(self.stratum[self._order], prepend=-1))

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        own, event, deaths = self.lowered(score), self.outcome.event, self.sets.events
        hazard = np.exp(own) + 1e-300
        at_risk = self.sets.totals(hazard)
        expected = hazard * self.sets.accumulated(deaths / at_risk)
        return (deaths @ np.log(at_risk) - own[event].sum()) / len(score), (expected - event) / len(score)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        hazard, deaths = np.exp(self.lowered(score)) + 1e-300, self.sets.events
        at_risk, weighted = self.sets.totals(hazard), columns * hazard
        means, expected = self.sets.sums(weighted) / at_risk, self.sets.accumulated(deaths / at_risk)
        return ((weighted * expected) @ columns.T - (means * deaths) @ means.T) / len(score)

    def lowered(self, score: np.ndarray) -> np.ndarray:
        """With the offset, less the stratum's highest, so that no hazard overflows."""
        score = score + self.offset
        if len(self._starts) == 1:
            return score - score.max()
        return score - np.maximum.reduceat(score[self._order], self._starts)[self.stratum]


class LogisticLoss(Loss):
    """The likelihood at each stratum's best intercept, which is thus never penalised."""

    name = "logistic"

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        odds, poor = self.log_odds(score), self.outcome.event
        return np.mean(np.logaddexp(0, odds) - poor * odds), (expit(odds) - poor) / len(poor)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        chance = expit(self.log_odds(score))
        variance = chance * (1 - chance) + 1e-300
        means = sum_by(self.stratum, columns * variance, self.stratum.max() + 1) / sum_by(
            self.stratum, variance
        )
        centred = columns - means[:, self.stratum]
        return (centred * variance) @ centred.T / len(score)

    def log_odds(self, score: np.ndarray) -> np.ndarray:
        odds, sizes = score + self.offset, np.bincount(self.stratum)

        def means(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.stratum, values) / sizes

        share = np.clip(means(self.outcome.event), 1e-9, 1 - 1e-9)
        odds += (logit(share) - means(odds))[self.stratum]
        for _ in range(10 * MOST_STEPS):
            chance = expit(odds)
            lacking = share - means(chance)
            odds += np.clip(lacking / (means(chance * (1 - chance)) + 1e-300), -1, 1)[self.stratum]
            if np.abs(lacking).max() < 1e-12:
                break
        return odds


def loss_of(outcome: Outcome, offset: np.ndarray | None = None) -> Loss:
    """`offset` is a score that every model starts from."""
    return (LogisticLoss if outcome.time is None else CoxLoss)(outcome, offset)


class Fit(NamedTuple):
    weights: np.ndarray
    log_likelihood: float


def fit(columns: np.ndarray, loss: Loss, ridge: float = 1e-6) -> Fit:
    """Minimises loss + ridge·Σw²/2 by Newton's method. `columns` is terms × patients."""

    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(weights @ columns)
        return value + ridge * (weights @ weights) / 2, columns @ gradient + ridge * weights

    value, slope = penalised(weights := np.zeros(len(columns)))
    for _ in range(MOST_STEPS):
        step = np.linalg.solve(
            loss.curvature(weights @ columns, columns) + ridge * np.eye(len(columns)), slope
        )
        if not slope @ step > 1e-13:
            break
        while not (after := penalised(weights - step))[0] <= value and slope @ step > 1e-13:
            step /= 2
        weights, (value, slope) = weights - step, after
    return Fit(weights, -len(loss.outcome) * float(value - ridge * (weights @ weights) / 2))


def score_test(outcome: Outcome, clinical: np.ndarray, score: np.ndarray) -> float:
    """The score test, as a z, of `score` beside the `clinical` terms. Above 0, a higher score is worse."""
    loss = loss_of(outcome)
    known = fit(clinical, loss, 0.1 / len(outcome)).weights @ clinical
    information = len(outcome) * loss.curvature(known, np.vstack([clinical, score]))
    shared = np.linalg.solve(information[:-1, :-1] + 0.1 * np.eye(len(clinical)), information[:-1, -1])
    left = information[-1, -1] - shared @ information[:-1, -1]
    return float((score - shared @ clinical) @ loss.residuals(known) / np.sqrt(left)) if left > 1e-9 else 0.0
