"""Ranks the rows of a matrix of any size, a block at a time."""

from collections.abc import Iterator

import numpy as np

VALUES_AT_ONCE = 2**16
MOST_DEVIATIONS = 4  # so that no single patient makes a feature look good


def spreads_of(values: np.ndarray) -> np.ndarray:
    """Each row's standard deviation, which is exactly 0 if it is constant."""
    spread = np.empty(len(values))
    for rows in blocks(values):
        block = np.array(values[rows], float)
        block -= block[:, :1].copy()
        spread[rows] = np.vecdot(block, block) / block.shape[1] - block.mean(axis=1) ** 2
    return np.sqrt(spread.clip(0))


def associations(values: np.ndarray, spread: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """A multiple of the size of each row's correlation with the residuals, or with each row of them."""
    centred = residuals - residuals.mean(axis=-1, keepdims=True)
    found = np.empty((*residuals.shape[:-1], len(values)), np.float32)
    divisor = np.where(spread, spread, np.inf)
    for rows in blocks(values):  # in float64, so that the BLAS in use leaves no trace
        found[..., rows] = np.abs(centred @ np.asarray(values[rows], float).T) / divisor[rows]
    return found


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of at most `count` values above 0, in no order. Of those that tie in float32, the first."""
    values = values.astype(np.float32).clip(0)
    bar = np.partition(values, -count)[-count] if 0 < count < len(values) else 0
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
