"""Gives signatures their survival curves, from an inner cross-validation with a small search."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from genewinnow.backends import Backend
from genewinnow.config.search import Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.outcome import Outcome
from genewinnow.search.curve import SurvivalCurve, cross_fit
from genewinnow.search.objective import Objective
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.ridge import Pair
from genewinnow.search.search import quick_search
from genewinnow.search.signature import Signature
from genewinnow.search.sizing import QUICK_BUDGET


def out_of_fold_scores(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str],
    pairs: Sequence[Pair] = (),
) -> dict[str, np.ndarray]:
    """Each named model's scaled score of each training patient, from a search without them."""
    quick = plan.resized(QUICK_BUDGET)

    def scores_after(mask: np.ndarray) -> dict[str, np.ndarray]:
        part = training.select(samples=training.samples[mask])
        try:
            found = quick_search(part, objective[mask], quick, backend, names, pairs)
        except NothingKeptError:
            return {}
        return {name: signature.score(training) for name, signature in found.items()}

    found = cross_fit(objective.outcome, plan.seed, scores_after)
    return {name: found.get(name, np.zeros(len(training.samples))) for name in names}


def with_curves(
    signatures: Mapping[str, Signature],
    training: FeatureMatrix,
    outcome: Outcome,
    out_of_fold: Mapping[str, np.ndarray],
) -> dict[str, Signature]:
    return {
        name: replace(
            signature, curve=SurvivalCurve.fit(outcome, signature.score(training), out_of_fold[name])
        )
        for name, signature in signatures.items()
    }
