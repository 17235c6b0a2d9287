"""The training patients' features, standardised once for all the baselines."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genewinnow.search.objective import Objective

VALUES_AT_ONCE = 2**20


def blocks(rows: int, width: int) -> Iterator[slice]:
    """So that a large matrix is never copied whole."""
    step = max(VALUES_AT_ONCE // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


@dataclass(frozen=True)
class Standardised:
    values: np.ndarray  # features × all samples, as given
    training: np.ndarray  # features × training patients, with mean 0 and sd 1; a constant feature is all 0
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, training_columns: np.ndarray) -> "Standardised":
        training = np.empty((len(values), len(training_columns)), dtype=np.float32)
        mean, sd = np.empty(len(values)), np.empty(len(values))
        for rows in blocks(*training.shape):
            block = np.take(values[rows], training_columns, axis=1).astype(float)
            mean[rows] = block.mean(axis=1)
            sd[rows] = np.where(np.ptp(block, axis=1) > 0, block.std(axis=1), np.inf)
            training[rows] = (block - mean[rows, None]) / sd[rows, None]
        return cls(values, training, mean, sd)

    def of_everyone(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The chosen features of all samples, on the training patients' scale."""
        return (self.values[rows] - self.mean[rows, None]) / self.sd[rows, None]

    def score(self, weights: np.ndarray) -> np.ndarray:
        """Of all samples, given a weight for every feature."""
        used, total = np.flatnonzero(weights), np.zeros(self.values.shape[1])
        for part in blocks(len(used), len(total)):
            total += weights[used[part]] @ self.of_everyone(used[part])
        return total


def class_contrast(objective: Objective) -> np.ndarray:
    """The residuals, scaled so that multiplying by them gives the poor side's mean less the good side's."""
    residuals = objective.residuals
    if not residuals.min() < 0 < residuals.max():
        return np.zeros(len(residuals))
    return 2 * residuals / np.abs(residuals).sum()
