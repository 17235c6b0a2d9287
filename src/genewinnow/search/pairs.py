"""Finds pairs of features whose product predicts the outcome beyond their own effects.

Few winners of a first pass hit on such a pair, as neither feature helps alone, and their votes would drown.
A Liquid Association scan, with the residual as z, ranks all pairs. A likelihood-ratio test confirms them.
"""

import math

import numpy as np
from scipy.special import chdtri, ndtri

from genewinnow.backends import Backend
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.objective import Objective
from genewinnow.search.ridge import Pair, affordable_features, fit_ridge
from genewinnow.search.screen import Screen, blocks, largest, spread_and_association, standardise
from genewinnow.search.triplets.bundles import make_bundles
from genewinnow.search.triplets.engine import find_extremes
from genewinnow.stats.likelihood import fit

MAX_PAIRS = 4
FAMILY_ERROR = 0.05
FEWEST_EVENTS = 10  # or patients in the smaller class
MOST_MULTIPLY_ADDS, MOST_VALUES = 1.5e11, 2.5e7  # of the scan: about three seconds, and 200 MB
MAIN_EFFECTS = (3000, 2e9)  # the most features of their ridge, and its most multiply-adds
HITS, MOST_TESTS = 300, 25
WORTH_A_TEST = 0.5  # of the test's critical value, in the scan
SCAN_LIMIT, SCAN_STEPS = 2.5, 3  # scores are cut off at so many deviations, and have so many steps in one
SMALL_SAMPLE = 6  # in events; set by simulation, as the chi-squared tail is too thin this far out


def interacting_pairs(
    training: FeatureMatrix, objective: Objective, backend: Backend, level: float = FAMILY_ERROR
) -> list[Pair]:
    """The strongest pairs, sharing no feature. The chance of a false one is at most `level` (Bonferroni).

    Of more features than the scan can afford, the most variable are tested.
    """
    patients, events = len(training.samples), int(objective.outcome.event.sum())
    if objective.outcome.time is None:
        events = min(events, patients - events)
    affordable = int(min(math.sqrt(2 * MOST_MULTIPLY_ADDS / patients), MOST_VALUES / patients))
    rows = np.sort(largest(spread_and_association(training.values, objective.residuals)[0], affordable))
    if events < FEWEST_EVENTS or len(rows) < 2:
        return []
    quantile = chdtri(1, level / math.comb(len(rows), 2))
    screen = Screen.of(training, objective, affordable_features(patients, *MAIN_EFFECTS))
    known = fit_ridge(screen, objective).left_out_scores[
        None
    ]  # main effects would mask pairs, and mimic them
    residuals = objective.loss.residuals(fit(known, objective.loss).weights @ known).round(6)
    pairs: list[Pair] = []
    tests = 0
    for hit in _scan(training.values, rows, residuals, backend, WORTH_A_TEST * quantile):
        pair = training.features[hit[0]], training.features[hit[1]]
        if any(name in taken for taken in pairs for name in pair):
            continue
        scores = np.array([_normal_scores(values) for values in training.values[hit]])
        without = np.vstack([known, scores, standardise(training.values[hit], np.inf)[0]])
        both = np.vstack([without, scores.prod(axis=0)])
        small, large = (
            fit(terms, objective.loss, 0.1 / patients).log_likelihood for terms in (without, both)
        )
        if 2 * (large - small) > quantile * (1 + SMALL_SAMPLE / events):
            pairs.append(pair)
            known = np.vstack([known, both[-1]])  # two modules that interact need only one pair
        tests += 1
        if len(pairs) == MAX_PAIRS or tests == MOST_TESTS:
            break
    return pairs


def _scan(
    values: np.ndarray, rows: np.ndarray, residuals: np.ndarray, backend: Backend, least: float
) -> np.ndarray:
    """Pairs of `rows` whose product's score test reaches a chi-squared of `least`, the strongest first."""
    scores = np.empty((1 + len(rows), len(residuals)), np.float32)
    scores[:1] = _whole_scores(residuals[None])
    for block in blocks(scores[1:]):
        scores[1:][block] = _whole_scores(values[rows[block]])
    seconds = np.arange(1, len(scores))
    found = find_extremes(backend, scores, make_bundles(seconds, 0, 1, seconds + 1, len(scores)), HITS)
    hits = found.triplets()[:, 1:]
    # The product of correlated features varies more, so its sum would be large more often by chance.
    products = standardise(scores[hits[:, 0]] * scores[hits[:, 1]], np.inf)[0]
    statistics = ((products @ residuals) ** 2 / (residuals @ residuals or 1.0)).round(6)
    return rows[hits[np.argsort(-statistics, kind="stable")[: (statistics >= least).sum()]] - 1]


def _whole_scores(values: np.ndarray) -> np.ndarray:
    """Small whole numbers, which sum exactly on every device. Scaled twice, as outliers widen a spread."""
    return np.rint(SCAN_STEPS * standardise(standardise(values, SCAN_LIMIT)[0], SCAN_LIMIT)[0])


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """So that no outlier makes an interaction. Ties share their mean rank."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((counts.cumsum() - (counts - 1) / 2) / (len(values) + 1))[level]
    return scores - scores.mean()
