"""Signatures of features drawn at random, which in many cancers predict survival too."""

import numpy as np
from scipy.sparse import csr_array

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.baselines.training import blocks, class_contrast
from genewinnow.search.objective import Objective


def random_scores(
    features: FeatureMatrix, training: np.ndarray, objective: Objective, size: int, count: int, seed: int
) -> np.ndarray:
    """Signatures × all samples. A feature's weight is its covariance with the training residuals."""
    values, contrast = features.values, class_contrast(objective)
    weights = np.concatenate(
        [np.take(values[rows], training, axis=1) @ contrast for rows in blocks(*values.shape)]
    ).astype(np.float32)
    generator, size = np.random.default_rng(seed), min(size, len(values))
    scores = np.empty((count, values.shape[1]))
    for score in scores:
        rows = np.sort(generator.choice(len(values), size, replace=False))
        score[:] = csr_array((weights[rows], rows, [0, size]), (1, len(values))) @ values  # copies no rows
    return scores
