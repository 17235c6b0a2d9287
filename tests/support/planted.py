"""Simulated matrices (features × patients) with a known signal."""

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.stats.outcome import Outcome


def shifted(features, patients, planted=0, shift=0.0, seed=0):
    """The first `planted` features are higher in the poor patients."""
    values = np.random.default_rng(seed).standard_normal((features, patients))
    poor = np.arange(patients) % 3 == 0
    values[:planted] += shift * (poor - poor.mean())
    return values, poor


def interacting(features, patients, seed=0):
    """Poor where g0 and g1 have the same sign, with one label in twenty flipped."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((features, patients))
    return values, (values[0] * values[1] > 0) ^ (random.random(patients) < 0.05)


def as_matrix(values):
    names = pd.Index([f"g{row}" for row in range(len(values))])
    return FeatureMatrix(np.float32(values), names, pd.Index([f"s{i}" for i in range(values.shape[1])]))


def survival(log_hazard, seed=0):
    """Exponential times, about half of them censored."""
    random = np.random.default_rng([seed, len(log_hazard)])
    death, leaving = random.exponential(np.exp(-log_hazard)), random.exponential(1.2, len(log_hazard))
    return Outcome.survival(np.minimum(death, leaving), death < leaving)
