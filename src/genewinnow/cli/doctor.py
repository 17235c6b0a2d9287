"""`genewinnow doctor`: what this machine offers the engines."""

import argparse
import importlib
import os
import platform
import time
from collections.abc import Sequence

import numpy as np

from genewinnow import __version__
from genewinnow.backends import Backend, Cpu, DeviceCheck, Gpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.backends.cpu import instruction_sets
from genewinnow.backends.gpu import open_gpu
from genewinnow.config.parameters import Parameters
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.answers import Answers
from genewinnow.search.gp.engine import Engine

ENGINES = (
    "search.gp",
    "search.triplets",
    *(f"papers.{name}" for name in ("lgp", "eddie", "tiles", "fujiyama")),
)
PAPER, PAPER_SHAPE, PAPER_RUNS = Parameters(), (1_013_888, 91), 201
TIMED_GPU_RUNS = 20


def device_checks() -> list[DeviceCheck]:
    return [importlib.import_module(f"genewinnow.{package}.engine").DEVICE_CHECK for package in ENGINES]


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="genewinnow doctor",
        description="Show the instruction set and the GPU, and run each engine's small case on both. "
        "Fails if a GPU is there and does not give the CPU's results.",
    )
    parser.add_argument(
        "--benchmark", action="store_true", help="also time the GP at the paper's size (2 GB)"
    )
    options = parser.parse_args(arguments)
    cpu = Cpu()
    print(f"genewinnow {__version__}, Python {platform.python_version()}, {platform.machine()}")
    print(f"instruction set: {cpu.instruction_set} (this processor runs {', '.join(instruction_sets())})")
    print(f"free memory: {cpu.free_bytes() / 1e9:.1f} GB")
    try:
        gpu = open_gpu()
        print(f"device: {gpu}, {gpu.free_bytes() / 1e9:.1f} GB free")
    except GenewinnowError as error:
        gpu = None
        print(f"device: CPU ({error})")
    failures = 0
    for check in device_checks():
        try:
            if gpu is None:
                check.small_case(cpu)
            else:
                compare_with_cpu(gpu, check)
            outcome = "the GPU gives the CPU's results" if gpu else "runs on the CPU; no GPU to compare with"
        except GenewinnowError as error:
            failures, outcome = failures + 1, f"FAILED: {error}"
        print(f"check of {check.engine}: {outcome}")
    if options.benchmark and not failures:
        _benchmark(gpu)
    return int(failures > 0)


def _benchmark(gpu: Gpu | None) -> None:
    features, patients = PAPER_SHAPE
    print(f"GP runs of {PAPER.programs:,} programs, on simulated noise of {features:,} × {patients}:")
    values = np.random.default_rng(0).standard_normal(PAPER_SHAPE, np.float32)
    expected = _timed_runs(Cpu(len(os.sched_getaffinity(0))), values, 1)
    if gpu:
        if not np.array_equal(_timed_runs(gpu, values, TIMED_GPU_RUNS), expected):
            raise GenewinnowError(f"The {gpu} and the CPU evolve different programs; please report this.")
        print("  the GPU evolves the CPU's programs")


def _timed_runs(backend: Backend, values: np.ndarray, runs: int) -> np.ndarray:
    """Returns the first run's winners."""
    patients, started = np.arange(values.shape[1]), time.perf_counter()
    engine = Engine(backend, values, Answers(patients % 4 == 0, np.ones_like(patients)), PAPER)
    loaded = time.perf_counter()
    first, *_ = engine.runs(range(runs))
    each = (time.perf_counter() - loaded) / runs
    print(
        f"  {backend}: {PAPER.programs / each / 1e6:,.1f} million programs a second; with loading the data, "
        f"the paper's {PAPER_RUNS} runs would take {loaded - started + PAPER_RUNS * each:,.0f} s",
        flush=True,
    )
    return first.programs
