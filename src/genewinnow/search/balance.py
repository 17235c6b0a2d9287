"""Genes whose weights sum to zero, so that a sample's overall level cancels out of its score.

A few genes cannot tell a shifted sample from a patient at risk, and no check can make up for that.
"""

import numpy as np

from genewinnow.model.formula import Formula
from genewinnow.search.forward import Forward
from genewinnow.search.space import Screen

QUIETEST = 0.5  # of the median spread: a nearly silent gene would balance any sum, and follow no level


def balanced_order(screen: Screen, covariances: np.ndarray, longest: int) -> list[int]:
    """Forward least squares under that constraint, from the best single gene. Places are the screen's."""
    forward = Forward(screen, covariances, longest)
    barred = screen.spreads < QUIETEST * np.median(screen.spreads)
    rises = 1 / screen.spreads  # what the genes so far leave of each one's rise under a shift
    leaning = leverage = 0.0  # of the free fit on a shift; and how cheaply the genes so far can undo that
    for _ in range(min(longest, (~barred).sum())):
        gains, covariances, left = forward.gains(), forward.covariances, forward.left
        if forward.order:
            gains -= (leaning + covariances * rises / left) ** 2 / (leverage + rises**2 / left)
        best = int(np.where(barred, -np.inf, gains).astype(np.float32).argmax())
        barred[best], root = True, np.sqrt(left[best])
        own, rise = covariances[best] / root, rises[best] / root
        leaning, leverage = leaning + own * rise, leverage + rise**2
        rises = rises - forward.take(best) * rise
    return forward.order


def balanced_weights(correlations: np.ndarray, covariances: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Least squares on standard scores, whose weights sum to zero once divided by the `spreads`."""
    free, cheapest = np.linalg.solve(correlations, np.column_stack([covariances, 1 / spreads])).T
    return free - cheapest * (free / spreads).sum() / (cheapest / spreads).sum()


def rounded_to_zero(weights: dict[Formula, float], digits: int) -> dict[Formula, float]:
    """The largest takes up what rounding leaves of the sum, and so may have more digits."""
    rounded = {name: float(f"{weight:.{digits}g}") for name, weight in weights.items()}
    largest = max(rounded, key=lambda name: abs(rounded[name]))
    return rounded | {largest: float(f"{rounded[largest] - sum(rounded.values()):.6g}")}
