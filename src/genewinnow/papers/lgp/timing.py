"""Times the same trials on each back end, as the paper compares its CPU and GPU."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.backends import Backend, Cpu, choose_backend
from genewinnow.backends.cpu import instruction_sets
from genewinnow.config.lgp import Lgp
from genewinnow.errors import GenewinnowError
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.lgp.engine import DEVICE_CHECK, Cases, Search, evolve
from genewinnow.papers.lgp.pictures import backends_figure
from genewinnow.papers.lgp.problems import Problem, load_problem
from genewinnow.papers.lgp.trials import search_from, trial_key
from genewinnow.progress import progress


def compare_backends(
    name: str,
    file: Path | None,
    settings: Lgp,
    seed: int,
    device: str,
    threads: int,
    folder: Path,
) -> None:
    problem = load_problem(name, file, settings, seed)
    chosen = choose_backend(device, threads, DEVICE_CHECK)
    ratios = time_ratios(backends_to_compare(chosen, threads), problem, settings, seed)
    write_tsv(ratios, folder / "backends.tsv")
    figure = backends_figure(ratios, f"Linear GP, {name}")
    save_figure(figure, folder / "backends.png", folder / "backends.svg", simulated=problem.simulated)


def backends_to_compare(chosen: Backend, threads: int) -> list[Backend]:
    """Each CPU build on one thread, the portable one first; then all threads; then a GPU if one is chosen."""
    return list(dict.fromkeys([*(Cpu(1, name) for name in instruction_sets()), Cpu(threads), chosen]))


def time_ratios(backends: Sequence[Backend], problem: Problem, settings: Lgp, seed: int) -> pd.DataFrame:
    """`ratio` is the first back end's mean time over this one's; its error comes from the paired trials."""
    tables = []
    for population in settings.populations:
        search = search_from(settings, population, problem)
        _seconds(backends, problem.train, replace(search, generations=1), seed, 0)  # loads the libraries
        trials = progress(range(settings.trials), f"Timing {problem.name} at {population:,}", "trials")
        seconds = pd.DataFrame(_seconds(backends, problem.train, search, seed, trial) for trial in trials)
        ratio = seconds[0].mean() / seconds.mean()
        error = (seconds * ratio).sub(seconds[0], axis=0).sem() / seconds.mean()  # the delta method
        label = {"problem": problem.name, "population": population, "backend": list(map(str, backends))}
        times = {"seconds": seconds.mean(), "seconds_se": seconds.sem()}
        tables.append(pd.DataFrame(label | times | {"ratio": ratio, "ratio_se": error}))
    return pd.concat(tables).assign(simulated=int(problem.simulated))


def _seconds(backends: Sequence[Backend], cases: Cases, search: Search, seed: int, trial: int) -> list[float]:
    seconds, records = [], []
    for backend in backends:
        started = time.perf_counter()
        records.append(
            evolve(backend, cases, search, trial_key(seed, search), range(trial, trial + 1)).records
        )
        seconds.append(time.perf_counter() - started)
        if not np.array_equal(records[0], records[-1]):
            raise GenewinnowError(
                f"The {backend} and the {backends[0]} evolved different programs; "
                "please report this with the output of `genewinnow doctor`"
            )
    return seconds
