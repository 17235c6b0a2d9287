"""A scan's work as a small table, which can be cut anywhere between rows into jobs and batches.

A bundle stands for the triplets (first, second, third) of one second row, a range of first rows and a
range of third rows. The kernels take it as lines: one for each first row.
"""

import numpy as np

SECOND, FIRST_BEGIN, FIRST_END, BEGIN, END = range(5)


def make_bundles(*columns: np.ndarray | int) -> np.ndarray:
    """Bundles from their five columns, without the empty ones."""
    bundles = np.column_stack(np.broadcast_arrays(*columns)).astype(np.int32)
    return bundles[(line_counts(bundles) > 0) & (bundles[:, BEGIN] < bundles[:, END])]


def line_counts(bundles: np.ndarray) -> np.ndarray:
    return (bundles[:, FIRST_END] - bundles[:, FIRST_BEGIN]).astype(np.int64)


def triplet_counts(bundles: np.ndarray) -> np.ndarray:
    return line_counts(bundles) * (bundles[:, END] - bundles[:, BEGIN])


def share_of(bundles: np.ndarray, part: int, parts: int) -> np.ndarray:
    """One of `parts` stretches of about equal work."""
    sizes = triplet_counts(bundles)
    middles = (np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1)
    return bundles[np.minimum(middles * parts, parts - 1).astype(int) == part]


def batches(bundles: np.ndarray, triplets: float, lines: int) -> list[np.ndarray]:
    """Stretches of about so many triplets or lines, whichever comes first."""
    load = np.maximum(triplet_counts(bundles) / triplets, line_counts(bundles) / lines)
    batch = (np.cumsum(load) - load).astype(np.int64)
    return np.split(bundles, np.flatnonzero(np.diff(batch)) + 1) if len(bundles) else []


def lines_of(bundles: np.ndarray) -> np.ndarray:
    """Rows of first, second, begin and end."""
    counts = line_counts(bundles)
    lines = np.repeat(np.take(bundles, [FIRST_BEGIN, SECOND, BEGIN, END], axis=1), counts, axis=0)
    lines[:, 0] += np.arange(len(lines)) - np.repeat(np.cumsum(counts) - counts, counts)
    return lines
