"""A whole study in one process: the steps that the workflow scatters into jobs."""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from genewinnow.config.settings import Settings, read_settings
from genewinnow.data.cohort import Cohort
from genewinnow.data.subgroups import levels_of
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.memory import plain_memory_errors
from genewinnow.model.gene_names import with_genes
from genewinnow.prepare.preparer import Work
from genewinnow.prior.table import prior_section
from genewinnow.quality.survey import survey
from genewinnow.search.passes import summarise_passes
from genewinnow.training.setup import Setup
from genewinnow.training.train import Trained, train
from genewinnow.validation.baselines import baseline_scores
from genewinnow.validation.external import validate
from genewinnow.validation.folds.balance import balance_table
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of
from genewinnow.validation.judge import judge
from genewinnow.validation.permutation import first_round, next_round, permute
from genewinnow.validation.readiness import Ready, get_ready
from genewinnow.validation.result import Result
from genewinnow.validation.run import run_fold
from genewinnow.validation.scores import Scores
from genewinnow.validation.variants import variant_scores

log = logging.getLogger(__name__)

WORKFLOW_KEYS = ("cohorts", "outdir", "la", "lgp", "eddie", "tiles", "fujiyama")

Scatter = Callable[[list[Any]], Iterable[Any]]  # starts delayed calls; their results wait until they are read


@plain_memory_errors()
def discover(cohort: Cohort, *, n_jobs: int = 1, progress: bool = True, **config: Any) -> Result:
    """Search for a signature, and judge it. The same data and seed give the workflow's models and verdict.

    Parameters
    ----------
    cohort : Cohort
        From `Cohort.from_frames` or `Cohort.from_files`.
    n_jobs : int, default=1
        Processes that share the folds; -1 for one on each core. It changes no result.
    progress : bool, default=True
        Whether to show a progress bar.
    **config
        The config's keys, such as `seed`, `cv`, `gp`, `models` and `evaluate`. The `cohort` of an entry in
        `evaluate["external"]` may be a `Cohort`, and `prior["table"]` a DataFrame or Series by gene.

    Returns
    -------
    result : Result
    """
    prior, z_scores = prior_section(config.get("prior"))
    settings, outsiders = _settings(cohort, config | {"prior": prior})
    result, design = Result(), settings.sampling
    result.settings, result.cohort = settings, cohort
    levels_of(cohort, settings.evaluate.subgroups)  # a wrong name stops it before the search
    result.split, result.folds = split, folds = final_split(cohort, design), draw_folds(cohort, design)
    numbers = range(1, folds["fold"].nunique() + 1)
    searched = [
        fold_of(split, folds, repeat, number) for repeat in design.searched_repeats for number in numbers
    ]

    with _running(n_jobs, progress) as (scatter, done, scratch):
        work = Work(scratch, 1 if n_jobs != 1 else min(settings.max_threads, os.cpu_count() or 1))
        setup = Setup(cohort, settings.method, None, work, settings.device)
        ready = _prepare(result, get_ready(setup, split, settings, outsiders, z_scores))
        setup, data, external = ready.setup, ready.data, ready.external

        resampled = replace(setup, work=replace(work, for_new_samples=False))
        in_folds = replace(resampled, method=settings.fold_method.with_given(setup.method.given))
        randoms = settings.evaluate.random_signatures
        tested = scatter([delayed(run_fold)(in_folds, fold, randoms) for fold in searched])

        trained = train(setup, data.fold, data=data)
        baselines, result.baselines = baseline_scores(data, settings.models.fixed_inputs)
        result.models = with_genes(trained.models, data.features.features, ready.annotation, ready.table)
        result.usage, result.kept, result.funnel = summarise_passes(
            trained.usage, data.searched.features, result.annotation
        )
        done()

        trials = permutations(resampled, trained, folds, settings, scatter) if settings.permutes else []
        final = Scores.by(data, result.ordered_models).joined(baselines)
        judge(result, data, final, variant_scores(trained), list(tested), trials)

        result.external = {}
        for name, compared in external.items():
            with errors_about(f"In evaluate.external.{name}"):
                result.external[name] = validate(name, compared, trained, settings, work)
            result.external[name].patients = compared.patients
        done()
    return result


def permutations(
    setup: Setup,
    final: Trained,
    folds: pd.DataFrame,
    settings: Settings,
    scatter: Scatter,
) -> list[pd.DataFrame]:
    """Round after round, until the answers are clear. `scatter` runs delayed calls."""
    wanted, shared = (
        settings.evaluate.permutations,
        (final.data.fold.patients, folds, settings.sampling, settings.evaluate.budget),
    )
    rounds = [first_round(final.data, final.models["committee"].details["terms"], wanted)]
    trials: list[pd.DataFrame] = []
    while rounds[-1].blocks:
        trials += scatter(
            [delayed(permute)(setup, *shared, rounds[-1], repeat) for repeat in rounds[-1].repeats]
        )
        rounds.append(next_round(rounds, pd.concat(trials), wanted))
    return trials


def _settings(cohort: Cohort, config: Mapping[str, Any]) -> tuple[Settings, dict[str, Cohort]]:
    """With the external cohorts that were given as objects."""
    if not isinstance(cohort, Cohort):
        raise GenewinnowError(
            "`cohort` must be a Cohort. Make one with Cohort.from_frames or Cohort.from_files."
        )
    for name in config.keys() & WORKFLOW_KEYS:
        raise GenewinnowError(
            f"`{name}` is a key of the workflow alone. Leave it out, or use `genewinnow run`."
        )
    evaluate = dict(config.get("evaluate") or {})
    if not isinstance(named := evaluate.pop("external", None) or {}, Mapping):
        raise GenewinnowError('evaluate["external"] must be a dict of cohorts, by name.')
    external = {
        name: dict(own) if isinstance(own, Mapping) else {"cohort": own} for name, own in named.items()
    }
    outsiders = {
        name: own["cohort"] for name, own in external.items() if isinstance(own.get("cohort"), Cohort)
    }
    for name, theirs in outsiders.items():
        external[name]["cohort"] = theirs.source
    settings = read_settings(
        {**config, "cohort": cohort.source, "evaluate": evaluate | {"external": external}}
    )
    if not all(
        source.has_outcome
        for source in (settings.cohort, *(own.cohort for own in settings.evaluate.external.values()))
    ):
        raise GenewinnowError(
            "Each cohort needs an outcome. Give it `time` and `event`, or `label` for two classes."
        )
    return settings, outsiders


def _prepare(result: Result, ready: Ready) -> Ready:
    """The final models' features, with all that is known and checked of them before the search."""
    cohort, settings = result.cohort, result.settings
    result.annotation, result.candidates, result.given = ready.annotation, ready.candidates, ready.given
    result.gene_sets, result.prior, data = ready.gene_sets, ready.prior, ready.data
    assert data.preparer
    result.preparation = {"kind": data.preparer.kind, "notes": list(getattr(data.preparer, "notes", ()))}
    result.samples, result.quality = survey(cohort, data.features, result.annotation)
    if not settings.is_cv:
        result.balance = balance_table(result.split, cohort.covariates(settings.split.balance))
    return ready


@contextmanager
def _running(n_jobs: int, shown: bool) -> Iterator[tuple[Scatter, Callable[[], Any], Path]]:
    """Yields a function that runs delayed calls, one that counts a step, and a folder for scratch files."""
    # The searches' matrices are small, and more threads of the BLAS would only wait for each other.
    with (
        tqdm(desc="genewinnow", total=2, unit="step", disable=not shown) as bar,
        threadpool_limits(1),
        TemporaryDirectory() as scratch,
        ExitStack() as unread,
    ):

        def scatter(calls: list[Any]) -> Iterator[Any]:
            bar.total += len(calls)  # how many permutations it takes shows only as they run
            unread.callback((results := Parallel(n_jobs, return_as="generator")(calls)).close)
            return ((found, bar.update())[0] for found in results)

        try:
            yield scatter, bar.update, Path(scratch)
        finally:
            with warnings.catch_warnings(action="ignore"):  # that an error has left calls unfinished
                unread.close()
