"""What other patients' z-scores add to the ridge: a direction of weights, and odds for single features."""

import numpy as np
from scipy.special import ndtri, softmax

# What may be believed of the log hazard ratio for one deviation along the direction, before the cohort is
# seen: chance, mean and deviation. It is useless, modest, strong or reversed.
BELIEFS = np.array([(0.25, 0, 0.03), (0.55, 0.25, 0.2), (0.1, 0.6, 0.4), (0.1, -0.3, 0.3)])
LARGE_MODULE = 0.01  # a factor with this share of all variance counts half
EXTREME = 6  # in the table's own deviations


def direction(z: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Weights of standardised features. Every gene of a module repeats its z, so large ones are damped."""
    known = np.nan_to_num(z)
    shared = factors.T @ factors + LARGE_MODULE * len(z) * np.eye(factors.shape[1])
    return known - factors @ np.linalg.solve(shared, factors.T @ known)


def learnt_weight(score: float, information: float) -> float:
    """The posterior mean of the direction's log hazard ratio, from its score test in this cohort."""
    chance, mean, deviation = BELIEFS.T
    precision = information + deviation**-2
    means = (score + mean / deviation**2) / precision
    evidence = (means**2 * precision - (mean / deviation) ** 2 - np.log(precision * deviation**2)) / 2
    return float(softmax(evidence + np.log(chance)) @ means)


def odds_factors(z: np.ndarray) -> np.ndarray:
    """How much likelier each feature is to matter by itself. A useless table at most halves the odds."""
    usual = np.nanmedian(np.abs(z)) / ndtri(0.75)
    ratios = np.exp(np.nan_to_num(z / (usual or 1)).clip(-EXTREME, EXTREME) ** 2 / 3)
    return (1 + ratios / ratios.mean()) / 2
