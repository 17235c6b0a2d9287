"""The elastic net, ridge and lasso, and how each gets its penalty."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import NamedTuple

import numpy as np

from genewinnow.search.baselines.solver import EXACT, ROUGH, Solver
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome

L1_RATIO = 0.1
NET_PATH = 0.8 ** np.arange(1, 32)  # shares of the penalty that keeps no feature
RIDGE_PATH = 0.5 ** np.arange(20)  # times the number of features
ABOUT_AS_GOOD, CLEARLY_WORSE = 1.0, 3.0  # in cross-validated log-likelihood
LASSO_STEP, LEAST_LASSO, LASSO_TOLERANCE = 0.8, 0.01, 1e-5
MOST_COMPONENTS = 2000  # finding them takes the cube of this


class Penalised(NamedTuple):
    weights: np.ndarray  # of every feature
    penalty: float
    inner_scores: list[np.ndarray]  # of all training patients, from each inner fold's fit


def elastic_net(values: np.ndarray, outcome: Outcome, masks: list[np.ndarray]) -> Penalised:
    """`values` is standardised features × patients, and `masks` are the inner folds."""

    def fit(solver: Solver, penalty: float, tolerance: float) -> None:
        solver.fit(penalty * L1_RATIO, penalty * (1 - L1_RATIO), tolerance)

    whole = Solver(values, outcome)
    return _tuned(whole, masks, NET_PATH * max(whole.largest_pull, 1e-9) / L1_RATIO, fit)


def ridge(values: np.ndarray, outcome: Outcome, masks: list[np.ndarray]) -> Penalised:
    """Ridge on the principal components is the same model, and there are no more of them than patients."""
    path = RIDGE_PATH * len(values)
    if not len(outcome) < len(values) or len(outcome) > MOST_COMPONENTS:
        return _tuned(
            Solver(values, outcome), masks, path, lambda s, penalty, limit: s.fit(0, penalty, limit)
        )
    squares, axes = np.linalg.eigh((values.T @ values).astype(float))
    squares = np.maximum(squares, 1e-6 * max(squares[-1], 1))
    whole, variance = Solver((axes * squares**0.5).T.astype(np.float32), outcome), squares / len(outcome)
    found = _tuned(whole, masks, path, lambda s, penalty, limit: s.fit(0, penalty, limit, variance))
    return found._replace(weights=values @ (axes @ (found.weights / squares**0.5)).astype(np.float32))


def lasso(values: np.ndarray, outcome: Outcome, masks: list[np.ndarray], size: int) -> Penalised:
    """Follows the path until more than `size` features have weights, and then bisects the last step."""
    whole, share, too_low = Solver(values, outcome), 1.0, 0.0
    while share > LEAST_LASSO and too_low < share * (
        0.98 if np.count_nonzero(whole.weights) == size else 0.999
    ):
        trial, tried = copy(whole), (share + too_low) / 2 if too_low else share * LASSO_STEP
        trial.fit(tried * whole.largest_pull, 0, LASSO_TOLERANCE)
        if np.count_nonzero(trial.weights) > size:
            too_low, too_many = tried, trial.weights
        else:
            whole, share = trial, tried
    weights = whole.weights
    if too_low and not weights.any():  # twin features enter together
        share, first = too_low, np.flatnonzero(too_many)[:size]
        weights[first] = too_many[first]
    folds = [Solver(values, outcome, mask) for mask in masks]
    for solver in folds:
        solver.fit(share * solver.largest_pull, 0, LASSO_TOLERANCE)
    return Penalised(weights, share * whole.largest_pull, [fold.score for fold in folds])


def _tuned(
    whole: Solver, masks: list[np.ndarray], path: Iterable[float], fit: Callable[[Solver, float, float], None]
) -> Penalised:
    """By the cross-validated likelihood of Verweij and van Houwelingen (1993).

    Of the penalties that are about as good as the best, the least is taken, as it keeps the most features.
    """
    outcome = whole.loss.outcome
    folds, loss, best = [Solver(whole.values, outcome, mask) for mask in masks], loss_of(outcome), np.inf
    for penalty in path:
        lost = 0.0
        for fold in folds:
            fit(fold, penalty, ROUGH)
            lost += len(outcome) * loss(fold.score)[0] - fold.mask.sum() * fold.loss(fold.score[fold.mask])[0]
        best = min(best, lost)
        if lost <= best + ABOUT_AS_GOOD:
            chosen, kept = penalty, [copy(fold) for fold in folds]
        if lost > best + CLEARLY_WORSE or not folds:
            break
    for solver in [whole, *kept]:
        fit(solver, chosen, EXACT)
    return Penalised(whole.weights, float(chosen), [fold.score for fold in kept])
