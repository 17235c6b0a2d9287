"""Runs the kernels of kernels/tiles on the CPU or a GPU."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from genewinnow.backends import Backend, Cpu, DeviceCheck, Gpu, require_array, require_memory
from genewinnow.errors import GenewinnowError
from genewinnow.papers.tiles.classes import class_weights
from genewinnow.papers.tiles.spaces import MAX_LABELS, MAX_TILES, Space

SIDE = 19
MAX_EDGES = 4 * MAX_TILES
UNBOUND, NON_DETERMINISTIC, DETERMINISTIC = range(3)
VERDICTS = ("unbound", "non-deterministic", "deterministic")
BLOCK, MAX_BLOCKS = 64, 4096
LOCAL_BYTES = 5120  # of a GPU thread, at most: its grids and stacks

PLAN = np.dtype(
    [(name, "u8") for name in ("task", "tiles", "labels", "fixed_bits", "runs", "key", "endings")]
)
ENTRY = np.dtype([(name, "u8") for name in ("key", "genomes", "visits", "lowest_inverted", "highest")])


class Task(IntEnum):
    BRUTE_FORCE = 0  # the exact test, on each genome
    PAPER = 1  # the paper's classifier, on each genome
    FALSE_PASSES = 2  # both; the outcome is 3 × the runs passed + the paper's verdict
    CLASSES = 3  # the exact test, on one genome of each symmetry class
    MUTATIONS = 4  # the same before and after each mutation; see `split_mutation`


@dataclass(frozen=True, order=True)
class Count:
    """The genomes with one outcome: UNBOUND, NON_DETERMINISTIC, or the fingerprint of a shape as it lies."""

    outcome: int
    genomes: int
    visits: int  # genomes or classes that were assembled
    lowest: int
    highest: int

    def __add__(self, other: "Count") -> "Count":
        examples = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return Count(self.outcome, self.genomes + other.genomes, self.visits + other.visits, *examples)


class Survey:
    """One task on one space, as `items` numbered pieces of work that can be tallied in any ranges."""

    def __init__(
        self, backend: Backend, space: Space, task: Task, runs: int = 1, key: int = 0, capacity: int = 2**12
    ) -> None:
        if runs < 1 or capacity < 1 or capacity & (capacity - 1):
            raise GenewinnowError("runs must be at least 1, and capacity a power of two")
        if task == Task.MUTATIONS and (space.subset or not space.has_bit_flips):
            raise GenewinnowError(f"Flipping a bit leads out of {space.name}, or changes nothing")
        self.backend, self.space, self.task, self.runs, self.key = backend, space, task, runs, key
        self._capacity = capacity
        self._kernel, self._arrays, self.items = "survey_genomes", [], space.genomes
        if task in (Task.CLASSES, Task.MUTATIONS):
            beginnings, endings = _beginnings(backend, space), _endings(space)
            weights = class_weights(space, zero_unpartnered=task == Task.CLASSES)
            self._kernel, self.items = "survey_classes", len(beginnings) * len(endings)
            self._arrays = [_upload(backend, array) for array in (beginnings, endings, weights)]
        self._plan = _plan(task, space.tiles, space.labels, space.fixed_bits, runs, key, len(_endings(space)))

    def tally(self, items: range) -> list[Count]:
        if items.step != 1 or not 0 <= items.start <= items.stop <= self.items:
            raise GenewinnowError(f"{items} is not within the {self.items} items of {self.space.name}")
        tables = self.backend.threads if isinstance(self.backend, Cpu) else 1
        while True:
            shape = (tables, self._capacity + 1, ENTRY.itemsize // 8)
            require_memory(self.backend, 8 * math.prod(shape), "The tally of shapes", "Use fewer threads.")
            table = _zeros(self.backend, shape, np.uint64)
            arguments = (self._plan, *self._arrays, items.start, len(items), table, self._capacity)
            _run(self.backend, self._kernel, len(items), *arguments)
            entries = _download(table).view(ENTRY)[..., 0]
            if not entries["visits"][:, -1].any():
                return _merge(entries[entries["visits"] > 0])
            self._capacity *= 8


def assemble(
    backend: Backend, labels: np.ndarray, runs: int = 0, key: int = 0, genomes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The verdict on each row of labels, and its grid: -1, or 32 × order of arrival + placement.

    Placement 4t + e is tile t with its edge e to the north. With `runs`, the paper's classifier judges and
    its first run is shown; a genome's number then names its random stream, as in a survey.
    """
    require_array("labels", labels, np.uint8, (None, None))
    count, edges = labels.shape
    if edges % 4 or not 4 <= edges <= MAX_EDGES or labels.max(initial=0) >= MAX_LABELS:
        raise GenewinnowError(f"A tile set has 1 to {MAX_TILES} tiles of four labels below {MAX_LABELS}")
    genomes = np.zeros(count, np.uint64) if genomes is None else genomes
    require_array("genomes", genomes, np.uint64, (count,))
    plan = _plan(Task.PAPER if runs > 0 else Task.BRUTE_FORCE, edges // 4, MAX_LABELS, runs=runs, key=key)
    verdicts, grids = _zeros(backend, (count,), np.uint8), _zeros(backend, (count, SIDE, SIDE), np.int16)
    inputs = (_upload(backend, labels), _upload(backend, genomes))
    _run(backend, "assemble", count, plan, *inputs, count, verdicts, grids)
    return _download(verdicts), _download(grids)


def split_mutation(example: int) -> tuple[int, int, int]:
    """The genome, edge and new label that an example of Task.MUTATIONS names."""
    rest, label = divmod(example, MAX_LABELS)
    return *divmod(rest, MAX_EDGES), label


def _endings(space: Space) -> np.ndarray:
    """Every tile whose inert labels are all 0."""
    labels = np.indices((2 * space.pairs + 1,) * 4).reshape(4, -1)
    return (space.labels ** np.arange(3, -1, -1) @ labels).astype(np.uint64)


def _beginnings(backend: Backend, space: Space) -> np.ndarray:
    """The smallest genome of a class starts with the smallest genome of a class with one tile fewer."""
    beginnings, endings = np.zeros(1, np.uint64), _endings(space)
    for tiles in range(1, space.tiles):
        count = len(beginnings) * len(endings)
        marks = _zeros(backend, (count,), np.uint8)
        plan = _plan(Task.CLASSES, tiles, space.labels, endings=len(endings))
        inputs = (_upload(backend, beginnings), _upload(backend, endings))
        _run(backend, "mark_smallest", count, plan, *inputs, count, marks)
        beginning, ending = np.divmod(np.flatnonzero(_download(marks)), len(endings))
        beginnings = beginnings[beginning] * np.uint64(space.labels**4) + endings[ending]
    return beginnings


def _merge(entries: np.ndarray) -> list[Count]:
    """One count for each outcome, from the tables of all threads."""
    entries = entries[np.argsort(entries["key"])]
    keys, starts = np.unique(entries["key"], return_index=True)
    columns = (
        keys - np.uint64(1),
        np.add.reduceat(entries["genomes"], starts),
        np.add.reduceat(entries["visits"], starts),
        ~np.maximum.reduceat(entries["lowest_inverted"], starts),
        np.maximum.reduceat(entries["highest"], starts),
    )
    return [Count(*row) for row in np.column_stack(columns).tolist()]


def _plan(
    task: Task, tiles: int, labels: int, fixed_bits: int = 0, runs: int = 1, key: int = 0, endings: int = 1
) -> np.void:
    return np.array([(task, tiles, labels, fixed_bits, runs, key, endings)], PLAN)[0]


def _run(backend: Backend, kernel: str, items: int, *arguments: Any) -> None:
    if isinstance(backend, Cpu):
        backend.call("tiles", kernel, *arguments, backend.threads)
    elif items:
        _require_local_memory(backend)
        backend.launch("tiles", kernel, min(-(-items // BLOCK), MAX_BLOCKS), BLOCK, *arguments)


@cache
def _require_local_memory(gpu: Gpu) -> None:
    """At the first launch the driver sets it aside, for all the threads that the device can hold."""
    runtime = gpu.cupy.cuda.runtime
    device = runtime.getDeviceProperties(runtime.getDevice())
    needed = LOCAL_BYTES * device["multiProcessorCount"] * device["maxThreadsPerMultiProcessor"]
    require_memory(gpu, needed, "Assembling tiles", "Free the GPU, or set `device: cpu`.")


def _upload(backend: Backend, array: np.ndarray) -> Any:
    return array if isinstance(backend, Cpu) else backend.cupy.asarray(array)


def _zeros(backend: Backend, shape: tuple[int, ...], dtype: type) -> Any:
    return (np if isinstance(backend, Cpu) else backend.cupy).zeros(shape, dtype)


def _download(array: Any) -> np.ndarray:
    return array.get() if hasattr(array, "get") else array


def _small_case(backend: Backend) -> Sequence[np.ndarray]:
    results = list(
        assemble(backend, np.array([[0, 0, 1, 3, 0, 2, 0, 4], [1, 1, 3, 4, 0, 0, 0, 2]], np.uint8))
    )
    for task in Task:
        survey = Survey(backend, Space(2, 4), task, runs=3, key=1)
        counts = survey.tally(range(min(survey.items, 2000)))
        results.append(np.array([list(vars(count).values()) for count in counts], np.uint64))
    return results


DEVICE_CHECK = DeviceCheck("tiles", _small_case)
