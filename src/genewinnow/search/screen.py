"""Chooses the features that the linear algebra sees, in one sweep over a matrix of any size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.objective import Objective
from genewinnow.search.passes import NothingKeptError

VALUES_AT_ONCE = 2**16
MOST_DEVIATIONS = 4  # so that no single patient makes a feature look good


@dataclass(frozen=True)
class Screen:
    """Some of a training matrix's features. None is constant, unless it was asked for by name."""

    matrix: FeatureMatrix
    among: int  # the features that they were chosen from
    unbiased: np.ndarray  # whether each was chosen with no regard to the outcome

    @classmethod
    def of(cls, training: FeatureMatrix, objective: Objective, size: int, also: Iterable[str] = ()) -> Self:
        """The `size` most variable features, some that follow the outcome best, and those in `also`.

        To choose them all by the outcome would predict worse, and spoil the ridge's left-out scores.
        """
        spread, association = spread_and_association(training.values, objective.residuals)
        if not spread.any():
            raise NothingKeptError("No feature varies among the training patients. Check the data.")
        variable = np.zeros(len(spread), bool)
        variable[largest(spread, size)] = True
        chosen = variable.copy()
        likely = min(len(training.samples), size) // 2  # more patients make that choice surer
        chosen[largest(association, likely)] = True
        chosen[training.features.get_indexer(list(also))] = True
        matrix = FeatureMatrix(training.values[chosen], training.features[chosen], training.samples)
        return cls(matrix, len(spread), variable[chosen])

    @cached_property
    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        return standardise(self.matrix.values)


def spread_and_association(values: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's standard deviation, and a multiple of the size of its correlation with the residuals."""
    spread, covariance = np.empty((2, len(values)))
    for rows in blocks(values):
        block = np.array(values[rows], float)  # in float64, so that the BLAS in use leaves no trace
        block -= block[:, :1].copy()  # a constant row becomes exactly 0
        variance = np.vecdot(block, block) / len(residuals) - (block.sum(axis=1) / len(residuals)) ** 2
        spread[rows], covariance[rows] = np.sqrt(variance.clip(0)), block @ (residuals - residuals.mean())
    return spread, np.abs(covariance) / np.where(spread > 0, spread, np.inf)


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of at most `count` values above 0, in no order. Of those that tie in float32, the first."""
    values = values.astype(np.float32).clip(0)
    bar = np.partition(values, -count)[-count] if count < len(values) else 0
    return np.concatenate([np.flatnonzero(values > bar), np.flatnonzero((values == bar) & (bar > 0))])[:count]


def standardise(values: np.ndarray, limit: float = MOST_DEVIATIONS) -> tuple[np.ndarray, np.ndarray]:
    """The rows as standard scores of mean 0, cut off at `limit`, and the spreads that divided them."""
    scores, spread = np.empty(values.shape), np.empty(len(values))
    for rows in blocks(values):  # so that the steps work in the cache
        block = scores[rows]
        block[:] = values[rows]
        block -= block.mean(axis=1, keepdims=True)
        deviations = np.sqrt(np.vecdot(block, block) / block.shape[1])
        spread[rows] = np.where(deviations == 0, 1, deviations)
        block /= spread[rows, None]
        block.clip(-limit, limit, out=block)
        block -= block.mean(axis=1, keepdims=True)
    return scores, spread


def blocks(values: np.ndarray) -> Iterator[slice]:
    step = max(1, VALUES_AT_ONCE // values.shape[1])
    return (slice(start, start + step) for start in range(0, len(values), step))
