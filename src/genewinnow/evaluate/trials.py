"""The folds of `design: split`'s repeats and permutations, and the whole search on one of them."""

from typing import Any

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.evaluate import TRIAL_KINDS
from genewinnow.config.search import MODEL_NAMES, Plan
from genewinnow.errors import GenewinnowError
from genewinnow.evaluate.metrics import classification
from genewinnow.evaluate.patients import concordance, members, with_outcomes
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.evaluate.split import Patients
from genewinnow.search.passes import NothingKeptError, kept_features
from genewinnow.search.search import search

METRICS = ("c_index", "balanced_accuracy")
CHANCE = 0.5
STREAM = 1 << 20  # beyond the GP passes' own streams under the same seed

Rows = list[tuple[Any, ...]]


def trial_seed(seed: int, kind: str, number: int) -> int:
    """A value for `seed`: a run with it gives a repeat's split and models."""
    return seed if kind == "observed" else stream_key(seed, STREAM + TRIAL_KINDS.index(kind), number) >> 32


def shuffled(patients: Patients, with_data: pd.Series, seed: int) -> Patients:
    """Whole clinical rows change owners, among the patients who have both data and an outcome."""
    labels = patients.labels.copy()
    known = labels["label"].notna() | labels[["time", "event"]].notna().all(axis=1)
    moved = known & labels["sample"].isin(with_data)
    owners = labels.loc[moved, "sample"].to_numpy()
    new_owner = dict(zip(owners, np.random.default_rng([seed, 1]).permutation(owners), strict=True))
    labels.loc[moved, "sample"] = labels.loc[moved, "sample"].map(new_owner)
    return Patients(
        labels.sort_values("sample", ignore_index=True), patients.covariates.rename(index=new_owner)
    )


def run_trial(prepared: PreparedFold, plan: Plan, backend: Backend, must_succeed: bool) -> tuple[Rows, Rows]:
    """Rows of model, metric, value and note; and rows of who chose which feature."""
    try:
        found = search(prepared.training.features, prepared.objective, plan, backend)
    except NothingKeptError as error:
        if must_succeed:
            raise GenewinnowError(f"With the settings of evaluate.budget: {error}") from None
        # To drop such trials would flatter the spread and bend the p-value.
        return [(name, metric, CHANCE, str(error)) for name in MODEL_NAMES for metric in METRICS], []
    scores: Rows = []
    chosen: Rows = [("kept", feature) for usage in found.usage[-1:] for feature in kept_features(usage)]
    for name, model in found.signatures.items():
        held_out = members(
            with_outcomes(model.predictions(prepared.features), prepared.fold.patients), "held_out"
        )
        scores += [(name, metric, value, "") for metric, value in _measure(held_out).items()]
        chosen += [(name, feature) for feature in model.inputs]
    return scores, chosen


def _measure(held_out: pd.DataFrame) -> dict[str, float]:
    labelled = held_out[held_out["label"].notna()]
    calls = classification(labelled["label"].to_numpy() == 1, labelled["risk"].to_numpy())
    values = concordance(held_out).index(held_out["score"]), calls["balanced_accuracy"].value
    return dict(zip(METRICS, values, strict=True))
