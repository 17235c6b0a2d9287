"""Which patients each set holds, and the weights that make the held-out ones stand for the cohort."""

import numpy as np
import pandas as pd

from genewinnow.evaluate.metrics import Concordance, ranks

SETS = ("held_out", "verify", "train")


def with_outcomes(predictions: pd.DataFrame, split: pd.DataFrame) -> pd.DataFrame:
    """One model's predictions of patients with a known outcome, with that outcome, their set and weight.

    A two-class cohort is one in which nobody has a time.
    """
    table = split.reindex(columns=["sample", "set", "label", "time", "event"])
    table = table.astype(dict.fromkeys(["label", "time", "event"], float))
    table = table.assign(cohort=split.get("cohort", ""))
    table = table.merge(predictions.drop(columns=["set", "cohort"], errors="ignore"), on="sample")
    if is_cross_validated(table):
        table["set"] = np.where(table["label"].notna(), "verify", "excluded")
    followed = table["time"].notna() & table["event"].notna()
    table = table[followed if followed.any() else table["label"].notna()].reset_index(drop=True)
    return table.assign(weight=_weights(table))


def members(patients: pd.DataFrame, name: str) -> pd.DataFrame:
    """The patients of a set: one of SETS, or `all`. Only `held_out` keeps its weights."""
    if name == "held_out":
        return patients[patients["set"] != "train"]
    return (patients if name == "all" else patients[patients["set"] == name]).assign(weight=1.0)


def has_times(patients: pd.DataFrame) -> bool:
    return bool(patients["time"].notna().any())


def is_cross_validated(patients: pd.DataFrame) -> bool:
    return "fold" in patients


def by_repeat(patients: pd.DataFrame) -> list[pd.DataFrame]:
    """Tables that hold each patient once."""
    return [part for _, part in patients.groupby("repeat")] if is_cross_validated(patients) else [patients]


def pooled_ranks(patients: pd.DataFrame) -> np.ndarray:
    """Different folds' scores share no scale, so they are ranked within each."""
    if is_cross_validated(patients):
        return patients.groupby(["repeat", "fold"])["score"].transform(ranks).to_numpy()
    return ranks(patients["score"])


def concordance(patients: pd.DataFrame) -> Concordance:
    def codes(*columns: str) -> np.ndarray:
        return patients.groupby(list(columns), dropna=False).ngroup().to_numpy()

    time, event = (
        patients[["time", "event"]].to_numpy().T
        if has_times(patients)
        else (np.zeros(len(patients)), patients["label"])
    )
    study = codes("cohort") if "cohort" in patients else None
    if is_cross_validated(patients):
        return Concordance(time, event, study, codes("repeat", "fold"), codes("sample"))
    return Concordance(time, event, study)


def _weights(patients: pd.DataFrame) -> pd.Series:
    """The inverse of the chance of being held out: its class's share for a labelled patient, else 1."""
    drawn = patients[patients["set"].isin(["train", "verify"])]
    chance = (drawn["set"] == "verify").groupby(drawn["label"]).transform("mean")
    return (1 / chance[chance > 0]).reindex(patients.index, fill_value=1.0).astype(float)
