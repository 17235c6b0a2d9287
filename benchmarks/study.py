"""The whole default study on simulated cohorts, beside what a user would run instead, on the same two cores.

A peer is five folds of an elastic net on all genes, each tuned by five inner folds over the library's default
path. Peers and `discover` are timed from data in memory, and `genewinnow run` from the files to the report.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv

from harness import THREADS, print_table

PARTS = ("run", "discover", "sksurv", "glmnet")
TITLES = {"sksurv": "scikit-survival, five folds", "glmnet": "cv.glmnet, five folds"}
MODULES = 20
LOOK_EVERY = 0.5  # seconds; reading the processes' memory takes a few ms of the cores that are timed
PYTHON = ".venv/bin/python"  # in a checkout


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of all processes together, in which a shared page counts once
    was_stopped: bool = False

    def row(self, title: str, unit: "Cost") -> tuple[str, ...]:
        more, ratio = "more than " * self.was_stopped, self.seconds / unit.seconds
        return title, f"{more}{self.seconds:.1f}", f"{more}{ratio:.2f}", f"{self.megabytes:,.0f}"


def simulate(folder: Path, patients: int, genes: int) -> Path:
    """A quarter of the genes lie in modules. One module, three lone genes and age make the hazard."""
    random = np.random.default_rng(1)
    modules, values = (random.standard_normal((rows, patients), np.float32) for rows in (MODULES, genes))
    values[: genes // 4] = 0.8 * values[: genes // 4] + 0.6 * modules[np.arange(genes // 4) % MODULES]
    age = random.normal(60, 10, patients).round()
    hazard = np.exp(0.9 * modules[0] + 0.4 * values[-3:].sum(axis=0) + 0.02 * (age - 60))
    event, last_seen = random.exponential(8 / hazard), random.uniform(2, 15, patients)
    values *= random.uniform(0.4, 1.2, (genes, 1))
    values += random.uniform(5, 11, (genes, 1))

    folder.mkdir()
    samples = [f"simulated_{number}" for number in range(patients)]
    outcome = {"time": np.minimum(event, last_seen).round(3) + 0.001, "event": 1 * (event < last_seen)}
    pd.DataFrame({"sample": samples, **outcome, "age": age}).to_csv(folder / "clinical.csv", index=False)
    columns = dict(zip(samples, values.round(3).T, strict=True))
    table = pa.table({"gene": [f"G{number}" for number in range(genes)], **columns})
    csv.write_csv(table, folder / "expression.csv", csv.WriteOptions(quoting_style="none"))
    return folder


def cost_of(
    command: Sequence[str | Path], folder: Path, loads_first: bool = False, limit: float = np.inf
) -> Cost:
    """If it `loads_first`, the clock starts with the first line that it prints."""
    with (folder / "stderr.txt").open("w+") as errors:
        output = subprocess.PIPE if loads_first else errors
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=errors, start_new_session=True)
        try:
            if loads_first:
                process.stdout.readline()
            started, peak, status = time.perf_counter(), 0.0, None
            while status is None and time.perf_counter() - started < limit:
                peak = max(peak, sum(megabytes_under(process)))
                with suppress(psutil.TimeoutExpired):
                    status = process.wait(LOOK_EVERY)
            seconds = time.perf_counter() - started
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if status:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
    return Cost(seconds, peak, was_stopped=status is None)


def megabytes_under(process: psutil.Process) -> Iterator[float]:
    for own in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            yield own.memory_full_info().pss / 1e6


def whole_run(data: Path, checkout: Path | None = None) -> Cost:
    """With the config that the checkout's own `init` writes. Ours prints the estimates of `check` too."""
    genewinnow = checkout.resolve() / PYTHON if checkout else sys.executable, "-m", "genewinnow"
    with TemporaryDirectory(dir=data) as name:

        def said_by(*words: str | Path) -> list[str]:
            return subprocess.check_output([*genewinnow, *words], cwd=name, text=True).splitlines()

        said_by("init", "--matrix", data / "expression.csv", "--clinical", data / "clinical.csv")
        if not checkout:
            estimates = [line for line in said_by("check") if line.startswith(("Memory:", "Time:"))]
            print(f"`check` of {data.name}:", *estimates, end="\n\n")
        return cost_of([*genewinnow, "run", "--cores", str(THREADS)], Path(name))


def in_memory(part: str, data: Path, limit: float = np.inf) -> Cost:
    script = Path(__file__).resolve()
    command = [sys.executable, script.with_name("study_in_memory.py"), part, str(THREADS)]
    if part == "glmnet":
        command = ["Rscript", script.with_suffix(".R"), str(THREADS)]
    return cost_of(command, data, loads_first=True, limit=limit)


def main(options: argparse.Namespace, scratch: Path) -> None:
    def cohort(patients: int, genes: int) -> Path:
        return simulate(scratch / f"{patients}x{genes}", patients, genes)

    parts, patients, genes = options.parts, options.patients, options.genes
    data, header = cohort(patients, genes), ("seconds", "ratio to the first row", "peak MB, all processes")
    title = f"simulated, {patients:,} patients × {genes:,} genes"
    if "run" in parts:
        rivals = [None, *filter(None, [options.against])]
        turns = [[whole_run(data, checkout) for checkout in rivals] for _ in range(options.turns)]
        ours, *theirs = (sorted(costs)[len(costs) // 2] for costs in zip(*turns, strict=True))
        rows = [ours.row("`genewinnow run`", ours)]
        rows += [cost.row(f"the same, of {options.against.name}", ours) for cost in theirs]
        for size in [(10 * patients, genes), (patients, 10 * genes)] * options.large:
            rows.append(whole_run(cohort(*size)).row("the same, on {:,} × {:,}".format(*size), ours))
        print_table((title, *header), rows)
    if set(parts) - {"run"}:
        rows = [(ours := in_memory("discover", data)).row("`discover`, with its verdict", ours)]
        for peer in filter(parts.__contains__, TITLES):
            rows.append(in_memory(peer, data, options.patience * ours.seconds).row(TITLES[peer], ours))
        print_table((title, *header), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="a peer brings `discover`")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="time its `run` too")
    parser.add_argument("--turns", type=int, default=3, help="of the two runs; each one's median is shown")
    parser.add_argument("--large", action="store_true", help="`run` on ten times the patients, and the genes")
    parser.add_argument("--patience", type=float, default=3, help="stop a peer at this multiple of our time")
    parser.add_argument("--patients", type=int, default=200)
    parser.add_argument("--genes", type=int, default=20_000)
    given = parser.parse_args()
    if given.against and not (given.against / PYTHON).exists():
        parser.error(f"{given.against} must be a checkout of genewinnow in which `make setup` has run")
    if "glmnet" in given.parts and not shutil.which("Rscript"):
        parser.error("glmnet needs Rscript. Install R and glmnet, or leave it out of --parts")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    with TemporaryDirectory() as temporary:
        main(given, Path(temporary))
