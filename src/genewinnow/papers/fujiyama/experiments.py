"""Turns the settings into the engine's experiments, and so checks them."""

from collections.abc import Iterator

from genewinnow.config.fujiyama import Assembly, Fujiyama
from genewinnow.config.fujiyama import Target as Wanted
from genewinnow.errors import GenewinnowError
from genewinnow.formats.shapes import parse_shape
from genewinnow.papers.fujiyama.engine import PERFECT_MATCH, Experiment, Target
from genewinnow.papers.fujiyama.operators import Operators


def weight_experiments(search: Fujiyama, crossover: str) -> list[Experiment]:
    """One for each mutation rate."""
    if search.goal > search.bits:
        raise GenewinnowError(
            f"fujiyama.goal is {search.goal}, but {search.bits} bits cannot weigh that much. "
            "Lower it, or raise fujiyama.bits."
        )
    sizes = search.population, search.generations, search.goal
    return [
        Experiment(Operators(search.bits, float(rate), crossover, search.mutation), *sizes)
        for rate in sorted(search.mutation_rates)
    ]


def assembly_experiment(search: Assembly, wanted: Wanted) -> Experiment:
    if bool(wanted.shape) == bool(wanted.size):
        raise GenewinnowError(f"fujiyama.assembly.targets: give {wanted.name} either a shape or a size.")
    goal = parse_shape(wanted.shape) if wanted.shape else wanted.size or 0
    target = Target(search.tiles, search.labels, goal)
    operators = Operators(target.bits, float(search.mutation_rate), search.crossover)
    sizes = search.population, search.generations, PERFECT_MATCH
    return Experiment(operators, *sizes, target, keeps_history=True)


def batches(runs: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, runs)) for first in range(0, runs, size))
