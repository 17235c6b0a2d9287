"""The two designs as sources of folds. Whatever comes after sees only split.tsv and folds.tsv."""

import pandas as pd

from genewinnow.config.evaluate import Design
from genewinnow.data.arms import Arms
from genewinnow.data.cohort import Cohort
from genewinnow.training.prepared import Fold
from genewinnow.validation.folds.cross_validation import cv_folds, in_order, train_on_everyone
from genewinnow.validation.folds.split import Patients, draw_split, mostly_unused, split_folds, too_small


def final_split(cohort: Cohort, design: Design) -> pd.DataFrame:
    """The rows of split.tsv: who trains the final models."""
    everyone = _everyone(cohort, design)
    if arms := Arms.of(cohort):
        arms.require_enough(Fold(everyone, 0).training)
    if design.halves is None:
        return everyone
    return draw_split(
        Patients.of(cohort, design.limits, design.halves), design.halves.train_fraction, design.seed
    )


def draw_folds(cohort: Cohort, design: Design) -> pd.DataFrame:
    """The rows of folds.tsv: each tested sample with its repeat, fold and study, and the fold's seed."""
    everyone = _everyone(cohort, design)
    if design.halves is None:
        return cv_folds(everyone, design.cv, cohort.own_folds, design.objective, design.seed)
    patients, usable = Patients.of(cohort, design.limits, design.halves), Fold(everyone, 0).training["sample"]
    return split_folds(patients, usable, design.halves, design.repeats, design.seed)


def fold_of(split: pd.DataFrame, folds: pd.DataFrame, repeat: int, number: int) -> Fold:
    """`number` counts from 1. Everyone trains who has a part in the study and is not tested."""
    tested = folds[(folds["repeat"] == repeat) & (folds["fold"] == in_order(folds["fold"])[number - 1])]
    has_part = (split["set"] == "train") | split["sample"].isin(folds["sample"])
    sets = split["set"].mask(has_part, "train").mask(split["sample"].isin(tested["sample"]), "test")
    return Fold(split.assign(set=sets), int(tested["seed"].iloc[0]))


def split_warnings(split: pd.DataFrame) -> list[str]:
    """About the halves, if there are any."""
    has_halves = (split["set"] == "verify").any()
    return list(filter(None, [too_small(split), mostly_unused(split)])) if has_halves else []


def _everyone(cohort: Cohort, design: Design) -> pd.DataFrame:
    return train_on_everyone(cohort.patients(design.limits), cohort.samples["sample"])
