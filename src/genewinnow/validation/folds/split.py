"""Divides the labelled patients into two halves that are alike in outcome, age and chosen columns."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genewinnow.backends.random import stream_key
from genewinnow.config.evaluate import Limits, Split
from genewinnow.data.clinical.labels import GOOD, POOR
from genewinnow.data.cohort import Cohort
from genewinnow.errors import GenewinnowError
from genewinnow.validation.folds.balance import design_matrix

FEWEST_TO_TRAIN, FEWEST_TO_TRUST = 2, 10  # patients of one class in one half
STARTS = 20
STREAM = (1 << 20) + 1  # beyond the GP passes' own streams under the same seed


@dataclass(frozen=True)
class Patients:
    labels: pd.DataFrame  # sample, label, reason, time, event
    covariates: pd.DataFrame  # by sample

    @classmethod
    def of(cls, cohort: Cohort, limits: Limits, rules: Split) -> "Patients":
        labels = cohort.patients(limits)
        require_enough(labels, rules.train_fraction, by_class="label" in cohort.clinical)
        return cls(labels, cohort.covariates(rules.balance, "split.balance"))


def draw_split(patients: Patients, train_fraction: float, seed: int) -> pd.DataFrame:
    """The columns of split.tsv. The order of the clinical table's rows changes nothing."""
    random = np.random.default_rng(seed)
    labelled = patients.labels.dropna(subset="label")
    covariates = patients.covariates.reindex(labelled["sample"])
    age = covariates["age"].to_numpy() if "age" in covariates else np.zeros(len(labelled))
    if age.dtype == object:  # age groups, named only in split.balance
        age = pd.factorize(age, sort=True)[0]
    blocks, quotas = _age_blocks(labelled["label"].to_numpy(), age, train_fraction, random)
    design = design_matrix(covariates)
    tries = (_evened(blocks, quotas, design, random) for _ in range(STARTS))
    train = min(tries, key=lambda chosen: np.square(design[chosen].sum(axis=0)).sum().round(9))
    split = patients.labels.copy()
    split.insert(1, "set", "excluded")
    split.loc[labelled.index, "set"] = np.where(train, "train", "verify")
    return split


def split_folds(patients: Patients, usable: pd.Series, rules: Split, repeats: int, seed: int) -> pd.DataFrame:
    """The rows of folds.tsv. Repeat 0 is the run's own split; a run with another's seed draws that."""
    tables = []
    for repeat in range(repeats + 1):
        own = stream_key(seed, STREAM, repeat) >> 32 if repeat else seed
        split = draw_split(patients, rules.train_fraction, own)
        tested = split["sample"][(split["set"] != "train") & split["sample"].isin(usable)]
        tables.append(
            pd.DataFrame({"sample": tested, "repeat": repeat, "fold": 1, "cohort": "cohort", "seed": own})
        )
    return pd.concat(tables)


def training_counts(poor: int, good: int, train_fraction: float) -> tuple[int, int]:
    """An odd patient goes to training, so that 41 and 140 give the paper's 91."""
    total, of_poor = (math.floor(count * train_fraction + 0.5 + 1e-9) for count in (poor + good, poor))
    return of_poor, total - of_poor


def require_enough(labels: pd.DataFrame, train_fraction: float, by_class: bool) -> None:
    counts = [int((labels["label"] == label).sum()) for label in (POOR, GOOD)]
    trained = training_counts(counts[0], counts[1], train_fraction)
    if all(FEWEST_TO_TRAIN <= part < whole for part, whole in zip(trained, counts, strict=True)):
        return
    reasons = labels.loc[labels["label"].isna(), "reason"].value_counts().head(5)
    if by_class:
        remedy = "Check cohort.columns.label and cohort.poor_label"
    elif labels[["time", "event"]].dropna().empty:
        remedy = "Nobody has both a time and an event. Check cohort.columns.time and cohort.columns.event"
    else:
        remedy = (
            f"The longest time is {labels['time'].max():.3g} years. Raise outcome.event_within for more "
            "poor patients, lower outcome.event_free_for for more good ones, check cohort.time_unit"
        )
    raise GenewinnowError(
        f"Too few patients to split: {counts[0]} poor and {counts[1]} good"
        + "".join(f"; {count} excluded: {reason}" for reason, count in reasons.items())
        + f". Each class needs {FEWEST_TO_TRAIN} for training and 1 for verification. {remedy}, or change "
        "split.train_fraction. With `design: cv`, every patient with an outcome is used."
    )


def mostly_unused(split: pd.DataFrame) -> str | None:
    followed = (
        split[["time", "event"]].notna().all(axis=1) & (split["reason"] != "no expression data")
    ).sum()
    if 2 * (labelled := split["label"].notna().sum()) >= followed:
        return None
    return (
        f"Only {labelled} of the {followed} patients with an outcome are clearly poor or good, and only a "
        f"part of those trains. `design: cv` learns from them all."
    )


def too_small(split: pd.DataFrame) -> str | None:
    counts = split[split["set"] != "excluded"].groupby(["set", "label"]).size()
    if counts.min() >= FEWEST_TO_TRUST:
        return None
    return (
        f"The cohort is too small for a reliable result: {counts['train', POOR]} poor and "
        f"{counts['train', GOOD]} good patients train, and {counts['verify', POOR]} and "
        f"{counts['verify', GOOD]} verify. With under {FEWEST_TO_TRUST} of a class in a half, chance alone "
        "can separate the classes; add patients, or take the result as a trial."
    )


def _age_blocks(
    labels: np.ndarray, age: np.ndarray, train_fraction: float, random: np.random.Generator
) -> tuple[list[np.ndarray], list[int]]:
    """Runs of neighbours in age within a class (pairs, for an even split), and how many of each train."""
    classes = [np.flatnonzero(labels == label) for label in (POOR, GOOD)]
    blocks, quotas = [], []
    trained = training_counts(len(classes[0]), len(classes[1]), train_fraction)
    for members, count in zip(classes, trained, strict=True):
        by_age = members[np.lexsort((random.random(len(members)), age[members]))]
        number = min(count, len(members) - count)
        sizes = random.permutation([len(part) for part in np.array_split(by_age, number)])
        blocks += np.split(by_age, np.cumsum(sizes)[:-1])
        quotas += [1 if count == number else size - 1 for size in sizes]
    return blocks, quotas


def _evened(
    blocks: list[np.ndarray], quotas: list[int], design: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A random draw from each block, then the best swap within a block until none helps."""
    train = np.zeros(len(design), bool)
    for block, quota in zip(blocks, quotas, strict=True):
        train[random.permutation(block)[:quota]] = True
    pairs = np.array([(one, other) for block in blocks for one in block for other in block])
    while True:
        excess = design[train].sum(axis=0)
        out, into = pairs[train[pairs[:, 0]] & ~train[pairs[:, 1]]].T
        after = np.square(excess - design[out] + design[into]).sum(axis=1).round(9)
        best = after.argmin()
        if after[best] >= np.square(excess).sum() - 1e-6:
            return train
        train[out[best]], train[into[best]] = False, True
