"""EDDIE: whole runs at the paper's largest size, on a random walk."""

import numpy as np

from genewinnow.backends import Backend
from genewinnow.papers.eddie.engine import Days, Search, evolve
from genewinnow.papers.eddie.indicators import indicator_table, signals

RUNS, POPULATION = 10, 1000


def timed_case(backend: Backend) -> str:
    closes = 100 * np.exp(np.random.default_rng(0).normal(0, 0.015, 1150).cumsum())
    days = Days(indicator_table(closes[:-20], 2, 65), signals(closes[130:], 4, 20))
    evolve(backend, days, Search(POPULATION), 1, range(RUNS))
    return f"{RUNS} runs of {POPULATION:,} trees × 51 generations on 1,000 days"
