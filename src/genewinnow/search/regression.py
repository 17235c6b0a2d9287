"""Cox and logistic likelihoods of a score, and the fit of a few columns.

The search fits thousands of small models, for which lifelines would take a hundred times as long.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from genewinnow.data.outcome import Outcome

MOST_STEPS = 50


class Loss(ABC):
    """The mean negative log-likelihood of the patients' scores. Each study has its own baseline."""

    name: str

    def __init__(self, outcome: Outcome, offset: np.ndarray | None = None) -> None:
        self.outcome, self.studies = outcome, outcome.studies()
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
        assert outcome.time is not None
        self._strata = []
        for members in self.studies:
            level = np.unique(outcome.time[members], return_inverse=True)[1]
            self._strata.append((members, level, np.bincount(level, outcome.event[members])))

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        score, event = score + self.offset, self.outcome.event
        value, expected = 0.0, np.empty(len(score))
        for members, level, deaths in self._strata:
            own = score[members] - score[members].max()
            hazard = np.exp(own) + 1e-300
            at_risk = np.cumsum(np.bincount(level, hazard)[::-1])[::-1]
            expected[members] = hazard * np.cumsum(deaths / at_risk)[level]
            value += deaths @ np.log(at_risk) - own[event[members]].sum()
        return value / len(score), (expected - event) / len(score)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        score, total = score + self.offset, np.zeros((len(columns), len(columns)))
        for members, level, deaths in self._strata:
            hazard, own = np.exp(score[members] - score[members].max()) + 1e-300, columns[:, members]
            latest_first, at_risk_count = np.argsort(-level), np.cumsum(np.bincount(level)[::-1])[::-1]
            at_risk = np.cumsum(hazard[latest_first])[at_risk_count - 1]
            means = np.cumsum((own * hazard)[:, latest_first], axis=1)[:, at_risk_count - 1] / at_risk
            total += (own * hazard * np.cumsum(deaths / at_risk)[level]) @ own.T - (means * deaths) @ means.T
        return total / len(score)


class LogisticLoss(Loss):
    """The likelihood at each study's best intercept, which is thus never penalised."""

    name = "logistic"

    def __call__(self, score: np.ndarray) -> tuple[float, np.ndarray]:
        odds, poor = self.log_odds(score), self.outcome.event
        return np.mean(np.logaddexp(0, odds) - poor * odds), (expit(odds) - poor) / len(poor)

    def curvature(self, score: np.ndarray, columns: np.ndarray) -> np.ndarray:
        chance = expit(self.log_odds(score))
        variance, total = chance * (1 - chance) + 1e-300, np.zeros((len(columns), len(columns)))
        for members in self.studies:
            own = columns[:, members] - np.average(columns[:, members], 1, variance[members], keepdims=True)
            total += (own * variance[members]) @ own.T
        return total / len(score)

    def log_odds(self, score: np.ndarray) -> np.ndarray:
        odds = score + self.offset
        for members in self.studies:
            own, share = odds[members], np.clip(self.outcome.event[members].mean(), 1e-9, 1 - 1e-9)
            own += logit(share) - own.mean()
            for _ in range(10 * MOST_STEPS):
                chance = expit(own)
                step = np.clip((share - chance.mean()) / (np.mean(chance * (1 - chance)) + 1e-300), -1, 1)
                own += step
                if abs(share - chance.mean()) < 1e-12:
                    break
            odds[members] = own
        return odds


def loss_of(outcome: Outcome, offset: np.ndarray | None = None) -> Loss:
    """`offset` is a score that every model starts from."""
    return (LogisticLoss if outcome.time is None else CoxLoss)(outcome, offset)


class Fit(NamedTuple):
    weights: np.ndarray
    log_likelihood: float


def fit(columns: np.ndarray, loss: Loss, ridge: float = 1e-6) -> Fit:
    """Minimises loss + ridge·Σw²/2 by Newton's method. `columns` is terms × patients."""

    def penalised(weights: np.ndarray) -> float:
        return loss(weights @ columns)[0] + ridge * (weights @ weights) / 2

    weights = np.zeros(len(columns))
    for _ in range(MOST_STEPS):
        score, before = weights @ columns, penalised(weights)
        slope = columns @ loss(score)[1] + ridge * weights
        step = np.linalg.solve(loss.curvature(score, columns) + ridge * np.eye(len(columns)), slope)
        if not slope @ step > 1e-13:
            break
        while slope @ step > 1e-13 and not penalised(weights - step) <= before:
            step /= 2
        weights = weights - step
    return Fit(weights, -len(loss.outcome) * loss(weights @ columns)[0])
