"""What a run will cost. The searches are timed here and now, on noise; other rates are rough constants."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from genewinnow.association.plan import MULTIPLY_ADDS_PER_CORE_SECOND
from genewinnow.backends import Backend, Cpu
from genewinnow.cli.project.inputs import Size
from genewinnow.config.association import Scan
from genewinnow.config.rounds import REPEATS_A_BLOCK, ROUNDS
from genewinnow.config.search import COMBINED, Gp, Plan
from genewinnow.config.settings import Settings
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import INNER_FOLDS
from genewinnow.progress import quiet
from genewinnow.search.gp.engine import Engine, memory_needed
from genewinnow.search.objective import Objective
from genewinnow.search.pairs import MOST_MULTIPLY_ADDS
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET, fitted_budget
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.permutation import FEWEST_TO_CLAIM, MOST_FOLDS

CELLS_PER_CORE_SECOND = 2e6  # of chips: read, normalised, flagged and drawn
VALUES_PER_CORE_SECOND = 4e6  # of a matrix: read; or, of any features, given to the baselines
SMALL_JOBS_SECONDS = 20  # start-up, tables, figures and the report, which mostly wait for each other
JOB_SECONDS, MODELS_SECONDS = 0.5, 1
PYTHON_BYTES = 300e6
COPIES_ON_DISK = 3  # each chip's deviations, the feature matrix, its training part, and the pictures
TRIAL_GRID, TRIAL_VALUES = (256, 256), 5_000_000
KEPT_A_WINNER = 0.5  # features that a first pass keeps; the paper's 8,000 winners kept 3,422


@dataclass(frozen=True)
class Estimate:
    seconds: dict[str, float]  # by stage
    memory_bytes: float  # of the largest job
    disk_bytes: float


def estimate(settings: Settings, size: Size, backend: Backend, cores: int) -> Estimate:
    values = size.samples * size.features
    preparing = values / (CELLS_PER_CORE_SECOND if size.chips else VALUES_PER_CORE_SECOND)
    seconds = {"preparing the features": preparing / cores}
    memory = 0 if size.chips else 3 * 4 * values  # chips stream through; a matrix is held whole
    plan = _plan(settings, size)
    if size.training:
        seconds |= _search_seconds(settings, size, backend, cores, preparing / 3)
        training_matrix = 4 * size.inputs * size.training
        memory = max(memory, memory_needed(plan.parameters, size.inputs, size.training) + training_matrix)
    if size.training or settings.la.scans or not size.chips:
        triplets = sum(most_triplets(settings, size).values())
        products = triplets * (size.training or size.samples)
        seconds[f"LA, at most {triplets:,} triplets"] = products / MULTIPLY_ADDS_PER_CORE_SECOND / cores
    seconds["small jobs"] = SMALL_JOBS_SECONDS
    return Estimate(seconds, memory + PYTHON_BYTES, COPIES_ON_DISK * 4 * values)


def _search_seconds(
    settings: Settings, size: Size, backend: Backend, cores: int, refitting: float
) -> dict[str, float]:
    """`refitting` is the core seconds that a fold takes to prepare its features."""
    plan, (noise, objective) = _plan(settings, size), _noise(size)
    trial = replace(
        plan.parameters, grid=TRIAL_GRID, tile=TRIAL_GRID[0], generations=min(plan.parameters.generations, 10)
    )
    engine, started = Engine(backend, noise.values, objective.answers, trial), time.perf_counter()
    engine.run(0)
    rate = trial.programs / (time.perf_counter() - started)
    with threadpool_limits(1), quiet():
        started = time.perf_counter()
        quick_search(noise, objective, plan.resized(QUICK_BUDGET), Cpu(1), [settings.models.headline])
    quick = (time.perf_counter() - started) * math.sqrt(size.inputs / len(noise.features))
    pairs = min(size.inputs**2 * size.training / 2, MOST_MULTIPLY_ADDS) / MULTIPLY_ADDS_PER_CORE_SECOND
    baselines = size.inputs * size.training / VALUES_PER_CORE_SECOND
    models = MODELS_SECONDS + pairs * plan.models.interactions
    judged = models + baselines + 2 * INNER_FOLDS * quick
    seconds = {f"{plan.programs:,} GP programs": plan.programs / rate, "models and baselines": judged}
    if folds := max(size.folds, 1) * len(settings.sampling.searched_repeats):
        programs = _plan(settings, size, settings.fold_method.gp).programs
        seconds[f"{folds} folds"] = folds * (
            programs / rate + (JOB_SECONDS + refitting + judged) / min(cores, folds)
        )
    if settings.permutes:
        count, folds = settings.evaluate.permutations or FEWEST_TO_CLAIM, min(max(size.folds, 1), MOST_FOLDS)
        repeats = REPEATS_A_BLOCK * math.ceil(count / ROUNDS[0][0])
        searches = REPEATS_A_BLOCK * count * (1 + (COMBINED in settings.model_names))
        work = pairs + folds * (repeats * (JOB_SECONDS + refitting) + searches * quick)
        close = "" if settings.evaluate.permutations else ", and up to five times that if the answer is close"
        seconds[f"{count} permutations{close}"] = work / min(cores, repeats)
    return seconds


def _plan(settings: Settings, size: Size, gp: Gp | None = None) -> Plan:
    gp = gp or settings.method.gp
    return Plan.of(gp, fitted_budget(gp, size.inputs, size.training), settings.models, settings.seed)


def _noise(size: Size) -> tuple[FeatureMatrix, Objective]:
    random, features = np.random.default_rng(0), min(size.inputs, TRIAL_VALUES // size.training)
    values = random.standard_normal((features, size.training), dtype=np.float32)
    outcome = Outcome.survival(random.random(size.training), np.arange(size.training) % 2)
    return FeatureMatrix(
        values, pd.RangeIndex(features).astype(str), pd.RangeIndex(size.training)
    ), Objective(outcome)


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
