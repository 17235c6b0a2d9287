"""The tree GP engine under the survival objective, against Operon, gplearn and its own other builds.

Arguments name the tables to print, such as `patients`. With none, it prints all.
"""

import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.backends.cpu import instruction_sets
from genewinnow.config.parameters import Parameters
from genewinnow.paths import ROOT
from genewinnow.progress import peak_mb
from genewinnow.search.gp.engine import Engine
from genewinnow.search.objective import Objective
from genewinnow.stats.outcome import Outcome
from harness import THREADS, best_seconds, print_table

PROBES, PATIENTS, PEER_INPUTS, GENES = 1_013_888, 91, 50_000, 5000
PAPER = Parameters()
TURNS = 5  # rivals take turns, as the machine's load drifts; each one's best is shown
# For each number of patients, the programs that Operon is timed on.
COHORTS = {91: 500_000, 97: 500_000, 200: 500_000, 1000: 300_000, 10_000: 100_000}


def noise(inputs: int, patients: int = PATIENTS) -> np.ndarray:
    """Simulated deviations, about as spread as real ones."""
    values = np.random.default_rng(0).standard_normal((inputs, patients), np.float32)
    values *= 0.3
    return values


def objective(patients: int) -> Objective:
    """Simulated times, of which a third end in an event."""
    times = np.random.default_rng(1).exponential(size=patients)
    return Objective(Outcome.survival(times, np.arange(patients) % 3 == 0))


def our_rate(
    cpu: Cpu, values: np.ndarray, parameters: Parameters, repeats: int, together: int = 1
) -> tuple[float, float]:
    """Programs and GP operations a second. A clone counts as a program, but adds no operations."""
    patients, runs = values.shape[1], []
    engine = Engine(cpu, values, objective(patients).answers, parameters)
    seconds = best_seconds(lambda: runs.extend(engine.runs(range(1, 1 + together))), repeats) / together
    return parameters.programs / seconds, runs[0].nodes_evaluated * patients / seconds


def operon_rate(values: np.ndarray, population: int, programs: int) -> float:
    """A long fit of the residuals less a short one, so that set-up does not count against Operon."""
    from pyoperon.sklearn import SymbolicRegressor

    def fit(generations: int) -> tuple[int, float]:
        model = SymbolicRegressor(
            population_size=population,
            generations=generations,
            max_evaluations=10**9,
            max_length=15,
            initialization_max_length=15,
            tournament_size=4,
            optimizer_iterations=0,
            n_threads=THREADS,
            random_state=1,
        )
        started = time.perf_counter()
        model.fit(np.asfortranarray(values.T), objective(values.shape[1]).residuals.astype(np.float32))
        return model.stats_["evaluation_count"], time.perf_counter() - started

    (few, short), (many, long) = min(fit(1), fit(1)), fit(1 + programs // population)
    return (many - few) / (long - short)


def gplearn_rate(values: np.ndarray) -> float:
    from gplearn.genetic import SymbolicClassifier

    model = SymbolicClassifier(
        population_size=5000, generations=4, tournament_size=4, init_depth=(1, 3), n_jobs=1, random_state=1
    )
    model.fit(values.T, objective(PATIENTS).answers.poor)
    # One process, doubled: its own parallel mode spends more on copying the population than it gains.
    return THREADS * model.population_size * model.generations / sum(model.run_details_["generation_time"])


def scalar_build() -> Cpu:
    folder = ROOT / "build" / "scalar"
    configure = ["-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", "-DGENEWINNOW_VARIANTS=scalar"]
    for arguments in (configure, ["--build", folder, "--target", "gp-scalar"]):
        subprocess.run([ROOT / ".venv/bin/cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    return Cpu(THREADS, "scalar", folder / "native")


def compare_with_peers() -> None:
    values = noise(PROBES)
    our_rate(Cpu(THREADS), values, PAPER, 1)
    memory = peak_mb()  # before Operon adds its own
    builds = {name: (Cpu(THREADS, name), PAPER) for name in instruction_sets()}
    builds["scalar"] = scalar_build(), replace(PAPER, grid=(2560, 256))
    ours, one_thread, operon = dict.fromkeys(builds, (0.0, 0.0)), 0.0, 0.0
    for _ in range(TURNS):
        for name, (cpu, parameters) in builds.items():
            ours[name] = max(ours[name], our_rate(cpu, values, parameters, 1))
        one_thread = max(one_thread, our_rate(Cpu(1), values, PAPER, 1)[0])
        for population in (1000, 10_000, 100_000):
            operon = max(operon, operon_rate(values[:PEER_INPUTS], population, 600_000))
    fastest = ours[instruction_sets()[-1]][0]
    rates = {f"genewinnow, {name}": rate for name, rate in ours.items()}
    rates |= {"Operon, at its best population": (operon, 0), "gplearn": (gplearn_rate(values[:1000]), 0)}
    print_table(
        ["engine", "million programs a second", "× Operon", "billion GP operations a second"],
        (
            [name, f"{programs / 1e6:.3g}", f"{programs / operon:.3g}", f"{nodes / 1e9:.3g}" if nodes else ""]
            for name, (programs, nodes) in rates.items()
        ),
    )
    print_table(
        ["seconds a run", "two threads against one", "peak memory"],
        [[f"{PAPER.programs / fastest:.1f}", f"{fastest / one_thread:.2f} ×", f"{memory / 1e3:.2f} GB"]],
    )


def cohort_sizes() -> None:
    rates = {}
    for patients, programs in COHORTS.items():
        values = noise(GENES, patients)
        ours = our_rate(Cpu(THREADS), values, replace(PAPER, grid=(256, 256)), 2 + 1000 // patients)[0]
        rates[patients] = ours, max(operon_rate(values, size, programs) for size in (1000, 10_000))
    at_first = rates[PATIENTS][0] * PATIENTS
    print_table(
        [
            "patients",
            "million programs a second",
            "Operon's",
            "× Operon",
            f"time a patient, against {PATIENTS}",
        ],
        (
            [
                f"{patients:,}",
                f"{ours / 1e6:.3g}",
                f"{operon / 1e6:.3g}",
                f"{ours / operon:.0f}",
                f"{at_first / (ours * patients):.2f}",
            ]
            for patients, (ours, operon) in rates.items()
        ),
    )


def grid_sizes() -> None:
    values, grids = noise(GENES), {PAPER.grid: 1, (256, 256): 4, (64, 64): 4}  # runs in a call
    rates = {grid: [0.0, 0.0] for grid in grids}
    for _, (grid, runs), place in product(range(TURNS), grids.items(), range(2)):
        cpu, repeats = Cpu((THREADS, 1)[place]), 2 if runs == 1 else 10
        rate = our_rate(cpu, values, replace(PAPER, grid=grid), repeats, runs)[0]
        rates[grid][place] = max(rates[grid][place], rate)
    print_table(
        ["grid", "million programs a second", "share of the largest's", "on one thread", "share"],
        (
            [
                f"{width} × {height}",
                f"{two / 1e6:.3g}",
                f"{two / rates[PAPER.grid][0]:.2f}",
                f"{one / 1e6:.3g}",
                f"{one / rates[PAPER.grid][1]:.2f}",
            ]
            for (width, height), (two, one) in rates.items()
        ),
    )


def scaling() -> None:
    def cost(probes: int = 100_000, patients: int = PATIENTS, rows: int = 205) -> tuple[float, int]:
        values, answers = noise(probes, patients), objective(patients).answers
        tracemalloc.start()  # NumPy owns all of the engine's memory but a few MB
        engine = Engine(Cpu(THREADS), values, answers, Parameters(grid=(2560, rows)))
        seconds = best_seconds(partial(engine.run, 1), 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return seconds, peak

    base = np.array(cost())
    larger = {"patients": cost(patients=910), "probes": cost(probes=1_000_000), "population": cost(rows=2050)}
    print_table(
        ["ten times the", "time", "memory"],
        ([name, *(f"{ratio:.1f} ×" for ratio in both / base)] for name, both in larger.items()),
    )


if __name__ == "__main__":
    tables = {
        "peers": compare_with_peers,
        "patients": cohort_sizes,
        "grids": grid_sizes,
        "scaling": scaling,
    }
    if unknown := set(sys.argv[1:]) - set(tables):
        sys.exit(f"There is no table {', '.join(sorted(unknown))}. Choose among {', '.join(tables)}.")
    for name in sys.argv[1:] or tables:
        tables[name]()
