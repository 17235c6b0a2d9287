"""Runs a problem's trials at each population size, and scores each trial's best program."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.lgp import Lgp
from genewinnow.papers.lgp.engine import CLOSENESS_STEPS, Cases, Search, evaluate, evolve, outputs
from genewinnow.papers.lgp.problems import Problem
from genewinnow.papers.lgp.scores import measures
from genewinnow.papers.lgp.text import without_dead_code

PROGRAMS_PER_BATCH = 200_000  # trials share a launch up to this size


@dataclass(frozen=True)
class Trial:
    row: dict[str, Any]  # of trials.tsv
    convergence: pd.DataFrame
    program: np.ndarray  # the fittest on the training cases, of any generation


def search_from(settings: Lgp, population: int, problem: Problem) -> Search:
    return Search(
        population,
        settings.generations,
        settings.instructions,
        settings.mutation_rate,
        settings.tournament_size if settings.selection == "tournament" else 0,
        settings.elitism,
        not problem.class_names and settings.fitness == "closeness",
    )


def trial_key(seed: int, search: Search) -> int:
    return stream_key(seed, search.population)


def run_trials(backend: Backend, problem: Problem, search: Search, seed: int, count: int) -> Iterator[Trial]:
    size = max(1, PROGRAMS_PER_BATCH // search.population)
    for batch in (range(count)[first : first + size] for first in range(0, count, size)):
        found = evolve(backend, problem.train, search, trial_key(seed, search), batch)
        for number, records, champions in zip(batch, found.records, found.champions, strict=True):
            label = {"problem": problem.name, "population": search.population, "trial": number + 1}
            yield _trial(backend, problem, search, label, records, champions)


def _trial(
    backend: Backend,
    problem: Problem,
    search: Search,
    label: dict,
    records: np.ndarray,
    champions: np.ndarray,
) -> Trial:
    generation = int(records["best_fitness"].argmax())
    program, hits = champions[generation], evaluate(backend, problem.train, champions)
    mean = records["total_fitness"] / search.population
    curves = {"generation": range(search.generations), "best_hits": hits}
    fitness = int(records["best_fitness"][generation])
    if search.closeness:
        perfect = CLOSENESS_STEPS * len(problem.train.targets)
        curves |= {"best_closeness": records["best_fitness"] / perfect, "mean_closeness": mean / perfect}
    else:
        curves["mean_hits"] = mean
    scores = measures(
        problem, *(_outputs(backend, cases, program) for cases in (problem.train, problem.held_out))
    )
    details = {
        "fitness": fitness,
        "generation": generation,
        "live_instructions": len(without_dead_code(program)),
    }
    return Trial(
        label | scores | details | {"last_generation_hits": hits[-1]}, pd.DataFrame(label | curves), program
    )


def _outputs(backend: Backend, cases: Cases, program: np.ndarray) -> np.ndarray:
    return outputs(backend, cases.inputs, program[None])[0] if len(cases.targets) else cases.targets
