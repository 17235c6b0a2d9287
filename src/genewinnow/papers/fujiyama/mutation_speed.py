"""Times Poisson against bit-by-bit mutation on one CPU thread, as in the paper's Figure 5."""

import time

import pandas as pd

from genewinnow.backends import Cpu
from genewinnow.papers.fujiyama.engine import mutate
from genewinnow.papers.fujiyama.operators import MUTATIONS, Operators

GENOME_BYTES = (3, 128)
RATES = (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
SHORTEST_TIMING = 0.02  # seconds; far above the cost of the call


def time_mutations() -> pd.DataFrame:
    rows = [
        (size, rate, *(_nanoseconds(Operators(8 * size, rate, mutation=kind)) for kind in MUTATIONS))
        for size in GENOME_BYTES
        for rate in RATES
    ]
    table = pd.DataFrame(rows, columns=["bytes", "mutation_rate", "poisson_ns", "bit_by_bit_ns"])
    return table.assign(ratio=table["bit_by_bit_ns"] / table["poisson_ns"]).round(2)


def _nanoseconds(operators: Operators) -> float:
    """CPU time for one mutation, so that other jobs on the machine matter little."""
    cpu, times = Cpu(), 10_000
    while True:
        started = time.thread_time()
        mutate(cpu, operators, 1, times)
        if (seconds := time.thread_time() - started) >= SHORTEST_TIMING:
            return 1e9 * seconds / times
        times *= 4
