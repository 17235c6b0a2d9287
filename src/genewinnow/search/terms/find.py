"""Finds the non-linear terms: scans nominate features, a test confirms them, and GP finds their formula."""

import logging
import math

import numpy as np
from scipy.special import chdtrc, chdtri, ndtri, xlogy

from genewinnow.backends import Backend
from genewinnow.config.search import Plan
from genewinnow.model.formula import to_text
from genewinnow.search.objective import Objective
from genewinnow.search.ridge import Ridge
from genewinnow.search.screen import associations, largest, standardise
from genewinnow.search.terms import scans
from genewinnow.search.terms.evolution import evolved_term
from genewinnow.search.terms.scans import SHAPES, Nominee
from genewinnow.search.terms.term import Term
from genewinnow.stats.likelihood import fit

log = logging.getLogger(__name__)

MOST_TERMS, MOST_TESTS = 4, 25
# A false term costs a model several times what a barely found one gains. With few events its weight is
# largest, and a true one is all but out of reach.
FAMILY_ERROR, WITH_FEW_EVENTS = 0.01, 0.001
FEWEST_EVENTS, FEWEST_FOR_MORE = 10, 120  # or patients in the smaller class; "more" is ratios and triples
WORTH_A_TEST = 0.5  # of the test's critical value, in the scan
SMALL_SAMPLE = 6  # in events; set by simulation, as the chi-squared tail is too thin this far out


def find_terms(
    ridge: Ridge, objective: Objective, plan: Plan, backend: Backend, level: float = FAMILY_ERROR
) -> list[Term]:
    """What the `ridge` leaves unexplained. The chance of a false term is at most `level` (Bonferroni).

    Of more features than the scans can afford, the most variable are tested, and those that the ridge has.
    """
    training, loss, patients = ridge.space.training, objective.loss, len(objective.outcome)
    events = int(objective.outcome.event.sum())
    if objective.outcome.time is None:
        events = min(events, patients - events)
    if events < FEWEST_EVENTS:
        return []
    if events < FEWEST_FOR_MORE:
        level = min(level, WITH_FEW_EVENTS)
    rows = np.union1d(largest(ridge.space.spreads, scans.affordable_features(patients)), ridge.screen.rows)
    rows = rows[np.argsort(-ridge.space.spreads[rows].astype(np.float32), kind="stable")]
    scores = scans.whole_scores(training.values[rows])
    own_effects = associations(scores, np.ones(len(rows)), objective.residuals)
    by_effect = np.argsort(-own_effects, kind="stable")
    chances = _chances(by_effect)

    known = ridge.left_out_scores[None]  # main effects would mask the terms, and mimic them
    residuals = loss.residuals(fit(known, loss).weights @ known).round(6)
    nominees = [
        *scans.curves(scores, residuals, by_effect[: scans.LEADERS]),
        *scans.pairs(scores, residuals, backend),
    ]
    if events >= FEWEST_FOR_MORE:
        nominees += scans.ratios(scores, residuals, backend)
        nominees += scans.triples(scores, _deviances(residuals, objective), backend)
    nominees = list(dict.fromkeys(tuple(sorted(nominee)) for nominee in nominees))
    bars = np.array([chdtri(1, level * _share(nominee, chances)) for nominee in nominees])
    promise = np.array([_score_test(nominee, scores, residuals) for nominee in nominees]).round(6)

    terms: list[Term] = []
    order = np.argsort(bars - promise, kind="stable")
    for place in order[promise[order] >= WORTH_A_TEST * bars[order]][:MOST_TESTS]:
        inputs = training.select(training.features[rows[[row for row, _ in nominees[place]]]])
        ratio = _likelihood_ratio(nominees[place], inputs.values, known, objective) / (
            1 + SMALL_SAMPLE / events
        )
        if ratio < bars[place]:
            continue
        if term := evolved_term(inputs, known, objective, plan, len(terms)):
            log.info("A non-linear term holds up: %s", to_text(term.formula))
            terms.append(term._replace(p=chdtrc(1, ratio) / _share(nominees[place], chances)))
            # Two modules that interact need only one pair.
            known = np.vstack(
                [known, standardise(np.vstack([inputs.values, term.values(inputs)]), np.inf)[0]]
            )
        if len(terms) == MOST_TERMS:
            break
    return terms


def _chances(by_effect: np.ndarray) -> np.ndarray:
    """That each feature is the one: half is spread evenly, and half by the rank of its linear effect."""
    by_rank = 1 / (1 + np.argsort(by_effect))
    return (1 / len(by_rank) + by_rank / by_rank.sum()) / 2


def _share(nominee: Nominee, chances: np.ndarray) -> float:
    """Of the family's error. Curves, products of two, weights of one by another, and of three share it."""
    is_plain = all(shape == scans.LINE for _, shape in nominee)
    ways = math.factorial(len(nominee)) if is_plain else 1 / (len(SHAPES) - 1)
    return ways * math.prod(chances[row] for row, _ in nominee) / 4


def _product(nominee: Nominee, scores: np.ndarray) -> np.ndarray:
    factors = np.array([SHAPES[shape](own) for (_, shape), own in zip(nominee, scores, strict=True)], float)
    return (factors - factors.mean(axis=1, keepdims=True)).prod(axis=0)


def _score_test(nominee: Nominee, scores: np.ndarray, residuals: np.ndarray) -> float:
    """The product of correlated features varies more, so its sum would be large more often by chance."""
    lines = np.vstack([scores[[row for row, _ in nominee]] / scans.STEPS, np.ones(len(residuals))])
    product = _product(nominee, lines[:-1])
    product -= np.linalg.lstsq(lines.T, product)[0] @ lines
    return (product @ residuals) ** 2 / (product @ product * residuals.var() + 1e-9)


def _likelihood_ratio(nominee: Nominee, values: np.ndarray, known: np.ndarray, objective: Objective) -> float:
    """Of the product, beyond what is known and its features' own effects."""
    scores = np.array([_normal_scores(own) for own in values])
    without = np.vstack([known, scores, standardise(values, np.inf)[0]])
    small, large = (
        fit(columns, objective.loss, 0.1 / len(objective.outcome)).log_likelihood
        for columns in (without, np.vstack([without, _product(nominee, scores)]))
    )
    return 2 * (large - small)


def _deviances(residuals: np.ndarray, objective: Objective) -> np.ndarray:
    """Unlike a martingale residual, which stops at 1, they tell a very early death from an early one."""
    event = objective.outcome.event
    if objective.outcome.time is None:
        return residuals
    squares = -2 * (residuals + xlogy(event, (event - residuals).clip(1e-6)))
    return np.sign(residuals) * np.sqrt(squares.clip(0))


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """So that no outlier makes an interaction. Ties share their mean rank."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((counts.cumsum() - (counts - 1) / 2) / (len(values) + 1))[level]
    return scores - scores.mean()
