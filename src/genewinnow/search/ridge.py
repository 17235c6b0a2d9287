"""The linear part of the committee: a ridge regression that spares the few terms that stand out.

Weights have normal priors, which take the place of a penalty tuned by cross-validation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, expit, logit, softmax

from genewinnow.search import prior
from genewinnow.search.objective import Objective
from genewinnow.search.screen import largest, standardise
from genewinnow.search.space import Screen, Space
from genewinnow.stats.likelihood import Loss, fit

# Prior variances of the log hazard. Those of log odds are double, as is the variance of their noise.
DENSE_VARIANCE = 3.0  # from all features together, give or take a factor of e
STANDOUT_VARIANCE = 0.16  # from a feature that matters by itself
TERM_VARIANCE = 1.0
LOG_FACTORS = np.arange(-6, 2.1, 0.25)  # of the dense variance, that are considered
CLINICAL_LEEWAY = 10  # the prior deviation of the clinical score's slope: all but free
EXPECTED_STANDOUTS, MOST_STANDOUTS, ROUNDS = 1, 20, 3
LEAST_CHANCE, SURE = 0.02, 0.8
TRUST_IN_THE_NULL = 100  # in features
NULL_MEDIAN = chdtri(1, 0.5)


@dataclass(frozen=True)
class Ridge:
    """The weights are those of the screen's standardised rows."""

    space: Space
    screen: Screen
    weights: np.ndarray
    term_weights: np.ndarray  # of the non-linear terms, as they were given
    scores: np.ndarray  # of the training patients
    optimism: np.ndarray  # how far each patient's own outcome moved their score
    sparse_share: float  # of the scores' variance, that the standouts and terms give
    prior_weight: float

    @property
    def left_out_scores(self) -> np.ndarray:
        return self.scores - self.optimism


def fit_ridge(
    space: Space,
    screen: Screen,
    objective: Objective,
    terms: np.ndarray | None = None,
    own: Sequence[int] = (),
) -> Ridge:
    """`terms` × patients are barely penalised, and so are their `own` features, by place in the screen."""
    loss, unit = objective.loss, _unit(objective)
    curves, curve_spreads = standardise(np.empty((0, len(loss.outcome))) if terms is None else terms)
    leaning, prior_weight, chances = _from_the_prior(space, screen, objective)
    offset, fixed = leaning @ screen.scores if prior_weight else np.zeros(len(loss.outcome)), []
    if objective.offset is not None:
        # Beside any predictor the clinical score's slope grows. Genes that mirror it must not supply that.
        fixed.append(CLINICAL_LEEWAY * (objective.offset - objective.offset.mean()))

    # Strong effects mask weak ones, so what is sure goes into the hazard, and the rest is weighed again.
    sure, sure_scores = dict.fromkeys(own, unit * TERM_VARIANCE), np.zeros(len(offset))
    if len(curves):
        known = np.vstack([curves, screen.scores[list(own)]])
        sure_scores = fit(known, loss, 1 / len(offset)).weights @ known
    for _ in range(ROUNDS):
        model = _MixedModel(space, loss.residuals(offset + sure_scores), unit * DENSE_VARIANCE)
        extra, new = _standouts(model, screen, chances, list(sure), unit * STANDOUT_VARIANCE)
        sure |= {place: extra.pop(place) for place in new}
        places = [*sure, *extra]
        variances = np.array([*[unit * TERM_VARIANCE] * len(curves), *sure.values(), *extra.values()])
        sparse = np.vstack([curves, screen.scores[places]])
        dense = space.axes * np.sqrt(model.variance * space.sizes)[:, None]
        left = _left_by_the_fit(
            np.vstack([dense, sparse * np.sqrt(variances)[:, None], *fixed]), loss, offset, model.curvature
        )
        # At the optimum, a weight is its prior variance times its column's product with what is left.
        beyond, settled = variances * (sparse @ left), len(curves) + len(sure)
        sure_scores = beyond[:settled] @ sparse[:settled]
        if not new:
            break

    weights = model.variance * screen.shares * (screen.scores @ left) + leaning
    weights[places] += beyond[len(curves) :]
    scores = weights @ screen.scores + beyond[: len(curves)] @ curves
    leverage = model.smoothing @ space.axes**2
    return Ridge(
        space,
        screen,
        weights,
        beyond[: len(curves)] / curve_spreads,
        scores,
        left * leverage / (1 - leverage) / model.curvature,
        (beyond @ sparse).var() / (scores.var() or 1),
        prior_weight,
    )


def _unit(objective: Objective) -> float:
    return 2.0 if objective.outcome.time is None else 1.0


def _from_the_prior(
    space: Space, screen: Screen, objective: Objective
) -> tuple[np.ndarray, float, np.ndarray]:
    """The weights to start from, their size, and each feature's chance of being a given standout."""
    chances, unit = screen.shares * len(space.rows) / len(space.spreads), _unit(objective)
    z = np.zeros(len(chances)) if objective.prior is None or space.prior is None else space.prior[screen.rows]
    if not np.nan_to_num(z).any():
        return np.zeros(len(chances)), 0.0, chances
    leaning = prior.direction(z, screen.factors.joined())
    leaning *= np.sqrt(unit) / ((leaning @ screen.scores).std() or 1)
    along, model = leaning @ screen.scores, _MixedModel(space, objective.residuals, unit * DENSE_VARIANCE)
    rest = model.unexplained(along)
    weight = prior.learnt_weight(rest @ objective.residuals, model.curvature * rest @ along)
    return weight * leaning, weight * np.sqrt(unit), chances * prior.odds_factors(z)


def _left_by_the_fit(columns: np.ndarray, loss: Loss, offset: np.ndarray, curvature: float) -> np.ndarray:
    """The residuals under standard normal priors. The columns are nearly orthogonal, so they suit L-BFGS."""
    scale = (1 + curvature * np.vecdot(columns, columns)) ** -0.5

    def penalised(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights, patients = scale * scaled, columns.shape[1]
        value, gradient = loss(offset + weights @ columns)
        return patients * value + weights @ weights / 2, scale * (patients * (columns @ gradient) + weights)

    options = {"gtol": 1e-5, "ftol": 0}  # stop on the gradient, long before rounding can decide when
    found = minimize(penalised, 0 * scale, jac=True, method="L-BFGS-B", options=options)
    return loss.residuals(offset + scale * found.x @ columns)


class _MixedModel:
    """The ridge as a linear model of the residuals, in which all else has a closed form."""

    def __init__(self, space: Space, residuals: np.ndarray, usual: float) -> None:
        self.space, self.residuals, self.curvature = space, residuals, max(residuals.var(), 1e-9)
        # The marginal likelihood alone follows the largest axes, and would shrink the small ones too much.
        gains = np.outer(usual * np.exp(LOG_FACTORS), self.curvature * space.sizes)
        left = residuals @ residuals - gains / (1 + gains) @ (space.axes @ residuals) ** 2
        deviance = len(residuals) * np.log(left + 1e-300) + np.log1p(gains).sum(axis=1) + LOG_FACTORS**2
        self.variance = usual * np.exp(softmax(-deviance / 2) @ LOG_FACTORS)
        self.smoothing = 1 - 1 / (1 + self.variance * self.curvature * space.sizes)  # along each axis

    def unexplained(self, values: np.ndarray) -> np.ndarray:
        return values - (values @ self.space.axes.T * self.smoothing) @ self.space.axes


def _standouts(
    model: _MixedModel, screen: Screen, chances: np.ndarray, taken: list[int], variance: float
) -> tuple[dict[int, float], list[int]]:
    """By place, the prior variance that yields a feature's spike-and-slab posterior mean; and which are sure.

    They are judged together, so that the genes of a module share its weight.
    """
    own = len(model.space.rows)
    information = model.curvature * (screen.squares - screen.along_axes @ model.smoothing).clip(1e-9)
    score = screen.scores @ model.unexplained(model.residuals)
    # Most features are null, so their median z should be the null's: genomic control.
    squares = own * np.median(score[:own] ** 2 / information[:own]) / NULL_MEDIAN
    score /= np.sqrt((squares + TRUST_IN_THE_NULL) / (own + TRUST_IN_THE_NULL))
    odds = log_bayes_factors(score, information, variance) + np.log(chances)
    odds[taken] = -np.inf
    expected = EXPECTED_STANDOUTS + len(taken)
    for _ in range(2):  # the more there seem to be, the likelier each is
        expected = min(EXPECTED_STANDOUTS + len(taken) + expit(odds + np.log(expected)).sum(), MOST_STANDOUTS)
    odds += np.log(expected)
    places = np.sort(largest(odds - logit(LEAST_CHANCE), MOST_STANDOUTS))
    chance = expit(odds[places])
    earned = chance * variance / (1 + variance * information[places] * (1 - chance))
    return dict(zip(places.tolist(), earned.tolist(), strict=True)), places[chance > SURE].tolist()


def log_bayes_factors(score: np.ndarray, information: np.ndarray | float, variance: float) -> np.ndarray:
    gain = variance * information
    return (score**2 * variance / (1 + gain) - np.log1p(gain)) / 2
