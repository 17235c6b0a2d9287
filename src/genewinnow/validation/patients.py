"""Which patients each set holds, and the weights that make the held-out ones stand for the cohort."""

import numpy as np
import pandas as pd

from genewinnow.stats.concordance import Concordance, ranks
from genewinnow.stats.horizon import RESAMPLES, Horizon
from genewinnow.stats.outcome import OUTCOME_COLUMNS, Outcome, strata_of

SETS = ("held_out", "verify", "train")


def with_outcomes(predictions: pd.DataFrame, split: pd.DataFrame) -> pd.DataFrame:
    """One model's predictions of patients with a known outcome, with that outcome, their set and weight.

    A two-class cohort is one in which nobody has a time.
    """
    numbers = [name for name in OUTCOME_COLUMNS if name in ("label", "time", "event", *split)]
    table = split.reindex(columns=["sample", "set", *numbers]).astype(dict.fromkeys(numbers, float))
    table = table.assign(cohort=split.get("cohort", ""), **split.filter(["batch"]))
    followed = table["time"].notna() & table["event"].notna()
    table = table[followed if followed.any() else table["label"].notna()]
    table = table.assign(weight=_weights(table))
    table = table.merge(predictions.drop(columns=["set", "cohort"], errors="ignore"), on="sample")
    if is_cross_validated(table):
        table["set"] = np.where(table["label"].notna(), "verify", "excluded")
    return table


def members(patients: pd.DataFrame, name: str) -> pd.DataFrame:
    """The patients of a set: one of SETS, or `all`. Only `held_out` keeps its weights."""
    if name == "held_out":
        return patients[patients["set"] != "train"]
    return (patients if name == "all" else patients[patients["set"] == name]).assign(weight=1.0)


def has_times(patients: pd.DataFrame) -> bool:
    return bool(patients["time"].notna().any())


def outcome_of(patients: pd.DataFrame) -> Outcome:
    """Unlike `Outcome.of`, it keeps the times of patients among whom there is no event."""
    return Outcome.of(patients, needs_event=False)


def horizon_of(patients: pd.DataFrame, years: float, seed: int = 1, resamples: int = RESAMPLES) -> Horizon:
    return Horizon(outcome_of(patients), years, patients["weight"].to_numpy(), seed, resamples)


def is_cross_validated(patients: pd.DataFrame) -> bool:
    return "fold" in patients


def by_repeat(patients: pd.DataFrame) -> list[pd.DataFrame]:
    """Tables that hold each patient once."""
    return [part for _, part in patients.groupby("repeat")] if is_cross_validated(patients) else [patients]


def pooled_ranks(patients: pd.DataFrame) -> np.ndarray:
    """Different folds' scores share no scale, so they are ranked within each; and then within each batch."""
    ranked = patients["score"].reset_index(drop=True)
    if is_cross_validated(patients):
        ranked = ranked.groupby([patients[name].to_numpy() for name in ("repeat", "fold")]).transform(ranks)
    if "batch" in patients:
        ranked = ranked.groupby(strata_of(patients)).transform(ranks)
    return ranked.to_numpy() if is_cross_validated(patients) or "batch" in patients else ranks(ranked)


def batch_weights(patients: pd.DataFrame) -> np.ndarray | None:
    """Overlap weights, which give both risk groups the same mix of batches. None if no batch holds both.

    Without them, a score that only tells the batch would part the groups' curves.
    """
    if "batch" not in patients:
        return None
    strata, (low, high) = (
        strata_of(patients),
        ((patients["risk"] == risk).to_numpy() for risk in ("low", "high")),
    )
    lows, highs = (np.bincount(strata, group)[strata] for group in (low, high))
    weights = (low * highs + high * lows) / np.maximum(lows + highs, 1)
    return weights if weights.any() else None


def concordance(patients: pd.DataFrame) -> Concordance:
    def codes(*columns: str) -> np.ndarray:
        return patients.groupby(list(columns), dropna=False).ngroup().to_numpy()

    fold, patient = (
        (codes("repeat", "fold"), codes("sample")) if is_cross_validated(patients) else (None, None)
    )
    return Concordance.of(outcome_of(patients), fold, patient)


def _weights(patients: pd.DataFrame) -> pd.Series:
    """The inverse of the chance of being held out: its class's share for a labelled patient, else 1."""
    drawn = patients[patients["set"].isin(["train", "verify"])]
    chance = (drawn["set"] == "verify").groupby(drawn["label"]).transform("mean")
    return (1 / chance[chance > 0]).reindex(patients.index, fill_value=1.0).astype(float)
