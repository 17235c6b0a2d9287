"""Runs kernels/lgp: the register machine, and whole trials of evolution on either back end."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genewinnow.backends import Backend, DeviceCheck, aligned_empty, require_array, require_memory
from genewinnow.backends.driver import WARP, Driver
from genewinnow.errors import GenewinnowError

REGISTERS = 4
MAX_INSTRUCTIONS = 64
MAX_INPUTS = 2**16
MAX_CASES = 10**6  # so that a fitness fits 32 bits
CLOSENESS_STEPS = 4096
MUTATION_STEPS = 2**21

INSTRUCTION = np.dtype([("operation", "u1"), ("target", "u1"), ("is_input", "u1", 2), ("source", "u2", 2)])
RECORD = np.dtype([("total_fitness", "u8"), ("best_fitness", "u4"), ("best_member", "u4")])
_TASK = np.dtype("u4, u4, u4, u4, u4, f4, f4")  # the structs of machine.h and evolution.h
_PLAN = np.dtype("u8" + ", u4" * 9, align=True)
_CLASS_HITS, _VALUE_HITS, _CLOSENESS = range(3)


@dataclass(frozen=True)
class Cases:
    inputs: np.ndarray  # float32, inputs × cases
    targets: np.ndarray  # float32; in classification, numbers of classes from 0
    classes: int = 0  # 0 for regression
    tolerance: float = 0.01


@dataclass(frozen=True)
class Search:
    """The defaults are the paper's."""

    population: int
    generations: int = 50
    instructions: int = 16
    mutation_rate: float = 0.1
    tournament_size: int = 0  # 0 selects by roulette
    elitism: bool = False
    closeness: bool = False  # regression only: reward small errors, not hits alone


@dataclass(frozen=True)
class Trials:
    records: np.ndarray  # trials × generations of RECORD
    champions: np.ndarray  # trials × generations × instructions: each generation's best program
    last_population: np.ndarray  # trials × population × instructions


def evolve(backend: Backend, cases: Cases, search: Search, key: int, trials: range) -> Trials:
    """Run the consecutive `trials` side by side. A trial's result depends only on `key` and its number."""
    count, length = len(trials) * search.population, search.instructions
    sizes = (count, search.generations)
    if not (all(0 < size < 2**31 for size in sizes) and 0 <= search.tournament_size < 2**31):
        raise GenewinnowError(f"{len(trials)} trials of {search} cannot run: a size is out of range")
    if trials.step != 1 or not 0 <= search.mutation_rate <= 1:
        raise GenewinnowError("trials must be consecutive, and the mutation rate from 0 to 1")
    check_memory(backend, cases, search, len(trials))

    driver, slots = Driver(backend, "lgp"), (len(trials), search.generations)
    task, inputs, targets = _prepare(driver, cases, length, search.closeness)
    shape = (trials.start, len(trials), search.population, search.generations, length)
    variation = (max(len(cases.inputs), REGISTERS), round(search.mutation_rate * MUTATION_STEPS))
    plan = np.void((key, *shape, *variation, search.tournament_size, search.elitism), dtype=_PLAN)
    programs, parents = (driver.empty((len(trials), search.population, length), INSTRUCTION) for _ in "ab")
    fitness, wheel = driver.empty((count,), np.uint32), driver.empty((count,), np.uint64)
    records, champions = driver.empty(slots, RECORD), driver.empty((*slots, length), INSTRUCTION)
    for generation in range(search.generations):
        programs, parents = parents, programs
        driver.run("breed", count, plan, generation, parents, fitness, wheel, records, programs)
        driver.run("evaluate", count * WARP, task, inputs, targets, programs, count, fitness)
        driver.run(
            "tally", len(trials) * WARP, plan, generation, programs, fitness, wheel, records, champions
        )
    return Trials(
        driver.download(records, RECORD),
        driver.download(champions, INSTRUCTION),
        driver.download(programs, INSTRUCTION),
    )


def check_memory(backend: Backend, cases: Cases, search: Search, trials: int) -> None:
    programs = trials * (2 * search.population + search.generations)
    needed = programs * (search.instructions * INSTRUCTION.itemsize + RECORD.itemsize) + cases.inputs.nbytes
    require_memory(backend, needed, f"A population of {search.population:,}", "Lower lgp.populations.")


def evaluate(backend: Backend, cases: Cases, programs: np.ndarray, closeness: bool = False) -> np.ndarray:
    """Each program's fitness: its hits, or with `closeness` up to CLOSENESS_STEPS for each case."""
    _check_programs(programs)
    driver, count = Driver(backend, "lgp"), len(programs)
    task, inputs, targets = _prepare(driver, cases, programs.shape[1], closeness)
    fitness = driver.empty((count,), np.uint32)
    driver.run("evaluate", count * WARP, task, inputs, targets, driver.upload(programs), count, fitness)
    return driver.download(fitness, np.uint32)


def outputs(backend: Backend, inputs: np.ndarray, programs: np.ndarray) -> np.ndarray:
    """Register 0 after each program (rows) on each case (columns)."""
    _check_programs(programs)
    driver, count, width = Driver(backend, "lgp"), len(programs), inputs.shape[-1]
    task, padded, _ = _prepare(driver, Cases(inputs, np.zeros(width, np.float32)), programs.shape[1])
    results = driver.empty((count, _stride(width)), np.float32)
    driver.run("evaluate_outputs", count * WARP, task, padded, driver.upload(programs), count, results)
    return driver.download(results, np.float32)[:, :width]


def _stride(cases: int) -> int:
    return -(-cases // 16) * 16  # whole vectors of the widest instruction set


def _prepare(driver: Driver, cases: Cases, length: int, closeness: bool = False) -> tuple[np.void, Any, Any]:
    require_array("inputs", cases.inputs, np.float32, (None, None))
    inputs, count = cases.inputs.shape
    require_array("targets", cases.targets, np.float32, (count,))
    limits = {"inputs": (inputs, MAX_INPUTS), "cases": (count, MAX_CASES)}
    for name, (found, most) in (limits | {"instructions": (length, MAX_INSTRUCTIONS)}).items():
        if not 1 <= found <= most:
            raise GenewinnowError(f"Linear GP takes 1 to {most:,} {name}, not {found:,}")
    if not (np.isfinite(cases.targets).all() and 0 <= cases.classes <= MAX_CASES):
        raise GenewinnowError("targets must be finite, and the number of classes in range")
    if cases.classes and not np.isin(cases.targets, np.arange(cases.classes)).all():
        raise GenewinnowError(f"classes must be numbered from 0 to {cases.classes - 1}")

    padded = aligned_empty((inputs + 1, _stride(count)), np.float32)
    padded[:-1, :count], padded[:-1, count:] = cases.inputs, 1
    padded[-1, :count], padded[-1, count:] = cases.targets, np.nan
    scoring = _CLASS_HITS if cases.classes else _CLOSENESS if closeness else _VALUE_HITS
    spread = max(float(cases.targets.max()) - float(cases.targets.min()), cases.tolerance, 1e-30)
    fields = (
        length,
        inputs,
        _stride(count),
        scoring,
        cases.classes,
        cases.tolerance,
        CLOSENESS_STEPS / spread,
    )
    return np.void(fields, dtype=_TASK), driver.upload(padded[:-1]), driver.upload(padded[-1])


def _check_programs(programs: np.ndarray) -> None:
    require_array("programs", programs, INSTRUCTION, (None, None))
    limits = {"operation": 4, "target": REGISTERS, "is_input": 2}
    if programs.size == 0 or any(programs[field].max() >= limit for field, limit in limits.items()):
        raise GenewinnowError(f"programs must not be empty, and their fields must stay below {limits}")


def _small_case(backend: Backend) -> list[np.ndarray]:
    inputs = np.sin(np.arange(120, dtype=np.float32)).reshape(3, 40) * np.float32(50)
    classification = Cases(inputs, np.arange(40, dtype=np.float32) % 3, classes=3)
    search = Search(population=40, generations=3)
    paper = evolve(backend, classification, search, 1, range(1))
    options = replace(search, tournament_size=3, elitism=True, closeness=True)
    tuned = evolve(backend, replace(classification, classes=0), options, 2, range(1))
    found = outputs(backend, inputs, paper.last_population[0])
    return [paper.records, paper.last_population, tuned.records, tuned.champions, found]


DEVICE_CHECK = DeviceCheck("lgp", _small_case)
