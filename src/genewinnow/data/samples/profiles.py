"""A small sketch of each sample's measurements, to see batches and replicates by. It knows no outcome."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.data.scale import HIGHEST_LOG

MOST_FEATURES, MOST_VALUES, FEWEST_FEATURES = 2000, 10_000_000, 20
FURTHEST = 3  # standard deviations, so that no single value makes two samples alike
SMALLEST_GROUP, SPLIT_COMPONENTS = 3, 3
CLEAR_SPLIT = 0.85  # of a component's variance. Halving gives 0.64 of a normal one, and 0.75 of a uniform one


@dataclass(frozen=True)
class Profiles:
    samples: pd.Index
    values: np.ndarray  # samples × features that vary, each standardised

    @classmethod
    def of(cls, measured: np.ndarray, samples: pd.Index, columns: np.ndarray) -> "Profiles":
        """From these `columns` of features × samples, on any scale."""
        count = min(MOST_FEATURES, max(MOST_VALUES // len(samples), 500), len(measured))
        rows = np.sort(np.random.default_rng(0).choice(len(measured), count, replace=False))
        values = np.array(measured[rows][:, columns], np.float32).T.clip(
            -1e15, 1e15
        )  # squares must fit a float32
        with warnings.catch_warnings(action="ignore"):  # about blank and constant features
            if np.nanmax(values) > HIGHEST_LOG and np.mean(values < 0) < 0.1:
                values = np.log2(values.clip(0) + 1)
            values = values[:, np.nanmax(values, axis=0) > np.nanmin(values, axis=0)]
            values = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
        return cls(samples, np.nan_to_num(values).clip(-FURTHEST, FURTHEST))

    def select(self, samples: pd.Index) -> "Profiles":
        if samples.equals(self.samples):
            return self
        values = self.values[self.samples.get_indexer(samples)]
        return Profiles(samples, values - values.sum(axis=0) / max(len(values), 1))

    @cached_property
    def components(self) -> tuple[np.ndarray, np.ndarray]:
        """The principal components, largest first: their sums of squares, and the samples' unit scores."""
        values = self.values
        is_wide = len(values) <= values.shape[1]
        sizes, vectors = np.linalg.eigh((values @ values.T if is_wide else values.T @ values).astype(float))
        kept = np.flatnonzero(sizes > 1e-6 * sizes.max(initial=0))[::-1][:50]
        return sizes[kept], vectors[:, kept] if is_wide else values @ vectors[:, kept] / np.sqrt(sizes[kept])


def distinct_groups(scores: np.ndarray) -> np.ndarray | None:
    """Each sample's group, from 1, if there are clear gaps along the first of these principal components."""
    count, groups = len(scores), np.zeros(len(scores), int)
    below = np.arange(SMALLEST_GROUP, count - SMALLEST_GROUP + 1)
    for score in scores.T[:SPLIT_COMPONENTS] if len(below) else ():
        ordered = np.sort(score - score.mean())
        between = np.cumsum(ordered)[below - 1] ** 2 * count / (below * (count - below))
        if between.max() > min(CLEAR_SPLIT + 1 / count, 0.97) * (ordered @ ordered) > 0:
            groups = 2 * groups + (score - score.mean() >= ordered[below[between.argmax()]])
    return pd.factorize(groups)[0] + 1 if groups.any() else None
