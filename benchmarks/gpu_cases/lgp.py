"""Linear GP: whole trials on a problem of Ecoli's shape."""

import numpy as np

from genewinnow.backends import Backend
from genewinnow.papers.lgp.engine import Cases, Search, evolve

TRIALS, POPULATION = 50, 4000


def timed_case(backend: Backend) -> str:
    inputs = np.random.default_rng(0).random((7, 251), np.float32)
    evolve(
        backend, Cases(inputs, np.floor(8 * inputs[0] * inputs[1]), 8), Search(POPULATION), 1, range(TRIALS)
    )
    return f"{TRIALS} trials of {POPULATION:,} programs × 50 generations on 251 cases"
