"""An inner cross-validation with a small search, whose scores calibrate the signatures."""

from collections.abc import Collection, Sequence

import numpy as np

from genewinnow.backends import Backend
from genewinnow.config.search import Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import Scale, cross_fit
from genewinnow.model.curve_fitting import SLOPE_RIDGE
from genewinnow.search.objective import Objective
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.search.terms.term import Term
from genewinnow.stats.likelihood import fit, loss_of
from genewinnow.stats.outcome import Outcome

FOLDS = 10
GROWTH = (FOLDS / (FOLDS - 1)) ** 2  # see at_full_size


def inner_scores(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str],
    terms: Sequence[Term] = (),
) -> dict[str, np.ndarray]:
    """Each named model's scaled score of each training patient, from a search without them."""
    quick = plan.resized(QUICK_BUDGET)

    def scores_after(mask: np.ndarray) -> dict[str, np.ndarray]:
        part = training.select(samples=training.samples[mask])
        try:
            found = quick_search(part, objective[mask], quick, backend, names, terms)
        except NothingKeptError:
            return {}
        return {name: signature.score(training) for name, signature in found.items()}

    found = cross_fit(objective.outcome, plan.seed, scores_after, FOLDS) if names else {}
    return {name: found.get(name, np.zeros(len(training.samples))) for name in names}


def at_full_size(inner: np.ndarray, own: np.ndarray, outcome: Outcome) -> np.ndarray:
    """The `inner` scores, scaled so that their slope is the one to expect of the model with the scores `own`.

    That model learnt from more patients than the inner searches did. Of its slope in them, a share is real.
    While a search is still finding its genes, the odds of that share grow about as their number squared.
    """
    unseen, seen = (
        fit(x[None], loss_of(outcome), SLOPE_RIDGE).weights[0] for x in (inner, Scale.of(own)(own))
    )
    real = min(unseen / seen, 1.0) if min(unseen, seen) > 0 else 1.0
    return inner * round((1 + (GROWTH - 1) * real) / GROWTH, 6)
