"""Shape similarity: 1 − (the cells in which two shapes differ) / (the cells of the grid)."""

from collections.abc import Sequence

import numpy as np

from genewinnow.formats.shapes import rotations
from genewinnow.papers.tiles.engine import SIDE


def differences(shapes: Sequence[np.ndarray]) -> np.ndarray:
    """For each pair, the cells that only one of them fills, at the rotation and shift that fit best."""
    side = 2 * max(max(shape.shape) for shape in shapes)  # wide enough that no shift wraps round
    spectra = np.array(
        [[np.fft.rfft2(turned, (side, side)) for turned in rotations(shape)] for shape in shapes]
    )
    common = np.zeros((len(shapes), len(shapes)), int)
    for first in range(len(shapes)):
        overlaps = np.fft.irfft2(spectra[first, 0].conj() * spectra[first:], (side, side))
        common[first, first:] = common[first:, first] = np.rint(overlaps.max(axis=(1, 2, 3)))
    cells = common.diagonal()
    return cells[:, None] + cells - 2 * common


def similarity(difference: np.ndarray) -> np.ndarray:
    return 1 - difference / SIDE**2
