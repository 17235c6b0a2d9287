"""The linear part of the committee: a ridge regression that spares the few terms that stand out.

Weights have normal priors, which take the place of a penalty tuned by cross-validation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtri, expit, logit

from genewinnow.search.objective import Objective
from genewinnow.search.screen import Screen, blocks, largest, standardise
from genewinnow.stats.likelihood import Loss

# Prior variances of the log hazard. Those of log odds are double, as is the variance of their noise.
DENSE_VARIANCE = 3.0  # from all features together, at most
STANDOUT_VARIANCE = 0.16  # from a feature that matters by itself
PAIR_VARIANCE = 1.0
CLINICAL_LEEWAY = 10  # the prior deviation of the clinical score's slope: all but free
EXPECTED_STANDOUTS, MOST_STANDOUTS, LEAST_CHANCE = 6, 20, 0.02
REJECTING_DEVIANCE = 5.4  # a one-sided test at 1%
TRUST_IN_THE_NULL = 100  # in features

Pair = tuple[str, str]


@dataclass(frozen=True)
class Ridge:
    """Its terms are the screened features, then the products of the pairs."""

    terms: np.ndarray  # × patients, standardised
    spreads: np.ndarray  # that the terms were divided by
    dense: np.ndarray  # each term's weight under the common penalty
    sparse: np.ndarray  # what the standouts and products weigh beyond that
    optimism: np.ndarray  # how far each patient's own outcome moved their dense score

    @property
    def weights(self) -> np.ndarray:
        return self.dense + self.sparse

    @property
    def left_out_scores(self) -> np.ndarray:
        return self.weights @ self.terms - self.optimism


def affordable_features(patients: int, most: int, work: float) -> int:
    """As many as a fit of about `work` multiply-adds allows."""
    return min(most, int(max(work / patients**2, math.sqrt(work / patients))))


def fit_ridge(screen: Screen, objective: Objective, pairs: Sequence[Pair] = ()) -> Ridge:
    terms, spreads = screen.standardised
    features = len(terms)
    unit = 2.0 if objective.outcome.time is None else 1.0
    # Features that hardly vary are mostly noise, but a wide one must not rule either.
    share = (spreads / (spreads + np.median(spreads))) ** 2
    share /= share.sum()
    # A feature chosen by the outcome stands for itself alone; the others also stand for those left out.
    prior = share * np.where(screen.unbiased, screen.among / screen.unbiased.sum(), 1)
    prior *= unit * DENSE_VARIANCE / prior.sum()
    components = _components(terms * np.sqrt(prior)[:, None])
    factor = _credible_factor(components, objective.residuals)
    prior, components = prior * factor, components * np.sqrt(factor)
    if pairs:
        products = standardise(np.array([screen.matrix.select(pair).values.prod(0, float) for pair in pairs]))
        terms, spreads = np.vstack([terms, products[0]]), np.append(spreads, products[1])
        prior, share = (np.append(values, np.zeros(len(pairs))) for values in (prior, share))
    evidence = _Evidence(terms, components, objective.residuals, np.flatnonzero(screen.unbiased))
    extra = np.zeros(len(terms))
    for product in range(features, len(terms)):
        extra[product] = evidence.admit(product, unit * PAIR_VARIANCE)
    extra += _standout_variances(evidence, share * features / screen.among, unit * STANDOUT_VARIANCE)
    columns = np.vstack([components, terms[extra > 0] * np.sqrt(extra[extra > 0, None])])
    if objective.offset is not None:
        # Beside any predictor the clinical score's slope grows. Genes that mirror it must not supply that.
        columns = np.vstack([columns, CLINICAL_LEEWAY * (objective.offset - objective.offset.mean())])
    residuals = objective.loss.residuals(_fitted_scores(columns, objective.loss, evidence.curvature))
    slopes = terms @ residuals  # at the optimum, a weight is its prior variance times this
    optimism = residuals * evidence.leverage / (1 - evidence.leverage) / evidence.curvature
    return Ridge(terms, spreads, prior * slopes, extra * slopes, optimism)


def _components(rows: np.ndarray) -> np.ndarray:
    """Orthogonal rows, no more than the patients, on which a ridge gives the same scores as on `rows`."""
    is_wide = len(rows) > rows.shape[1]
    sizes, axes = np.linalg.eigh(rows.T @ rows if is_wide else rows @ rows.T)
    sizes, axes = sizes[sizes > 1e-8], axes[:, sizes > 1e-8]
    return (axes * np.sqrt(sizes)).T if is_wide else axes.T @ rows


def _credible_factor(components: np.ndarray, residuals: np.ndarray) -> float:
    """The largest share of the prior variance that the marginal likelihood of the residuals does not reject.

    Its maximum would follow the few largest components, and shrink the informative small ones too much.
    """
    factors, sizes = 0.5 ** np.arange(0, 8, 0.5), np.vecdot(components, components)
    gains = np.outer(factors, residuals.var() * sizes)
    unexplained = residuals @ residuals - gains / (1 + gains) @ ((components @ residuals) ** 2 / sizes)
    deviance = len(residuals) * np.log(unexplained + 1e-300) + np.log1p(gains).sum(axis=1)
    return factors[np.argmax(deviance <= deviance.min() + REJECTING_DEVIANCE)]


def _fitted_scores(columns: np.ndarray, loss: Loss, curvature: float) -> np.ndarray:
    """Under standard normal priors. The columns are nearly orthogonal, so scaled they suit L-BFGS."""
    scale = (1 + curvature * np.vecdot(columns, columns)) ** -0.5

    def penalised(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights, patients = scale * scaled, columns.shape[1]
        value, gradient = loss(weights @ columns)
        return patients * value + weights @ weights / 2, scale * (patients * (columns @ gradient) + weights)

    options = {"gtol": 1e-5, "ftol": 0}  # stop on the gradient, long before rounding can decide when
    return scale * minimize(penalised, 0 * scale, jac=True, method="L-BFGS-B", options=options).x @ columns


class _Evidence:
    """Each term's score and information beyond the ridge, as in a linear mixed model of the residuals."""

    def __init__(
        self, terms: np.ndarray, components: np.ndarray, residuals: np.ndarray, unbiased: np.ndarray
    ) -> None:
        self.terms, self.curvature = terms, max(residuals.var(), 1e-9)
        sizes = np.vecdot(components, components)
        self.hat_root = components / np.sqrt(sizes + 1 / self.curvature)[:, None]
        self.leverage = (self.hat_root**2).sum(axis=0)
        self.information, self.score = np.empty((2, len(terms)))
        unexplained = self._unexplained(residuals)
        for rows in blocks(terms):
            block = terms[rows]
            explained = block @ self.hat_root.T
            self.information[rows] = np.vecdot(block, block) - np.vecdot(explained, explained)
            self.score[rows] = block @ unexplained
        self.information = (self.curvature * self.information).clip(1e-9)
        # Most features are null, so their median z should be the null's: genomic control.
        squares = len(unbiased) * np.median((self.score**2 / self.information)[unbiased]) / chdtri(1, 0.5)
        self.score /= np.sqrt((squares + TRUST_IN_THE_NULL) / (len(unbiased) + TRUST_IN_THE_NULL))
        self.admitted: list[np.ndarray] = []

    def log_bayes_factors(self, variance: float) -> np.ndarray:
        gain = variance * self.information
        return (self.score**2 * variance / (1 + gain) - np.log1p(gain)) / 2

    def admit(self, term: int, variance: float) -> float:
        """Gives the term that much more prior variance. What it explains is then no evidence for others."""
        shared = self.curvature * (self.terms @ self._unexplained(self.terms[term]))
        shared -= sum(earlier * earlier[term] for earlier in self.admitted)
        size = np.sqrt(self.information[term] + 1 / variance)
        self.admitted.append(shared / size)
        self.score = self.score - self.admitted[-1] * self.score[term] / size
        self.information = (self.information - self.admitted[-1] ** 2).clip(1e-9)
        return variance

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return values - (self.hat_root @ values) @ self.hat_root


def _standout_variances(evidence: _Evidence, share: np.ndarray, variance: float) -> np.ndarray:
    """The likeliest features get the variance that yields their spike-and-slab posterior mean.

    They are judged together, so that the genes of a module share its weight. A second round finds those
    that the first ones masked, and expects more of them if the first found some.
    """
    extra, expected = np.zeros(len(share)), EXPECTED_STANDOUTS
    for _ in range(2):
        with np.errstate(divide="ignore"):
            odds = evidence.log_bayes_factors(variance) + np.log(expected * share * (extra == 0))
        chance = expit(odds)
        earned = chance * variance / (1 + variance * evidence.information * (1 - chance))
        for term in largest(odds - logit(LEAST_CHANCE), MOST_STANDOUTS):
            extra[term] = evidence.admit(term, earned[term])
        expected += min(chance[extra > 0].sum(), 2 * EXPECTED_STANDOUTS)
    return extra
