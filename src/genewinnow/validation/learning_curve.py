"""How a small search does on a fold's test patients when it learns from only a part of the others."""

from contextlib import suppress

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.method import Method
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import concordance, with_outcomes

PARTS, FEWEST_EVENTS = 4, 3
COLUMNS = ["sample", "parts", "patients", "score"]


def scores_by_size(data: Prepared, tested: pd.Series, method: Method, backend: Backend) -> pd.DataFrame:
    """Of the `tested` samples, after learning from one part of the training patients, from two, and so on."""
    features, name, tables = data.training.features, method.models.headline, []
    plan = data.training.plan(method.gp, method.models, data.fold.seed).resized(QUICK_BUDGET)
    part_of = data.outcome.assign_folds(PARTS, np.random.default_rng([data.fold.seed, PARTS]))
    for parts in range(1, PARTS + 1):
        mask = part_of < parts
        if data.objective.outcome.event[mask].sum() < FEWEST_EVENTS:
            continue
        with suppress(NothingKeptError):
            training = features.select(samples=features.samples[mask])
            model = quick_search(training, data.objective[mask], plan, backend, [name])[name]
            score = model.score(data.features.select(model.inputs, tested)).astype(float).round(6)
            tables.append(pd.DataFrame(dict(zip(COLUMNS, (tested, parts, mask.sum(), score), strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def learning_curve(scores: list[pd.DataFrame], folds: pd.DataFrame, split: pd.DataFrame) -> pd.DataFrame:
    """patients, c_index, low, high, from the `scores` of the first repeat's folds."""
    first = folds[folds["repeat"] == folds["repeat"].min()][["sample", "repeat", "fold"]]
    tested, rows = with_outcomes(first.merge(pd.concat(scores[: first["fold"].nunique()])), split), []
    for _, own in tested.groupby("parts"):
        if len(own) == tested["sample"].nunique():  # else some fold had too few events for it
            rows.append((round(own["patients"].mean()), *concordance(own).estimate(own["score"])[:3]))
    return pd.DataFrame(rows, columns=["patients", "c_index", "low", "high"])
