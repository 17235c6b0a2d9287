"""How a small search does on a fold's test patients when it learns from only a part of the others."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.method import Method
from genewinnow.model.signature import Signature
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import concordance, with_outcomes

PARTS, FEWEST_EVENTS = 4, 3
PREFIX = "parts_"  # of its variants' names


def models_by_patients(data: Prepared, method: Method, backend: Backend) -> dict[str, Signature]:
    """Variants that learn from one part of the training patients, from two, and so on."""
    features, name, models = data.training.features, method.models.headline, {}
    plan = data.training.plan(method.gp, method.models, data.fold.seed).resized(QUICK_BUDGET)
    part_of = data.outcome.assign_folds(PARTS, np.random.default_rng([data.fold.seed, PARTS]))
    for parts in range(1, PARTS + 1):
        mask = part_of < parts
        if data.objective.outcome.event[mask].sum() < FEWEST_EVENTS:
            continue
        with suppress(NothingKeptError):
            samples = None if mask.all() else features.samples[mask]
            model = quick_search(features.select(None, samples), data.objective[mask], plan, backend, [name])[
                name
            ]
            models[f"{PREFIX}{parts}"] = replace(model, details={"training_patients": mask.sum()})
    return models


def learning_curve(variants: pd.DataFrame, split: pd.DataFrame) -> pd.DataFrame:
    """patients, c_index, low, high, from the first repeat's folds."""
    tested, rows = with_outcomes(variants[variants["repeat"] == variants["repeat"].min()], split), []
    for _, own in tested[tested["variant"].str.startswith(PREFIX)].groupby("variant"):
        if len(own) == tested["sample"].nunique():  # else some fold had too few events for it
            rows.append((round(own["patients"].mean()), *concordance(own).estimate(own["score"])[:3]))
    return pd.DataFrame(rows, columns=["patients", "c_index", "low", "high"])
