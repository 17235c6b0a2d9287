"""Fits a Cox or logistic model with lasso and ridge penalties, exactly, to as many as a million features."""

import numpy as np

from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome

ROUGH, EXACT = 3e-3, 1e-6  # the gradient that may be left, as a share of the largest at the start
LEAST_GRADIENT = 1e-7  # that single precision can tell from none
FEWEST_JOINING, MOST_ROUNDS, MOST_STEPS, STEPS_REMEMBERED = 100, 30, 2000, 8
USUAL_CURVATURE = 0.25  # of either loss, by one standardised feature


class Solver:
    """Minimises loss + lasso·Σ|w| + ridge·Σw²/2 on the masked patients. Each fit starts from the last."""

    def __init__(self, values: np.ndarray, outcome: Outcome, mask: np.ndarray | None = None) -> None:
        """`values` is features × patients, in single precision. It is not copied."""
        self.values, self.mask = values, np.ones(len(outcome), bool) if mask is None else mask
        self.loss = loss_of(outcome[self.mask])
        self.weights, self.score = np.zeros(len(values)), np.zeros(len(outcome))  # also outside the mask
        self.largest_pull = float(np.abs(self._slope(values, self.score)[1]).max())  # this lasso keeps none

    def fit(
        self, lasso: float, ridge: float, tolerance: float = EXACT, variance: np.ndarray | int = 1
    ) -> None:
        """`variance` is that of each feature, which only speeds up a fit with no lasso."""
        limit = max(tolerance * self.largest_pull, LEAST_GRADIENT)
        if not lasso:
            self._descend(slice(None), 0, ridge, limit, USUAL_CURVATURE * variance + ridge)
            return
        # Only some are fitted. Any other whose gradient would give it a weight joins, until none is left.
        for attempt in range(MOST_ROUNDS):
            pulls, used = np.abs(self._slope(self.values, self.score)[1]), np.flatnonzero(self.weights)
            pulls[used] = 0
            wanting = np.flatnonzero(pulls > lasso + 2 * limit)
            if attempt and not len(wanting):
                break
            joining = wanting[np.argsort(-pulls[wanting], kind="stable")[: max(FEWEST_JOINING, len(used))]]
            self._descend(np.concatenate([used, joining]), lasso, ridge, limit, USUAL_CURVATURE + ridge)

    def _slope(self, values: np.ndarray, score: np.ndarray) -> tuple[float, np.ndarray]:
        by_patient = np.zeros(len(score), np.float32)
        value, by_patient[self.mask] = self.loss(score[self.mask])
        return value, values @ by_patient

    def _descend(
        self,
        rows: np.ndarray | slice,
        lasso: float,
        ridge: float,
        limit: float,
        curvature: np.ndarray | float,
    ) -> None:
        """Proximal gradient steps of Barzilai and Borwein's length (Wright, Nowak and Figueiredo 2009)."""

        def judged(weights: np.ndarray, score: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = self._slope(values, score)
            penalty = lasso * np.abs(weights).sum() + ridge * (weights @ weights) / 2
            return value + penalty, slope + ridge * weights

        values, weights, score = self.values[rows], self.weights[rows], self.score
        value, slope = judged(weights, score)
        recent, length = [value], 1.0
        for _ in range(MOST_STEPS):
            rate = length / curvature
            moved = weights - rate * slope
            step = moved - np.minimum(np.maximum(moved, -rate * lasso), rate * lasso) - weights
            if np.abs(step / rate).max(initial=0) <= limit:
                break
            tried = score + step.astype(np.float32) @ values
            value, new_slope = judged(weights + step, tried)
            if not value <= max(recent[-STEPS_REMEMBERED:]):
                length /= 4
                continue
            if (bend := step @ (new_slope - slope)) > 0:
                length = step @ (curvature * step) / bend
            weights, score, slope = weights + step, tried, new_slope
            recent.append(value)
        self.weights, self.score = self.weights.copy(), score  # a shallow copy of the solver keeps its fit
        self.weights[rows] = weights
