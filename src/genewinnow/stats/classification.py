"""How often risk groups are right."""

import math

import numpy as np

from genewinnow.stats.intervals import Estimate, proportion


def classification(poor: np.ndarray, risk: np.ndarray) -> dict[str, Estimate]:
    """Of labelled patients. An undefined risk is wrong, as it is in training."""
    right = np.where(poor, risk == "high", risk == "low")
    sensitivity = proportion(right[poor].sum(), poor.sum())
    specificity = proportion(right[~poor].sum(), (~poor).sum())
    return {
        "balanced_accuracy": _mean_of_proportions(sensitivity, specificity),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "accuracy": proportion(right.sum(), len(right)),
    }


def _mean_of_proportions(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's way to combine two Wilson intervals."""
    if first.note or second.note:
        return Estimate(note="needs both poor and good outcomes")
    value = (first.value + second.value) / 2
    below = math.hypot(first.value - first.low, second.value - second.low) / 2
    above = math.hypot(first.high - first.value, second.high - second.value) / 2
    return Estimate(value, value - below, value + above)
