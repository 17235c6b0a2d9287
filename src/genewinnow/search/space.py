"""All that the ridge needs of the training patients before it sees an outcome. Permutations share it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.screen import associations, largest, spreads_of, standardise
from genewinnow.search.stacked import Stacked

# The most features of a ridge, and the most multiply-adds of their decomposition.
FULL_RIDGE, QUICK_RIDGE = (10_000, 1e10), (3000, 3e8)
TRUSTED = 0.9  # of an axis's size beyond chance, since its direction is uncertain too
ASSOCIATIONS_AT_ONCE = 2**23
PRIOR_SHARE = 0.1  # so many more features join for the size of their z-score in the prior


@dataclass(frozen=True)
class Screen:
    """Some rows of the training matrix, none constant: the space's own, and then any others."""

    rows: np.ndarray
    scores: Stacked  # standardised, × patients
    spreads: np.ndarray  # that they were divided by
    shares: np.ndarray  # of the prior variance of all weights
    squares: np.ndarray  # each row's sum of squared scores
    along_axes: Stacked  # how much of that lies along each of the space's axes
    factors: Stacked  # whose products are the rows' correlations as new patients would show them
    unique: np.ndarray  # the share of each row's variance that the factors leave


class Space:
    """The most variable features, and their principal axes among the patients.

    To choose them all by the outcome would predict worse, and spoil the ridge's left-out scores.
    """

    def __init__(self, training: FeatureMatrix, budget: tuple[int, float], prior: pd.Series | None = None):
        self.training, self.spreads = training, spreads_of(training.values)
        if not self.spreads.any():
            raise NothingKeptError("No feature varies among the training patients. Check the data.")
        (most, work), patients = budget, len(training.samples)
        self.size = min(most, int(max(work / patients**2, math.sqrt(work / patients))))
        self.prior = None if prior is None else prior.reindex(training.features).to_numpy(float)
        self.rows = np.sort(largest(self.spreads, self.size))
        if self.prior is not None:
            known = np.nan_to_num(np.abs(self.prior)) * (self.spreads > 0)
            self.rows = np.union1d(self.rows, largest(known, int(PRIOR_SHARE * self.size)))
        scores, spreads = standardise(training.values[self.rows])
        self._usual = np.median(spreads)
        self._whole = self._credit(spreads).sum()
        self.axes, self.sizes = _decomposed(scores * np.sqrt(self._credit(spreads) / self._whole)[:, None])
        # In the training patients, chance adds about the median axis's size to every axis.
        beyond = 1 - np.median(self.sizes) / self.sizes
        self._reliable = np.sqrt(TRUSTED * beyond[beyond > 1e-6] / patients)
        self._own = self._fields(self.rows, scores, spreads)
        self._is_other = self.spreads > 0
        self._is_other[self.rows] = False

    def likeliest(self, residuals: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """For each outcome, the rows that follow it best. More patients make that choice surer."""
        count, values = min(len(self.training.samples), self.size) // 2, self.training.values
        step = max(1, ASSOCIATIONS_AT_ONCE // len(values))
        for start in range(0, len(residuals), step):
            for found in associations(values, self.spreads, np.array(residuals[start : start + step])):
                yield largest(found, count)

    def screen(self, also: np.ndarray) -> Screen:
        """The space's own rows, and then those of `also` that vary."""
        rows = np.unique(also[self._is_other[also]])
        pairs = zip(self._own, self._fields(rows, *standardise(self.training.values[rows])), strict=True)
        fields: list[Any] = [np.concatenate(both) if both[0].ndim == 1 else Stacked(*both) for both in pairs]
        return Screen(*fields)

    def _fields(self, rows: np.ndarray, scores: np.ndarray, spreads: np.ndarray) -> tuple[np.ndarray, ...]:
        """Of a `Screen` of these rows."""
        loadings, shares = scores @ self.axes.T, self._credit(spreads) / self._whole
        factors = loadings[:, : len(self._reliable)] * self._reliable
        squares, unique = np.vecdot(scores, scores), 1 - np.vecdot(factors, factors)
        return rows, scores, spreads, shares, squares, np.square(loadings, out=loadings), factors, unique

    def _credit(self, spreads: np.ndarray) -> np.ndarray:
        """Features that hardly vary are mostly noise, but a wide one must not rule either."""
        return (spreads / (spreads + self._usual)) ** 2


def _decomposed(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal axes × patients that span the rows, and each one's sum of squares, the largest first."""
    is_wide = len(rows) > rows.shape[1]
    sizes, axes = np.linalg.eigh(rows.T @ rows if is_wide else rows @ rows.T)
    kept = np.flatnonzero(sizes > 1e-8)[::-1]
    sizes, axes = sizes[kept], axes.T[kept]
    return axes if is_wide else axes @ rows / np.sqrt(sizes)[:, None], sizes
