"""Tree GP: many small runs, as in a fold. `genewinnow doctor --benchmark` times the paper's size."""

import numpy as np

from genewinnow.backends import Backend
from genewinnow.config.parameters import Parameters
from genewinnow.search.gp.answers import Answers
from genewinnow.search.gp.engine import Engine

RUNS, SMALL = 128, Parameters(grid=(256, 256), tile=32)


def timed_case(backend: Backend) -> str:
    values = np.random.default_rng(0).standard_normal((20_000, 300), np.float32)
    list(Engine(backend, values, Answers(np.arange(300) < 90, np.ones(300, int)), SMALL).runs(range(RUNS)))
    return f"{RUNS} runs of {SMALL.programs:,} programs on 20,000 × 300, with making and uploading the data"
