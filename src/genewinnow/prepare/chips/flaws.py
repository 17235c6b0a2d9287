"""Spatial flaws: patches whose cells deviate from their averages in one direction."""

from collections.abc import Sequence
from itertools import product

import numpy as np

BLOCK = ((0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))  # a 3×3 block's centre and corners
NEIGHBOURS = tuple(step for step in product((-3, 0, 3), repeat=2) if step != (0, 0))
AGREEING_NEIGHBOURS = 3


def flag(deviations: np.ndarray) -> np.ndarray:
    """The centres of flaws. Only signs count, and a block that overhangs the edge is neither high nor low."""
    return _clustered(deviations > 0) | _clustered(deviations < 0)


def grow(flagged: np.ndarray, radius: int) -> np.ndarray:
    """The regions: all cells at most `radius` rows and columns from a flagged one."""
    steps = range(-radius, radius + 1)
    wide = _count(flagged, [(0, step) for step in steps]) > 0
    return _count(wide, [(step, 0) for step in steps]) > 0


def _clustered(side: np.ndarray) -> np.ndarray:
    blocks = _count(side, BLOCK) == len(BLOCK)
    return blocks & (_count(blocks, NEIGHBOURS) >= AGREEING_NEIGHBOURS)


def _count(cells: np.ndarray, steps: Sequence[tuple[int, ...]]) -> np.ndarray:
    """For each cell, how many of those that lie `steps` (down, right) from it are set."""
    margin = int(np.abs(steps).max())
    padded, (rows, columns) = np.pad(cells, margin).view(np.uint8), cells.shape
    counts = np.zeros(cells.shape, dtype=np.uint8)
    for down, right in steps:
        counts += padded[margin + down :, margin + right :][:rows, :columns]
    return counts
