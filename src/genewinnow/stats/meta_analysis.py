"""The mean of several studies' estimates, by random effects."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import t as student


class Pooled(NamedTuple):
    mean: float
    low: float
    high: float
    tau: float  # the standard deviation of the studies' true values
    i_squared: float
    new_low: float  # the 95% prediction interval for another study
    new_high: float
    weights: np.ndarray


def random_effects(values: np.ndarray, variances: np.ndarray) -> Pooled:
    """By REML, with the interval of Hartung and Knapp, which is never let be narrower than the usual one."""

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        misfit = weights @ (values - np.average(values, weights=weights)) ** 2
        return misfit - np.log(weights).sum() + np.log(weights.sum())

    best = minimize_scalar(deviance, bounds=(0, np.ptp(values) + 1e-6), options={"xatol": 1e-9}).x
    tau, freedom = min(0.0, float(best), key=deviance), len(values) - 1
    weights, fixed = 1 / (variances + tau**2), 1 / variances
    mean, quantile = np.average(values, weights=weights), student.ppf(0.975, freedom)
    variance = max(1, weights @ (values - mean) ** 2 / freedom) / weights.sum()
    typical = freedom * fixed.sum() / (fixed.sum() ** 2 - fixed @ fixed)
    near, far = quantile * np.sqrt([variance, variance + tau**2])
    share = tau**2 / (tau**2 + typical)
    return Pooled(mean, mean - near, mean + near, tau, share, mean - far, mean + far, weights / weights.sum())
