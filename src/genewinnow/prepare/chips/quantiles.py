"""Quantile normalisation. Tied cells take the value at their mean rank, as in preprocessCore."""

import numpy as np


def rank(intensities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice each cell's mean 0-based rank, which is a whole number, and the intensities in order.

    Intensities must be float32 and not negative, as `read_cel` gives them.
    """
    # Such floats order as their bits do, and sorting (bits, cell) keys is much faster than an argsort.
    keys = np.abs(intensities, dtype=np.float32).ravel().view(np.uint32).astype(np.uint64) << np.uint64(32)
    keys |= np.arange(keys.size, dtype=np.uint64)
    keys.sort()
    ordered = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])).astype(np.int32)
    doubled = np.empty(keys.size, dtype=np.int32)
    doubled[keys.astype(np.uint32)] = np.repeat(edges[:-1] + edges[1:] - 1, np.diff(edges))
    return doubled.reshape(intensities.shape), ordered


def by_doubled_rank(distribution: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """A sorted distribution with the midpoints put between, to be indexed by what `rank` returns."""
    table: np.ndarray = np.empty(2 * distribution.size - 1, dtype=dtype)
    table[0::2] = distribution
    table[1::2] = (distribution[:-1] + distribution[1:]) / 2
    return table


class AverageChip:
    """Each probe's average log2 intensity, and the distribution that chips are brought to."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self._targets = by_doubled_rank(np.sort(values, axis=None))

    def deviations(self, intensities: np.ndarray) -> np.ndarray:
        """The normalised value minus the probe's average. It depends on no other chip."""
        return self._targets[rank(intensities)[0]] - self.values
