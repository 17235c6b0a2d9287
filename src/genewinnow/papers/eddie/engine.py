"""Runs kernels/eddie: flattening, evaluation, and whole runs of evolution on either back end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from genewinnow.backends import Backend, DeviceCheck, aligned_empty, require_array, require_memory
from genewinnow.backends.driver import WARP, Driver
from genewinnow.errors import GenewinnowError
from genewinnow.papers.eddie.jumps import DECIDE_WAIT, JUMP, check_programs
from genewinnow.papers.eddie.trees import INDICATORS, MAX_DEPTH, MAX_PERIOD, NODE, Tree, decode, encode

COUNTS = np.dtype([("bought", "u4"), ("true_positives", "u4")])
_TABLE = np.dtype("u4, u4, u4, u4")  # the structs of tree.h and evolution.h
_PLAN = np.dtype("u8, f8, f8, f8" + ", u4" * 16 + ", f4" * 5 + ", u4")


@dataclass(frozen=True)
class Days:
    indicators: np.ndarray  # float32, INDICATORS × periods × days; NaN where missing
    signals: np.ndarray  # bool: whether the price went on to rise
    min_period: int = 2


@dataclass(frozen=True)
class Search:
    """The defaults are the paper's Table 2."""

    population: int
    generations: int = 51
    initial_depth: int = 6
    max_depth: int = 8
    tournament_size: int = 2
    primitive_probability: float = 0.6
    terminal_bias: float = 0.1
    crossover: float = 0.9
    mutation: float = 0.01
    hill_climbing: float = 0.001
    hill_climbing_steps: int = 10
    elitism: float = 0.01
    weights: Sequence[float] = (0.6, 0.1, 0.3)

    def capacities(self) -> tuple[int, int]:
        """The nodes of the largest tree, and of its flat program."""
        # One spare node: trees a power of two apart would compete for the same cache lines.
        depth = self.max_depth
        return depth * 2 ** (depth - 1) + 1, (depth - 1) * 2 ** (depth - 2) + 2

    def bytes_per_run(self) -> int:
        nodes, jumps = self.capacities()
        return (self.population + 1) * (2 * nodes * NODE.itemsize + jumps * JUMP.itemsize + 12)


@dataclass(frozen=True)
class Runs:
    champions: list[Tree]
    best_so_far: np.ndarray  # runs × generations of training fitness
    last_population: np.ndarray | None  # trees × capacity of NODE, on request


def evolve(
    backend: Backend, days: Days, search: Search, key: int, runs: range, keep_last: bool = False
) -> Runs:
    """Run the consecutive `runs` side by side. A run's result depends only on `key` and its number."""
    _check_depths(search)
    what = f"A population of {search.population:,} trees"
    remedy = "Lower eddie.population or eddie.max_depth."
    require_memory(backend, len(runs) * search.bytes_per_run(), what, remedy)
    _check_ranges(search, runs)
    driver, count = Driver(backend, "eddie"), len(runs) * search.population
    table, indicators, signals = _prepare(driver, days)
    plan, ranges = _plan(table, days, search, key, runs), driver.upload(_ranges(days.indicators))
    nodes, jumps = search.capacities()
    trees, parents = (driver.empty((count, nodes), NODE) for _ in "ab")
    programs, champions = driver.empty((count, jumps), JUMP), driver.empty((len(runs), nodes), NODE)
    fitness, ranking = driver.empty((count,), np.float64), driver.empty((count,), np.uint32)
    best = driver.empty((len(runs), search.generations), np.float64)
    for generation in range(search.generations):
        trees, parents = parents, trees
        driver.run("breed", count, plan, generation, ranges, parents, fitness, ranking, trees, programs)
        driver.run(
            "evaluate_and_climb",
            count * WARP,
            plan,
            generation,
            indicators,
            signals,
            trees,
            programs,
            fitness,
        )
        driver.run("rank", count, plan, generation, trees, fitness, ranking, champions, best)
    return Runs(
        [decode(champion) for champion in driver.download(champions, NODE)],
        driver.download(best, np.float64),
        driver.download(trees, NODE) if keep_last else None,
    )


def flatten(backend: Backend, trees: Sequence[Tree]) -> np.ndarray:
    """A row of JUMP nodes for each tree; short rows are padded with decisions that nothing reaches."""
    encoded = [encode(tree) for tree in trees]
    if not encoded:
        raise GenewinnowError("There is no tree to flatten")
    nodes = aligned_empty((len(encoded), max(map(len, encoded))), NODE)
    for row, tree in zip(nodes, encoded, strict=True):
        row[: len(tree)] = tree
    padding = np.zeros((len(nodes), int(nodes["tests"][:, 0].max()) + 2), JUMP)
    padding["operator"] = DECIDE_WAIT
    driver = Driver(backend, "eddie")
    programs = driver.upload(padding)
    driver.run("flatten_trees", len(nodes), driver.upload(nodes), *nodes.shape, padding.shape[1], programs)
    return driver.download(programs, JUMP)


class Evaluator:
    """Holds the days on the device, for any number of batches of flat programs."""

    def __init__(self, backend: Backend, days: Days) -> None:
        self._driver = Driver(backend, "eddie")
        self._days = _prepare(self._driver, days)
        self._periods = range(days.min_period, days.min_period + days.indicators.shape[1])

    def count(self, programs: np.ndarray) -> np.ndarray:
        """The COUNTS of each program. A malformed one is refused."""
        check_programs(programs, self._periods)
        driver = self._driver
        counts = driver.empty((len(programs),), COUNTS)
        arguments = (*self._days, driver.upload(programs), *programs.shape, counts)
        driver.run("evaluate", len(programs) * WARP, *arguments)
        return driver.download(counts, COUNTS)


def _prepare(driver: Driver, days: Days) -> tuple[np.void, Any, Any]:
    require_array("indicators", days.indicators, np.float32, (len(INDICATORS), None, None))
    _, periods, count = days.indicators.shape
    require_array("signals", days.signals, np.bool_, (count,))
    if not (0 < count < 2**31 and 0 < days.min_period <= days.min_period + periods - 1 <= MAX_PERIOD):
        raise GenewinnowError(f"EDDIE needs at least one day, and periods from 1 to {MAX_PERIOD}")
    stride = -(-count // 512) * 512  # whole bit sets of the widest instruction set
    padded = aligned_empty((len(INDICATORS), periods, stride), np.float32)
    padded[..., :count], padded[..., count:] = days.indicators, np.nan
    table = np.void((days.min_period, periods, count, stride), dtype=_TABLE)
    return table, driver.upload(padded), driver.upload(days.signals)


def _ranges(indicators: np.ndarray) -> np.ndarray:
    """The lowest and highest known value of each indicator and period: where thresholds are drawn."""
    known = np.where(np.isfinite(indicators), indicators, np.float32("nan"))
    return np.nan_to_num(np.stack([np.fmin.reduce(known, axis=-1), np.fmax.reduce(known, axis=-1)], axis=-1))


def _plan(table: np.void, days: Days, search: Search, key: int, runs: range) -> np.void:
    elites = math.ceil(round(search.elitism * search.population, 6))
    fields = (
        *(key, *search.weights, *table.item(), days.signals.sum()),
        *(runs.start, len(runs), search.population, search.generations, *search.capacities()),
        *(search.initial_depth, search.max_depth, search.tournament_size, elites, search.hill_climbing_steps),
        *(search.primitive_probability, search.terminal_bias, search.crossover, search.mutation),
        *(search.hill_climbing, 0),
    )
    return np.void(fields, dtype=_PLAN)


def _check_depths(search: Search) -> None:
    if not 2 <= search.initial_depth <= search.max_depth <= MAX_DEPTH:
        raise GenewinnowError(
            f"eddie.initial_depth ({search.initial_depth}) and eddie.max_depth ({search.max_depth}) must lie "
            f"from 2 to {MAX_DEPTH}, the first no larger than the second"
        )


def _check_ranges(search: Search, runs: range) -> None:
    sizes = (len(runs) * search.population, search.generations, search.tournament_size)
    weights_fit = len(search.weights) == 3 and all(abs(weight) < 1e300 for weight in search.weights)
    if not (all(0 < size < 2**31 for size in sizes) and 0 <= search.elitism <= 1 and weights_fit):
        raise GenewinnowError(f"{len(runs)} runs of {search} cannot start: a setting is out of range")
    if runs.step != 1:
        raise GenewinnowError("runs must be consecutive")


def _small_case(backend: Backend) -> list[np.ndarray]:
    values = np.sin(np.arange(6 * 4 * 70, dtype=np.float32) ** 2).reshape(6, 4, 70)
    days = Days(np.where(values < -0.99, np.float32("nan"), values), values[0, 0] + values[1, 1] > 0)
    search = Search(16, generations=3, initial_depth=4, max_depth=5, mutation=0.3, hill_climbing=0.2)
    found = evolve(backend, days, search, 1, range(2))
    programs = flatten(backend, found.champions)
    return [found.best_so_far, programs, Evaluator(backend, days).count(programs)]


DEVICE_CHECK = DeviceCheck("eddie", _small_case)
