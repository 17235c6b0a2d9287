"""The method: training patients and settings in, signatures out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genewinnow import __version__
from genewinnow.config.search import BENEFIT, COMBINED, MODEL_NAMES, Plan
from genewinnow.errors import GenewinnowError
from genewinnow.model.checks import with_usual
from genewinnow.model.signature import Signature
from genewinnow.search.search import search
from genewinnow.training.benefit import BenefitTraining
from genewinnow.training.calibration import at_full_size, inner_scores
from genewinnow.training.combined import combined_model
from genewinnow.training.given import given_model
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup


@dataclass(frozen=True)
class Trained:
    data: Prepared
    models: dict[str, Signature]
    inner: dict[str, np.ndarray]  # each evolved model's scores of its patients, from searches without them
    usage: list[pd.DataFrame]  # for each pass that ran here: feature, uses, kept
    variants: dict[str, Signature]  # as in Search


def train(
    setup: Setup,
    fold: Fold,
    names: Collection[str] = MODEL_NAMES,
    data: Prepared | None = None,
    winners: Sequence[pd.DataFrame] | None = None,
) -> Trained:
    """The models in `names`, the given ones and `combined`, from the fold's training patients alone.

    The workflow prepares the final models' `data`, and evolves their `winners`, in jobs of their own.
    """
    method, backend, headline = setup.method, setup.backend, setup.method.models.headline
    data = data or Prepared.of(setup, fold)
    features, objective = data.training.features, data.objective
    plan = data.training.plan(method.gp, method.models, fold.seed)

    found = search(features, objective, plan, backend, names, winners=winners)
    inner = inner_scores(features, objective, plan, backend, names, found.terms)
    models = {}
    for name, model in found.signatures.items():
        scores = model.score(data.features)
        inner[name] = at_full_size(inner[name], scores[data.columns], data.outcome)
        models[name] = replace(model, curve=data.curve(scores, inner[name]))
    models |= {name: given_model(name, formula, data) for name, formula in method.given.items()}
    if headline in models and len(data.clinical.columns):
        models[COMBINED] = combined_model(models[headline], inner[headline], data)
    if method.models.benefit and (benefit := BenefitTraining(data, method.models.fixed_inputs).model()):
        models[BENEFIT] = benefit
    elif method.models.benefit and not (fold.patients["set"] == "test").any():
        raise GenewinnowError("models.benefit: the training patients hold one arm alone. Remove the key.")

    facts = _facts(data, plan, method.simulated)
    for name, model in models.items():
        model = replace(model, preparer=data.preparer, details={**model.details, **facts})
        models[name] = with_usual(model, data.features, data.columns) if setup.work.for_new_samples else model
    return Trained(data, models, inner, found.usage, found.variants)


def _facts(data: Prepared, plan: Plan, simulated: bool) -> dict[str, object]:
    return {
        "genewinnow": __version__,
        "seed": plan.seed,
        "training_patients": len(data.outcome),
        "simulated_data": simulated,
        "objective": data.learning.objective,
        "search": {name: getattr(plan.parameters, name) for name in ("grid", "tile", "generations")},
    }
