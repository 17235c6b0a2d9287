"""Who is trained on and who is tested. Each kind of evidence is one source of folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genewinnow.backends.random import stream_key
from genewinnow.config.evaluate import CrossValidation
from genewinnow.data.outcome import Outcome
from genewinnow.errors import GenewinnowError
from genewinnow.wording import counted

FEWEST_TO_TRAIN = 2  # events, or patients of each class
STREAM = 1 << 21  # beyond those of the GP's passes and of the trials, under the same seed


@dataclass(frozen=True)
class Fold:
    """`patients` has the columns of split.tsv. Whoever is not in the set `train` is tested."""

    patients: pd.DataFrame
    seed: int

    @property
    def training(self) -> pd.DataFrame:
        return self.patients[self.patients["set"] == "train"]


def train_on_everyone(patients: pd.DataFrame, with_data: pd.Series) -> pd.DataFrame:
    """The columns of split.tsv, for the final models of `design: cv`."""
    followed = patients[["time", "event"]].notna().all(axis=1)
    known = followed if followed.any() else patients["label"].notna()
    usable = known & patients["sample"].isin(with_data)
    split = patients.copy()
    split.insert(1, "set", np.where(usable, "train", "excluded"))
    split.loc[~known & split["label"].notna(), ["label", "reason"]] = np.nan, "outcome unknown"
    return split


def draw_folds(
    split: pd.DataFrame, rules: CrossValidation, own: pd.Series | None, objective: str, seed: int
) -> pd.DataFrame:
    """sample, repeat, fold, cohort. `own` holds the user's folds, by sample."""
    patients = Fold(split, seed).training
    outcome, studies = Outcome.of(patients), patients.get("cohort", "cohort")
    if own is not None or rules.by == "cohort":
        drawn = [_given_folds(patients, rules, own)] * rules.repeats
    else:
        _require(
            outcome, max(rules.folds, FEWEST_TO_TRAIN + 1), f"{rules.folds} folds need", "or lower cv.folds"
        )
        randoms = (np.random.default_rng([seed, STREAM, repeat]) for repeat in range(rules.repeats))
        drawn = [outcome.deal(rules.folds, random) + 1 for random in randoms]
    for folds in drawn:
        for fold in np.unique(folds):
            rest = outcome[folds != fold]
            learnt = rest if objective == "survival" else rest[~np.isnan(rest.label)].as_classes()
            _require(
                learnt, FEWEST_TO_TRAIN, f"training without fold {fold} needs", "and the limits in `outcome`"
            )
    return pd.concat(
        pd.DataFrame({"sample": patients["sample"], "repeat": repeat, "fold": folds, "cohort": studies})
        for repeat, folds in enumerate(drawn, start=1)
    )


def cv_fold(split: pd.DataFrame, folds: pd.DataFrame, repeat: int, number: int, seed: int) -> Fold:
    """`number` counts from 1, in the order of `fold_names`."""
    tested = folds["sample"][(folds["repeat"] == repeat) & (folds["fold"] == fold_names(folds)[number - 1])]
    patients = split.assign(set=split["set"].mask(split["sample"].isin(tested), "test"))
    return Fold(patients, stream_key(seed, STREAM, repeat, number) >> 32)


def fold_names(folds: pd.DataFrame) -> list[str]:
    return sorted(folds["fold"].unique(), key=lambda name: (len(str(name)), name))  # 2 before 10


def _given_folds(patients: pd.DataFrame, rules: CrossValidation, own: pd.Series | None) -> np.ndarray:
    if own is None:
        folds, remedy = (
            Outcome.of(patients).study + 1,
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
