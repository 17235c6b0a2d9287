"""Straight lines on the logit scale, fitted under many sets of weights at once."""

import numpy as np
from scipy.special import expit

NEWTON_STEPS = 25


def fit_lines(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """An (intercept, slope) for each row of `weights`; NaN where the likelihood has no maximum."""
    powers = np.stack([np.ones_like(x), x, x * x], axis=1)
    lines = np.zeros((len(weights), 2))
    with np.errstate(all="ignore"):
        for _ in range(NEWTON_STEPS):
            chance = expit(lines @ powers[:, :2].T)
            g0, g1 = ((weights * (y - chance)) @ powers[:, :2]).T
            h0, h1, h2 = ((weights * chance * (1 - chance)) @ powers).T
            step = np.stack([h2 * g0 - h1 * g1, h0 * g1 - h1 * g0], axis=1) / (h0 * h2 - h1 * h1)[:, None]
            lines += step
            moving = np.abs(step).max(axis=1) > 1e-8
            if not moving.any():
                break
    lines[moving] = np.nan
    return lines
