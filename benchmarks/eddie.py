"""EDDIE's evaluator against trees of objects and against NumPy, and whole runs beside the paper's times."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.config.eddie import Eddie
from genewinnow.formats.prices import read_prices
from genewinnow.papers.eddie.decisions import decide
from genewinnow.papers.eddie.engine import Days, Evaluator, Search, evolve, flatten
from genewinnow.papers.eddie.trees import INDICATORS, Tree, decode
from genewinnow.papers.eddie.windows import cut_windows
from harness import THREADS, best_seconds, print_table, real_data

# Table 3 for GSK: the original EDDIE, and the paper's OpenCL on four cores.
PAPER_SECONDS = {
    50: (81.7, 4.5),
    250: (422.7, 19.8),
    500: (1005.7, 41.9),
    750: (1498.3, 73.0),
    1000: (1617.0, 98.2),
}


@dataclass(slots=True)
class If:
    """Like the original EDDIE's: each node has an `eval`, called once a day."""

    condition: Any
    then: Any
    otherwise: Any

    def eval(self, day: int) -> bool:
        return (self.then if self.condition.eval(day) else self.otherwise).eval(day)


@dataclass(slots=True)
class Logic:
    stops_at: bool  # False for AND, True for OR
    left: Any
    right: Any

    def eval(self, day: int) -> bool:
        return self.stops_at if self.left.eval(day) is self.stops_at else self.right.eval(day)


@dataclass(slots=True)
class Not:
    condition: Any

    def eval(self, day: int) -> bool:
        return not self.condition.eval(day)


@dataclass(slots=True)
class Comparison:
    values: list[float]
    compare: Callable[[float, float], bool]
    threshold: float

    def eval(self, day: int) -> bool:
        return self.compare(self.values[day], self.threshold)


@dataclass(slots=True)
class Decision:
    buy: bool

    def eval(self, day: int) -> bool:
        return self.buy


def as_objects(tree: Tree, table: list, min_period: int) -> Any:
    if tree.kind == "test":
        compare = {">": operator.gt, "<": operator.lt, "=": operator.eq}[tree.relation]
        return Comparison(
            table[INDICATORS.index(tree.indicator)][tree.period - min_period], compare, tree.threshold
        )
    makers = {"if": If, "and": partial(Logic, False), "or": partial(Logic, True), "not": Not}
    make = makers.get(tree.kind, partial(Decision, tree.kind == "buy"))
    return make(*(as_objects(child, table, min_period) for child in tree.children))


def object_counts(roots: list, signals: list[bool]) -> list[tuple[int, int]]:
    bought = ([signal for day, signal in enumerate(signals) if root.eval(day)] for root in roots)
    return [(len(days), sum(days)) for days in bought]


def numpy_counts(trees: list[Tree], days: Days) -> list[tuple[int, int]]:
    buys = (decide(tree, days) for tree in trees)
    return [(np.count_nonzero(buy), np.count_nonzero(buy & days.signals)) for buy in buys]


def evaluator_row(days: Days, population: int) -> list[object]:
    """All sides count the same evolved trees on one thread, each from its own form, built beforehand.

    Our time includes the check for malformed programs.
    """
    cpu, table = Cpu(1), days.indicators.tolist()
    evolved = evolve(cpu, days, Search(population), 1, range(1), keep_last=True).last_population
    trees = [decode(nodes) for nodes in evolved]
    roots = [as_objects(tree, table, days.min_period) for tree in trees]
    ours = partial(Evaluator(cpu, days).count, flatten(cpu, trees))
    seconds = best_seconds(ours, repeats=20)
    row: list[object] = [
        f"{population:,}",
        f"{evolved['size'][:, 0].mean():.0f}",
        f"{population / seconds:,.0f}",
    ]
    peers = [partial(object_counts, roots, days.signals.tolist()), partial(numpy_counts, trees, days)]
    for peer in peers:
        assert peer() == ours().tolist()
        ratio = best_seconds(peer) / seconds
        row.append(f"{ratio:,.0f} ×")
    return row


def run_row(days: Days, population: int) -> list[object]:
    seconds = best_seconds(partial(evolve, Cpu(THREADS), days, Search(population), 1, range(1)))
    return [f"{population:,}", f"{seconds:.3f}", *PAPER_SECONDS[population]]


def main() -> None:
    days = cut_windows(read_prices(real_data() / "prices" / "GSK.L_2000_2015.csv"), Eddie())["train"].days
    print(f"Evaluating a last generation on 1,000 days of GSK, on the {Cpu(1)}. Both peers are Python.\n")
    peers = ["against objects", "against NumPy"]
    print_table(
        ["trees", "mean nodes", "trees a second", *peers], map(partial(evaluator_row, days), PAPER_SECONDS)
    )
    print(f"A whole run of 51 generations on the {Cpu(THREADS)}. The paper's machine was a Core i7-3770K.\n")
    header = ["trees", "seconds", "the paper's EDDIE", "its OpenCL on four cores"]
    print_table(header, map(partial(run_row, days), PAPER_SECONDS))


if __name__ == "__main__":
    main()
