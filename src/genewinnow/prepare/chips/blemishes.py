"""Blemishes: areas far brighter or darker than the average chip, once the layout's own pattern is removed.

Probes of like sequence lie in the same rows, so a change of protocol or background shows as stripes. Those
follow the cells' brightness and their rows, which a bubble, a scratch or a blot does not.
"""

import numpy as np

BLOCK = 4  # cells along a block's side
FAINT, STRONG = 0.3, 0.6  # log2: about 1.25 and 1.5 times as bright, or as dark
WIDEST_STRIPE = 0.3  # log2: a row that is further off is damaged
BRIGHTNESS_STEP = 0.25  # log2
FEWEST_FOR_TREND = 200  # cells
REACH = 2  # a cell's surroundings are the 5 × 5 around it


def without_layout(deviations: np.ndarray, average: np.ndarray) -> np.ndarray:
    """The deviations, less the trend with the cells' average and less each row's stripe."""
    steps = ((average - average.min()) / BRIGHTNESS_STEP).astype(np.intp)
    totals = np.bincount(steps.ravel(), np.clip(deviations, -1, 1).ravel())
    trend = totals / np.maximum(np.bincount(steps.ravel()), FEWEST_FOR_TREND)
    residuals = deviations - trend.astype(np.float32)[steps]
    return residuals - np.clip(np.median(residuals, axis=1, keepdims=True), -WIDEST_STRIPE, WIDEST_STRIPE)


def block_levels(residuals: np.ndarray) -> np.ndarray:
    """Each block's median. Those at the far edges are filled up by mirroring."""
    padded = np.pad(residuals, [(0, -size % BLOCK) for size in residuals.shape], "symmetric")
    rows, columns = (size // BLOCK for size in padded.shape)
    blocks = np.sort(padded.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2).reshape(rows, columns, -1))
    return (blocks[..., BLOCK**2 // 2 - 1] + blocks[..., BLOCK**2 // 2]) / 2


def blemished(levels: np.ndarray, limit: float) -> np.ndarray:
    """The blocks in any square of four that are all beyond the limit on one side."""
    return _in_squares(levels > limit) | _in_squares(levels < -limit)


def surroundings(residuals: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The median around each of these cells."""
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(residuals, REACH, "reflect"), (2 * REACH + 1,) * 2
    )
    return np.median(windows[y, x], axis=(1, 2))


def _in_squares(blocks: np.ndarray) -> np.ndarray:
    squares = np.pad(blocks[1:, 1:] & blocks[1:, :-1] & blocks[:-1, 1:] & blocks[:-1, :-1], 1)
    return squares[1:, 1:] | squares[1:, :-1] | squares[:-1, 1:] | squares[:-1, :-1]
