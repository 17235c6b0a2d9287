"""The folds of `design: cv`: drawn at random, named by a column, or one for each study."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.backends.random import stream_key
from genewinnow.config.evaluate import CrossValidation
from genewinnow.errors import GenewinnowError
from genewinnow.stats.outcome import Outcome, strata_of, with_known_outcome
from genewinnow.stats.risk_sets import RiskSets
from genewinnow.training.prepared import Fold
from genewinnow.wording import counted

FEWEST_TO_TRAIN = 2  # events, or patients of each class
STREAM = 1 << 21  # beyond those of the GP's passes and of the split's repeats, under the same seed


def train_on_everyone(patients: pd.DataFrame, with_data: pd.Series) -> pd.DataFrame:
    """The columns of split.tsv, for the final models of `design: cv`."""
    known = patients["sample"].isin(with_known_outcome(patients)["sample"])
    usable = known & patients["sample"].isin(with_data)
    split = patients.copy()
    split.insert(1, "set", np.where(usable, "train", "excluded"))
    split.loc[~known & split["label"].notna(), ["label", "reason"]] = np.nan, "outcome unknown"
    return split


def cv_folds(
    split: pd.DataFrame, rules: CrossValidation, own: pd.Series | None, objective: str, seed: int
) -> pd.DataFrame:
    """The rows of folds.tsv. `own` holds the user's folds, by sample."""
    patients = Fold(split, seed).training
    outcome, studies = Outcome.of(patients), patients.get("cohort", "cohort")
    if own is not None or rules.by == "cohort":
        drawn = [_given_folds(patients, rules, own)] * rules.repeats
    else:
        _require(
            outcome, max(rules.folds, FEWEST_TO_TRAIN + 1), f"{rules.folds} folds need", "or lower cv.folds"
        )
        randoms = (np.random.default_rng([seed, STREAM, repeat]) for repeat in range(rules.repeats))
        drawn = [outcome.assign_folds(rules.folds, random) + 1 for random in randoms]
    for folds in drawn:
        for fold in np.unique(folds):
            rest = outcome[folds != fold]
            learnt = rest if objective == "survival" else rest[~np.isnan(rest.label)].as_classes()
            _require(
                learnt, FEWEST_TO_TRAIN, f"training without fold {fold} needs", "and the limits in `outcome`"
            )
        _require_pairs(outcome, folds, own is None and rules.by != "cohort")
    tables = []
    for repeat, folds in enumerate(drawn, start=1):
        numbers = enumerate(in_order(folds), start=1)
        seeds = {name: stream_key(seed, STREAM, repeat, number) >> 32 for number, name in numbers}
        table = pd.DataFrame(
            {"sample": patients["sample"], "repeat": repeat, "fold": folds, "cohort": studies}
        )
        tables.append(table.assign(seed=table["fold"].map(seeds)))
    return pd.concat(tables)


def in_order(folds: Iterable[Any]) -> list[Any]:
    """The distinct names of folds, 2 before 10."""
    return sorted(set(folds), key=lambda name: (len(str(name)), name))


def _given_folds(patients: pd.DataFrame, rules: CrossValidation, own: pd.Series | None) -> np.ndarray:
    if own is None:
        folds, remedy = (
            strata_of(patients.filter(["cohort"])) + 1,
            "`cv.by: cohort` needs two or more studies under `cohorts`",
        )
    else:
        folds, remedy = (
            own.reindex(patients["sample"]).to_numpy(),
            "cohort.columns.fold must name two or more",
        )
    if lacking := patients["sample"][pd.isna(folds)].tolist():
        raise GenewinnowError(
            f"cohort.columns.fold is blank for {counted(len(lacking), 'patient')}, such as {lacking[0]}. "
            f"Give each patient a fold, or leave them out with cohort.exclude."
        )
    if len(np.unique(folds)) < 2:
        raise GenewinnowError(f"All patients are in one fold. {remedy}.")
    return folds


def _require_pairs(outcome: Outcome, folds: np.ndarray, are_drawn: bool) -> None:
    """A fold is judged by its pairs: an event, and a patient of the same stratum who outlasted it."""
    names, fold = np.unique(folds, return_inverse=True)
    time = np.zeros(len(outcome)) if outcome.time is None else outcome.time
    sets = RiskSets(time, outcome.event, outcome.entry, fold * len(outcome) + outcome.stratum)
    is_paired = (sets.sums(np.ones(len(outcome))) > sets.events)[sets.of_event]
    if 2 * (judged := len(np.unique(fold[outcome.event][is_paired]))) < len(names):
        strata = len(outcome.strata())
        within = f" within one of the {strata} studies or batches" * (strata > 1)
        remedy = "Lower cv.folds" if are_drawn else "Give larger folds, or let them be drawn at random"
        raise GenewinnowError(
            f"The folds are too small to be judged: only {judged} of the {len(names)} hold two patients "
            f"whose outcomes can be ordered{within}. {remedy}."
        )


def _require(outcome: Outcome, least: int, what: str, remedy: str) -> None:
    events, others = int(outcome.event.sum()), int((~outcome.event).sum())
    if events < least or (outcome.time is None and others < least):
        found, unit = (
            (f"{events} poor and {others} good", "of each")
            if outcome.time is None
            else (f"{counted(events, 'event')} among {len(outcome)} patients", "events")
        )
        raise GenewinnowError(
            f"Too few outcomes to cross-validate: {found}, and {what} {least} {unit}. Check cohort.columns, "
            f"{remedy}."
        )
