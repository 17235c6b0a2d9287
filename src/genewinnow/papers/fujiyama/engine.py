"""Runs the genetic algorithm of kernels/fujiyama on the CPU or a GPU."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genewinnow.backends import Backend, Cpu, DeviceCheck, require_array, require_memory
from genewinnow.errors import GenewinnowError
from genewinnow.papers.fujiyama.operators import Operators, pack

BLOCK = 128
SIDE = 19  # of the assembly grid, whose outer ring stays empty
PERFECT_MATCH = 1000
CUT_OFF = -1
TARGET = np.dtype([("sizes", "i8", 4), ("rows", "u4", (4, SIDE))])
PLAN = np.dtype([("fields", "u8", 9)])


@dataclass(frozen=True, eq=False)
class Target:
    """What tile sets evolve toward: a cropped boolean shape, or a number of cells."""

    tiles: int
    labels: int
    wanted: np.ndarray | int

    def __post_init__(self) -> None:
        if not 1 <= self.tiles <= 8 or self.labels not in (4, 8, 16):
            raise GenewinnowError("fujiyama: an evolving tile set has 1 to 8 tiles, and 4, 8 or 16 labels")
        inside = SIDE - 2
        if not 1 <= self.cells <= inside**2 or max(np.shape(self.wanted), default=0) > inside:
            raise GenewinnowError(f"fujiyama: a target must fit within {inside} × {inside} cells")

    @property
    def cells(self) -> int:
        return int(np.sum(self.wanted))

    @property
    def label_bits(self) -> int:
        return self.labels.bit_length() - 1

    @property
    def bits(self) -> int:
        return 4 * self.tiles * self.label_bits

    def as_words(self) -> np.ndarray:
        record = np.zeros(1, TARGET)
        record["sizes"] = self.tiles, self.label_bits, self.cells, isinstance(self.wanted, np.ndarray)
        if isinstance(self.wanted, np.ndarray):
            for turns in range(4):
                rows = pack(np.rot90(self.wanted, turns).copy())[:, 0]
                record["rows"][0, turns, : len(rows)] = rows
        return record.view(np.uint64)


@dataclass(frozen=True)
class Experiment:
    operators: Operators
    population: int
    generations: int  # the cut-off
    goal: int  # the fitness that counts for discovery and adaptation
    target: Target | None = None  # without one, fitness is the Hamming weight
    keeps_history: bool = False  # if so, runs go on to the cut-off after they have adapted

    def __post_init__(self) -> None:
        if not (1 <= self.population < 2**31 and self.generations >= 0 and self.goal >= 0):
            raise GenewinnowError("fujiyama: the population, generations or goal are out of range")
        if self.target and self.target.bits != self.operators.bits:
            raise GenewinnowError(f"fujiyama: these tile sets need genomes of {self.target.bits} bits")


@dataclass(frozen=True)
class Runs:
    """A row for each run. Times are generations, or CUT_OFF; the founders are generation 0."""

    discovery: np.ndarray
    adaptation: np.ndarray
    generations: np.ndarray
    genomes: np.ndarray  # the last population, packed
    fitness: np.ndarray
    history: np.ndarray  # for each generation: the total fitness, the best, and the genomes at the goal


def evolve(
    backend: Backend, experiment: Experiment, key: int, runs: range, founders: np.ndarray | None = None
) -> Runs:
    """Independent runs, each decided by `key` and its number. They start from `founders`, or all zeros."""
    operators, population, count = experiment.operators, experiment.population, len(runs)
    if runs.step != 1 or runs.start < 0 or not 1 <= count < 2**31:
        raise GenewinnowError(f"fujiyama: {runs} is not a range of runs")
    recorded = experiment.generations + 1 if experiment.keeps_history else 1
    needed = bytes_needed(count, population, operators.bits, recorded)
    for memory in (Cpu(), backend):
        remedy = "Lower the population, bits, generations or runs_per_job."
        require_memory(memory, needed, f"{count} runs of {population:,} genomes", remedy)

    start = np.zeros((count, 2, population, operators.words), np.uint64)
    if founders is not None:
        require_array("founders", founders, np.bool_, (population, operators.bits))
        start[:, 0] = pack(founders)
    fields = (population, experiment.generations, experiment.goal, experiment.keeps_history, key, runs.start)
    plan = np.array([((*operators.fields(), *fields),)], PLAN)[0]
    arrays = np if isinstance(backend, Cpu) else backend.cupy
    inputs = [arrays.asarray(experiment.target.as_words())] if experiment.target else []
    inputs.append(arrays.asarray(operators.chances()))
    genomes, wheels = arrays.asarray(start), arrays.zeros((count, population), np.uint64)
    fitness = arrays.zeros((count, population), np.uint32)
    history, times = arrays.zeros((count, recorded, 3), np.uint64), arrays.zeros((count, 3), np.int64)

    kernel = "evolve_assembly" if experiment.target else "evolve_weight"
    arguments = (plan, *inputs, genomes, wheels, fitness, history, times)
    if isinstance(backend, Cpu):
        backend.call("fujiyama", kernel, *arguments, count, backend.threads)
    else:
        backend.launch("fujiyama", kernel, count, BLOCK, *arguments)
        genomes, fitness, history, times = (array.get() for array in (genomes, fitness, history, times))
    discovery, adaptation, last = times.T
    kept = history if experiment.keeps_history else history[:, :0]
    return Runs(discovery, adaptation, last, genomes[np.arange(count), last % 2], fitness, kept)


def bytes_needed(runs: int, population: int, bits: int, generations_recorded: int = 1) -> int:
    return runs * (population * (24 * -(-bits // 64) + 40) + 24 * generations_recorded)


def mutate(cpu: Cpu, operators: Operators, key: int, times: int) -> np.ndarray:
    """The packed genome that `times` mutations in a row make of all zeros."""
    genome = np.zeros(operators.words, np.uint64)
    cpu.call(
        "fujiyama", "mutate", np.array(operators.fields(), np.int64), operators.chances(), key, times, genome
    )
    return genome


def _small_case(backend: Backend) -> Sequence[np.ndarray]:
    ring = Target(2, 8, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool))
    experiments = [
        Experiment(Operators(32, 1.0), 150, 6, 5),
        Experiment(Operators(70, 2.0, "uniform", "bit_by_bit"), 40, 4, 9, keeps_history=True),
        Experiment(Operators(ring.bits, 2.0, "single_point"), 40, 4, 300, ring, keeps_history=True),
    ]
    return [array for case in experiments for array in vars(evolve(backend, case, 1, range(2))).values()]


DEVICE_CHECK = DeviceCheck("fujiyama", _small_case)
