"""Liquid Association: all pairs for one z."""

import numpy as np

from genewinnow.association.scopes import SetScope
from genewinnow.backends import Backend
from genewinnow.search.triplets.engine import find_extremes

GENES, SAMPLES = 54683, 111  # S6 of GALA's Table 2


def timed_case(backend: Backend) -> str:
    scores = np.random.default_rng(0).standard_normal((GENES + 1, SAMPLES), np.float32)
    everyone = np.ones(len(scores), bool)
    scope = SetScope(everyone, everyone, np.arange(len(scores)) == 0)
    find_extremes(backend, scores, scope.bundles(), 1000)
    return f"all pairs of {GENES:,} genes × {SAMPLES} samples for one z, keeping 1,000 at each end"
