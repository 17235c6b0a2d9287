"""What a run will cost: each stage's units of work, at rates that a short probe scales to this machine."""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genewinnow.association.plan import MULTIPLY_ADDS_PER_CORE_SECOND
from genewinnow.cli.project.inputs import Size
from genewinnow.config.association import Scan
from genewinnow.config.rounds import REPEATS_A_BLOCK, ROUNDS
from genewinnow.config.search import COMBINED, Gp, Plan
from genewinnow.config.settings import Settings
from genewinnow.pipeline.resources import GPU_GAIN
from genewinnow.search.baselines.penalised import MOST_COMPONENTS
from genewinnow.search.gp.engine import memory_needed
from genewinnow.search.sizing import fitted_budget
from genewinnow.search.terms.scans import MOST_MULTIPLY_ADDS
from genewinnow.validation.permutation import FEWEST_TO_CLAIM, MOST_FOLDS

# The seconds that one core takes for one unit, on a machine where the probe takes PROBE_SECONDS.
SECONDS = {
    "start": 9.0,  # Snakemake, the small jobs, the figures and the report
    "assessed": 5e-3,  # a patient, by the metrics and their intervals
    "cell": 5e-7,  # of a chip: read, normalised, flagged and drawn
    "read": 4e-7,  # a value of a matrix: parsed, compared and surveyed
    "prepared": 1.5e-8,  # a value, by a fold
    "training": 1.2,  # of the models and the baselines, however small the data
    "searched": 1.8e-7,  # a value, by those
    "decomposed": 3e-6,  # a pair of patients, by their ridges
    "program": 7e-8,  # bred
    "evaluation": 5e-10,  # of a program on a patient
    "product": 1 / MULTIPLY_ADDS_PER_CORE_SECOND,  # in the scans for pairs and triplets
    "permuted": 0.008,  # a small search, in one fold
    "screened": 5e-10,  # a value, by such a search
    "benefit": 0.02,  # a search for it, in one fold
}
PROBE_SECONDS = 0.014
# Bytes. The jobs share the libraries, and the file of the matrix.
MAIN_BYTES, LIBRARY_BYTES, JOB_BYTES = 150e6, 200e6, 100e6
BYTES_A_VALUE, BYTES_A_PATIENT_PAIR = 12, 32
RESERVED_BYTES = 420e6  # never touched, but `ulimit -v` counts them
COPIES_ON_DISK = 3  # each chip's deviations, the feature matrix, its training part, and the pictures
KEPT_A_WINNER = 0.5  # features that a first pass keeps; the paper's 8,000 winners kept 3,422


class Stage(NamedTuple):
    work: dict[str, float]  # the units of each of SECONDS, in one job
    jobs: int = 1
    is_threaded: bool = False

    def seconds(self, cores: int) -> float:
        one = sum(SECONDS[unit] * count for unit, count in self.work.items())
        return one * (self.jobs / cores if self.is_threaded else max(self.jobs / cores, 1))


@dataclass(frozen=True)
class Estimate:
    seconds: dict[str, float]  # by stage, if the permutations give a clear answer
    most_seconds: float  # in all, if they do not
    job_bytes: float  # of the largest
    memory_bytes: float  # of all that run at once
    disk_bytes: float


def estimate(settings: Settings, size: Size, cores: int, on_gpu: bool = False) -> Estimate:
    slowness = probe_seconds() / PROBE_SECONDS
    clear, close = (
        {name: slowness * own.seconds(cores) for name, own in stages(settings, size, on_gpu, most).items()}
        for most in (False, True)
    )
    values, population = size.inputs * size.samples, 0
    if size.training:
        population = memory_needed(_plan(settings, size).parameters, size.inputs, size.training)
    # Chips stream through, and only a fold holds all of their features.
    held = BYTES_A_VALUE * values * bool(size.folds or not size.chips)
    shared = LIBRARY_BYTES + 4 * values
    own = JOB_BYTES + max(held + BYTES_A_PATIENT_PAIR * size.training**2, population)
    total = MAIN_BYTES + shared + own * min(cores, size.folds + 1)
    disk = COPIES_ON_DISK * 4 * size.features * size.samples
    return Estimate(clear, sum(close.values()), shared + own, total, disk)


def probe_seconds() -> float:
    """The least CPU time of a few tries at a mix of NumPy and plain Python, as a run is."""
    values, seconds = np.random.default_rng(0).random((500, 500), np.float32), []
    for _ in range(15):
        started = time.thread_time()
        np.exp(np.sort(values)).std(axis=0).dot(np.einsum("ij,kj->ik", values, values[:100]))
        sorted(map(str, range(50_000)))
        seconds.append(time.thread_time() - started)
    return min(seconds)


def stages(settings: Settings, size: Size, on_gpu: bool, is_close: bool) -> dict[str, Stage]:
    """`is_close` is whether the permutations take all their rounds."""
    reading = {"cell" if size.chips else "read": float(size.samples * size.features)}
    found = {"preparing the features": Stage(reading, is_threaded=bool(size.chips))}
    if size.training:
        plan = _plan(settings, size)
        found[f"{plan.programs:,} GP programs"] = Stage(_evolving(plan, size.training, on_gpu), 1, True)
        found["models and baselines"] = Stage(_training(settings, size, size.training), 1, True)
        patients = size.training * (1 - 1 / size.folds if size.folds > 1 else 1)
        if folds := max(size.folds, 1) * len(settings.sampling.searched_repeats):
            evolving = _evolving(_plan(settings, size, settings.fold_method.gp), patients, on_gpu)
            found[f"{folds} folds"] = Stage(evolving | _training(settings, size, patients), folds)
        if settings.permutes:
            found |= _permuting(settings, size, patients, is_close)
    if size.training or settings.la.scans or not size.chips:
        triplets = sum(most_triplets(settings, size).values())
        products = triplets * (size.training or size.samples) / (GPU_GAIN if on_gpu else 1)
        found[f"LA, at most {triplets:,} triplets"] = Stage({"product": products}, 1, True)
    return found | {"small jobs": Stage({"start": 1, "assessed": size.training})}


def _evolving(plan: Plan, patients: float, on_gpu: bool) -> dict[str, float]:
    programs = plan.programs / (GPU_GAIN if on_gpu else 1)
    return {"program": programs, "evaluation": programs * patients}


def _training(settings: Settings, size: Size, patients: float) -> dict[str, float]:
    return {
        "training": 1,
        "prepared": size.inputs * size.samples,
        "searched": size.inputs * patients,
        "product": min(size.inputs**2 * patients / 2, MOST_MULTIPLY_ADDS) * settings.models.interactions,
        "decomposed": patients * min(patients, size.inputs, MOST_COMPONENTS),
        "benefit": settings.models.benefit,
    }


def _permuting(settings: Settings, size: Size, patients: float, is_close: bool) -> dict[str, Stage]:
    """A job is one repeat of the cross-validation, for one block of permutations."""
    blocks = [block for sizes in ROUNDS for block in sizes]
    count = settings.evaluate.permutations or (sum(blocks) if is_close else FEWEST_TO_CLAIM)
    used = len(blocks) if is_close and not settings.evaluate.permutations else math.ceil(count / blocks[0])
    used, folds = min(used, len(blocks)), min(max(size.folds, 1), MOST_FOLDS)
    trials = folds * count / used
    searches, benefits = trials * (1 + (COMBINED in settings.model_names)), trials * settings.models.benefit
    work = {
        "prepared": folds * size.inputs * size.samples,
        "permuted": searches,
        "screened": (searches + benefits) * size.inputs * patients,
        "benefit": benefits,
    }
    return {f"{count} permutations": Stage(work, REPEATS_A_BLOCK * used)}


def _plan(settings: Settings, size: Size, gp: Gp | None = None) -> Plan:
    gp = gp or settings.method.gp
    return Plan.of(gp, fitted_budget(gp, size.inputs, size.training), settings.models, settings.seed)


def most_triplets(settings: Settings, size: Size) -> dict[str, int]:
    """Of each scan."""
    plan, scans = _plan(settings, size), settings.la.by_name(settings.has_outcome)
    return {
        name: _most_triplets(scan, plan, settings.la.winnowed_limit, size) for name, scan in scans.items()
    }


def _most_triplets(scan: Scan, plan: Plan, winnowed_limit: int, size: Size) -> int:
    features = min(size.inputs, scan.most_variable or size.inputs, scan.most_complete or size.inputs)
    kept = [
        min(step.top or features, round(KEPT_A_WINNER * step.runs * plan.parameters.tiles))
        for step in plan.passes[:1]
    ]
    sets = {"all": features, "winnowed": min(features, winnowed_limit, *kept), "model": min(features, 8)}
    x, y, z = (
        len(members) if isinstance(members, list) else sets.get(members, 1) for members in scan.members
    )
    if scan.pairs:
        return len(scan.pairs) * z
    distinct_roles = len(set(map(str, scan.members)))
    return x * y * z // math.factorial(4 - distinct_roles)  # the order of equal roles does not count
