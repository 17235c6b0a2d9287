"""The genetic algorithm against DEAP, and the paper's experiment against its limit of three minutes."""

import random
from collections.abc import Callable
from functools import partial

from deap import algorithms, base, creator, tools

from genewinnow.backends import Cpu
from genewinnow.papers.fujiyama.engine import Experiment, evolve
from genewinnow.papers.fujiyama.mutation_speed import time_mutations
from genewinnow.papers.fujiyama.operators import Operators
from harness import THREADS, best_seconds, print_table
from paper_target import target_seconds

BITS, POPULATION, RATE = 32, 512, 1.0


def our_rate(crossover: str) -> float:
    """Generations a second. The goal is out of reach, so that no run ends early."""
    runs, generations = 10 * THREADS, 2000
    experiment = Experiment(Operators(BITS, RATE, crossover), POPULATION, generations, goal=BITS + 1)
    return runs * generations / best_seconds(partial(evolve, Cpu(THREADS), experiment, 1, range(runs)))


def deap_rate(crossover: str, select: Callable, generations: int = 20) -> float:
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda genome: (sum(genome),))
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=RATE / BITS)
    toolbox.register("select", select)
    random.seed(1)
    founders = [creator.Genome(random.choices((0, 1), k=BITS)) for _ in range(POPULATION)]
    run = partial(algorithms.eaSimple, founders, toolbox, crossover != "none", 1, generations, verbose=False)
    return generations / best_seconds(run)


def quick_roulette(population: list, count: int) -> list:
    """DEAP's own walks the wheel for each parent."""
    return random.choices(population, [genome.fitness.values[0] for genome in population], k=count)


def against_deap() -> None:
    creator.create("Weight", base.Fitness, weights=(1.0,))
    creator.create("Genome", list, fitness=creator.Weight)
    rows = []
    for crossover in ("none", "single_point"):
        ours = our_rate(crossover)
        for name, select in (("its own", tools.selRoulette), ("`random.choices`", quick_roulette)):
            theirs = THREADS * deap_rate(crossover, select)
            ratio = ours / theirs
            figures = (f"{ours:,.0f}", f"{theirs:,.0f}", f"{ratio:,.0f} ×")
            rows.append((crossover, name, *figures))
    header = ["crossover", "DEAP's roulette", f"our generations a second, {THREADS} threads"]
    print_table([*header, f"DEAP's, one process × {THREADS}", "ratio"], rows)


def mutation_operators() -> None:
    table = time_mutations().query("mutation_rate in (0.1, 0.5, 4)")
    header = ["genome bytes", "µL", "Poisson (ns)", "bit by bit (ns)", "ratio"]
    print_table(header, table.itertuples(index=False))


if __name__ == "__main__":
    against_deap()
    mutation_operators()
    seconds = target_seconds("fujiyama")
    work = "the target `fujiyama`: 13 rates × 100 runs cut off at 20,000 generations, assembly and figures"
    header = ["work", f"seconds on {THREADS} cores"]
    print_table(header, [(work, f"{seconds:.0f}")])
