"""The two halves of a winnowing pass: many GP runs, and the count of the features that their winners use."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.parameters import Parameters
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.model.formula import inputs_of
from genewinnow.model.parsing import parse
from genewinnow.progress import progress
from genewinnow.search.gp.engine import Engine
from genewinnow.search.gp.programs import program_texts
from genewinnow.search.objective import Objective
from genewinnow.search.screen import associations, largest
from genewinnow.search.stages import Stage

log = logging.getLogger(__name__)

LOW_COVERAGE = 0.95
PROGRAMS_AN_INPUT = 4


class NothingKeptError(GenewinnowError):
    """The search gave no model. Of all failures, only this one is a result: on noise it is to be expected."""


def evolve(
    training: FeatureMatrix,
    objective: Objective,
    parameters: Parameters,
    backend: Backend,
    seed: int,
    pass_number: int,
    runs: Sequence[int],
) -> pd.DataFrame:
    """The tile winners of the numbered runs: run, generation, tile, fitness, formula."""
    engine = Engine(backend, training.values, objective.answers, parameters)
    _log_coverage(parameters, engine.inputs, warn=runs[0] == 1)
    names, tables, started = training.features.tolist(), [], time.perf_counter()
    keys = [stream_key(seed, pass_number, run) for run in runs]
    for run, winners in zip(progress(runs, "GP", "runs"), engine.runs(keys), strict=True):
        generation, tile = np.indices(winners.fitness.shape).reshape(2, -1)
        formulas = program_texts(np.concatenate(winners.programs), names)
        place = {"run": run, "generation": generation, "tile": tile + 1}
        tables.append(pd.DataFrame({**place, "fitness": winners.fitness.ravel(), "formula": formulas}))
    rate = len(runs) * parameters.programs / (time.perf_counter() - started)
    log.info(
        "Bred and evaluated %.1f million programs a second on %d patients", rate / 1e6, len(training.samples)
    )
    return pd.concat(tables, ignore_index=True)


def likeliest_inputs(
    training: FeatureMatrix, spreads: np.ndarray, residuals: np.ndarray, parameters: Parameters
) -> FeatureMatrix:
    """Those that follow the residuals best: few enough that a small population tries each several times."""
    following = associations(training.values, spreads, residuals) + 1e-9 * (spreads > 0)
    rows = np.sort(largest(following, max(1, parameters.cells // PROGRAMS_AN_INPUT)))
    return FeatureMatrix(training.values[rows], training.features[rows], training.samples)


def last_generation(winners: pd.DataFrame) -> pd.DataFrame:
    """The winners that the paper records."""
    return winners[winners["generation"] == winners["generation"].max()]


def count_uses(winners: pd.DataFrame, stage: Stage) -> pd.DataFrame:
    """feature, uses, kept; the most used first. Fitter winners, then names, break ties."""
    winners, least = last_generation(winners), stage.rule.min_uses or 1
    users = defaultdict(list)  # the fitness of each winner that uses a feature
    for text, fitness in zip(winners["formula"].tolist(), winners["fitness"].tolist(), strict=True):
        for name in inputs_of(parse(text)):
            users[name].append(fitness)
    names = sorted(users, key=lambda name: (-len(users[name]), -math.fsum(users[name]), name))
    uses = np.array([len(users[name]) for name in names], int)
    kept = (uses >= least) & (np.arange(len(uses)) < (stage.rule.top or len(uses)))
    if not kept.any():
        raise NothingKeptError(
            f"Pass {stage.number} keeps no feature: its {len(winners):,} winners use {len(uses):,} "
            f"features, none more than {max(uses, default=0)} times. Lower min_uses in gp.passes "
            f"(now {least}), raise runs, or keep the `top` features instead."
        )
    log.info("Pass %d: the winners use %d features, and %d are kept", stage.number, len(uses), kept.sum())
    return pd.DataFrame({"feature": names, "uses": uses, "kept": kept.astype(int)})


def kept_features(usage: pd.DataFrame) -> list[str]:
    return usage.loc[usage["kept"] == 1, "feature"].tolist()


def summarise_passes(
    counts: Sequence[pd.DataFrame], features: pd.Index, annotation: pd.DataFrame
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame, pd.DataFrame]:
    """Each pass's usage with the annotation, by its number; the features kept at last; and the funnel."""
    usage = {
        str(number): table.merge(annotation, "left", "feature")
        for number, table in enumerate(counts, start=1)
    }
    kept = pd.DataFrame({"feature": kept_features(counts[-1]) if counts else features})
    return usage, kept, funnel_table(len(features), counts)


def funnel_table(features: int, passes: Sequence[pd.DataFrame]) -> pd.DataFrame:
    funnel = {"all features": features}
    for number, usage in enumerate(passes, start=1):
        funnel |= {f"used in pass {number}": len(usage), f"kept by pass {number}": usage["kept"].sum()}
    return pd.DataFrame(funnel.items(), columns=["stage", "features"])


def _log_coverage(parameters: Parameters, inputs: int, warn: bool) -> None:
    share = parameters.coverage(inputs)
    message = f"A run's first generation is expected to hold {share:.2%} of the {inputs:,} inputs."
    if warn and share < LOW_COVERAGE:
        log.warning("%s Enlarge gp.grid, or good features may never be tried.", message)
    else:
        log.info("%s", message)
