"""Drives the tree GP kernels on either back end."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from genewinnow.backends import Backend, Cpu, DeviceCheck, Gpu, aligned_empty, require_memory
from genewinnow.backends.arrays import padded
from genewinnow.backends.driver import WARP, Driver
from genewinnow.backends.random import stream_key
from genewinnow.config.parameters import Parameters
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.answers import MAX_WEIGHT, Answers
from genewinnow.search.gp.programs import FIRST_INPUT, WORDS, require_programs

MAX_INPUTS = 2**31 - FIRST_INPUT
PATIENT_PADDING = 16  # a cache line, and the widest vector
CHANCE_UNITS = 1_000_000
SWEEP, SLICE, UNKNOWN = 96, 512, 0xFFFFFFFF  # as in kernels/gp/cuda.cu
CELLS_AT_ONCE = 2**22  # smaller runs share a GPU's launches
CELLS_ABREAST = 2**19  # smaller runs share a CPU, each with threads of its own
WORK_AT_ONCE = 2**30  # programs × patients for a thread: about a second, in which no interrupt is heard

# The struct in kernels/gp/generation.h.
_WORD_FIELDS = (
    "is_first width height tile deme_radius tournament crossover_below point_below constant_below "
    "inputs stride poor good shift"
)
GENERATION = np.dtype([("key", "u8"), *((name, "u4") for name in _WORD_FIELDS.split())], align=True)


@dataclass(frozen=True)
class Winners:
    """The best program of each tile in each generation. Tiles are numbered row by row over the grid."""

    programs: np.ndarray  # generations × tiles × words
    fitness: np.ndarray  # generations × tiles
    nodes_evaluated: int  # over the whole run; counted on the CPU only


def memory_needed(parameters: Parameters, inputs: int, patients: int) -> int:
    """Bytes on the device: the training matrix, and one run."""
    return 4 * inputs * _stride(patients) + _bytes_of_a_run(parameters)


def _bytes_of_a_run(parameters: Parameters) -> int:
    """Two generations and all winners, with their fitness."""
    return (2 * parameters.cells + (parameters.generations + 1) * parameters.tiles) * 4 * (WORDS + 1)


class Engine:
    """Holds one training matrix (inputs × patients) on the device, for any number of runs."""

    def __init__(
        self, backend: Backend, values: np.ndarray, answers: Answers, parameters: Parameters
    ) -> None:
        _require_training_data(values, answers)
        self.backend, self.parameters, self.answers = backend, parameters, answers
        self.inputs, patients = values.shape
        require_memory(
            backend,
            memory_needed(parameters, self.inputs, patients),
            f"A population of {parameters.cells:,} on {self.inputs:,} inputs and {patients:,} patients",
            "Make gp.grid smaller, and add runs instead.",
        )
        stride = _stride(patients)
        shape = self.inputs + SWEEP // stride + 1, stride  # a GPU's last sweep reads on into the next rows
        self._data = (backend.upload_padded if isinstance(backend, Gpu) else padded)(values, shape, 1)
        self._driver = Driver(backend, "gp")
        self._populations: tuple[Any, Any] = (), ()  # the CPU's, kept: the first touch of new memory is slow

    def run(self, key: int) -> Winners:
        """Evolve from scratch, on the random streams under `key`."""
        return next(self.runs([key]))

    def runs(self, keys: Sequence[int]) -> Iterator[Winners]:
        """One run for each key. A GPU goes on to the next runs while the caller reads these."""
        if isinstance(self.backend, Gpu):
            return self._runs_on_gpu(keys)
        return self._runs_on_cpu(self.backend, keys)

    def fitness(self, programs: np.ndarray) -> np.ndarray:
        """As `Answers` defines it."""
        require_programs(programs, self.inputs)
        (settings, answers), driver, count = self._prepare(), self._driver, len(programs)
        aligned = aligned_empty(programs.shape, np.uint32)
        aligned[:] = programs
        scores = driver.upload(np.full(count, UNKNOWN, np.uint32))
        driver.run(
            "evaluate", max(count, 1), settings, self._data, answers, driver.upload(aligned), scores, count
        )
        return self._as_fitness(scores)

    def _runs_on_cpu(self, cpu: Cpu, keys: Sequence[int]) -> Iterator[Winners]:
        """Many short runs share a call, and a long one makes a call for each generation."""
        (settings, answers), parameters = self._prepare(), self.parameters
        generations, tiles = parameters.generations + 1, parameters.tiles
        abreast = max(1, min(cpu.threads, len(keys), CELLS_ABREAST // parameters.cells))
        in_a_row = WORK_AT_ONCE // (parameters.programs * max(int(settings["stride"]), SWEEP))
        size, step = (abreast * in_a_row, generations) if in_a_row else (abreast, 1)
        if len(self._populations[0]) < abreast:
            self._populations = self._allocate(abreast, 2, parameters.cells)
        for first in range(0, len(keys), size):
            run_keys = np.array([stream_key(key) for key in keys[first : first + size]], np.uint64)
            shape, nodes = (len(run_keys), generations, tiles), np.zeros(len(run_keys), np.int64)
            programs, scores = self._allocate(*shape)
            arrays = (settings, run_keys, self._data, answers, *self._populations, programs, scores, nodes)
            for start in range(0, generations, step):
                cpu.call("gp", "evolve", *arrays, *shape, start, start + step, abreast, cpu.threads)
            yield from map(Winners, programs, self._as_fitness(scores), nodes.tolist())

    def _runs_on_gpu(self, keys: Sequence[int]) -> Iterator[Winners]:
        room = self.backend.free_bytes() // 2 // _bytes_of_a_run(self.parameters)
        size = max(1, min(CELLS_AT_ONCE // self.parameters.cells, room))
        finished: list[Winners] = []
        for first in range(0, len(keys), size):
            on_device, scores = self._launch_runs(keys[first : first + size])
            yield from finished
            programs, fitness = self._driver.download(on_device, np.uint32), self._as_fitness(scores)
            finished = [Winners(programs[:, run], fitness[:, run], 0) for run in range(programs.shape[1])]
        yield from finished

    def _launch_runs(self, keys: Sequence[int]) -> tuple[Any, Any]:
        """Queues all generations without waiting for any. The winners are generations × runs × tiles."""
        (settings, answers), driver, parameters = self._prepare(), self._driver, self.parameters
        cells, tiles = len(keys) * parameters.cells, len(keys) * parameters.tiles
        slices = math.ceil(math.prod(min(parameters.tile, side) for side in parameters.grid) / SLICE)
        run_keys = driver.upload(np.array([stream_key(key) for key in keys], np.uint64))
        ranks = driver.upload(np.zeros(tiles, np.uint64))
        parents, children = (self._allocate(cells) for _ in range(2))
        programs, scores = self._allocate(parameters.generations + 1, len(keys), parameters.tiles)
        for generation in range(parameters.generations + 1):
            parents, children = children, parents
            driver.run("breed", cells, settings, run_keys, generation, *parents, *children, cells)
            driver.run("evaluate", cells, settings, self._data, answers, *children, cells)
            driver.run(
                "rank_tiles",
                tiles * slices * WARP,
                settings,
                *children,
                ranks,
                parameters.tiles,
                slices,
                tiles,
            )
            winners = programs[generation], scores[generation]
            driver.run("tile_winners", tiles, settings, children[0], ranks, *winners, parameters.tiles, tiles)
        return programs, scores

    def _prepare(self) -> tuple[np.void, Any]:
        """The kernels' Generation and Answers."""
        answers, parameters, stride = self.answers, self.parameters, _stride(len(self.answers.poor))
        chances = np.rint(np.cumsum(parameters.rates[:3]) * CHANCE_UNITS)
        layout = (*parameters.grid, parameters.tile, parameters.deme // 2, parameters.tournament)
        settings = np.array(
            [(0, 0, *layout, *chances, self.inputs, stride, *answers.totals, answers.shift)], GENERATION
        )[0]
        return settings, self._driver.upload(answers.rows(stride))

    def _allocate(self, *shape: int) -> tuple[Any, Any]:
        return self._driver.empty((*shape, WORDS), np.uint32), self._driver.empty(shape, np.uint32)

    def _as_fitness(self, scores: Any) -> np.ndarray:
        whole = self.answers.whole
        return (self._driver.download(scores, np.uint32).astype(np.int64) - whole) / whole


def _stride(patients: int) -> int:
    return math.ceil(patients / PATIENT_PADDING) * PATIENT_PADDING


def _require_training_data(values: np.ndarray, answers: Answers) -> None:
    if values.ndim != 2 or values.dtype.kind not in "fiu" or not 1 <= len(values) <= MAX_INPUTS:
        raise GenewinnowError(f"GP needs a numeric matrix of inputs × patients, not the shape {values.shape}")
    if answers.poor.shape != values.shape[1:]:
        raise GenewinnowError(f"GP needs one outcome for each of {values.shape[1]} patients")


def _small_case(backend: Backend) -> list[np.ndarray]:
    """Part of a sweep; few inputs; and a ragged eighth sweep, with weights enough for a fitness's `shift`."""
    random = np.random.default_rng(0)
    found: list[np.ndarray] = []
    tiled, whole = Parameters((16, 12), 2, 3), Parameters((7, 5), 1, 1)  # tiles of 1 show every program
    cases = (40, 37, 1.0, tiled), (3, 130, 0.5, whole), (40, 700, 1.0, whole)
    for inputs, patients, weighed, parameters in cases:
        values = random.standard_normal((inputs, patients)).astype(np.float32)
        values[3:15] *= np.resize([0, 1e-20, 1e-38, 1e30], (len(values[3:15]), 1))  # NaN, denormals, overflow
        weight = random.integers(MAX_WEIGHT + 1, size=patients) * (random.random(patients) < weighed)
        answers = Answers(np.arange(patients) % 3 == 0, weight)
        for winners in Engine(backend, values, answers, parameters).runs([1, 2]):
            found += winners.programs, winners.fitness
    return found


DEVICE_CHECK = DeviceCheck("gp", _small_case)
