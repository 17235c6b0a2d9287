"""Nominates features whose curve, or product, follows what the ridge leaves unexplained.

GP over all features hardly ever meets the two or three that matter only together, as none helps alone. The
scans see small whole numbers, which sum exactly on every device.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from genewinnow.backends import Backend
from genewinnow.search.screen import blocks, largest, standardise
from genewinnow.search.triplets.bundles import make_bundles
from genewinnow.search.triplets.engine import find_extremes

LIMIT, STEPS = 2.5, 3  # scores are cut off at so many deviations, and have so many steps in one
MOST_MULTIPLY_ADDS, MOST_VALUES = 1.5e11, 2.5e7  # of the scan of pairs: about two seconds, and 150 MB
FURTHER_MULTIPLY_ADDS = 2.5e10  # of the scan of ratios, and of triples
MOST_SUSPECTS, MOST_SUSPECT_PAIRS = 2500, 50_000
HITS, LEADERS = 100, 5

# Of a standard score: itself, its soft reciprocal, a U, a bell, and five thresholds.
SHAPES: list[Callable[[np.ndarray], np.ndarray]] = [
    np.positive,
    lambda scores: scores / (scores**2 + 0.1),
    np.square,
    lambda scores: 1 / (scores**2 + 0.5),
    *(lambda scores, cut=cut: scores > cut + 0.01 for cut in (-1, -0.5, 0, 0.5, 1)),
]
LINE, RECIPROCAL = 0, 1
Nominee = tuple[tuple[int, int], ...]  # the row and shape of each factor of a product


def affordable_features(patients: int) -> int:
    return int(min(math.sqrt(2 * MOST_MULTIPLY_ADDS / patients), MOST_VALUES / patients))


def whole_scores(values: np.ndarray) -> np.ndarray:
    """Scaled twice, as outliers widen a spread."""
    scores = np.empty(values.shape, np.int8)
    for rows in blocks(values):
        scores[rows] = np.rint(STEPS * standardise(standardise(values[rows], LIMIT)[0], LIMIT)[0])
    return scores


def curves(scores: np.ndarray, residuals: np.ndarray, leaders: np.ndarray) -> Iterator[Nominee]:
    """Each row's shapes, alone and as the weight of one of the `leaders`."""
    targets = np.vstack([residuals, residuals * scores[leaders]])
    targets = standardise(targets, np.inf)[0].T
    found = np.empty((len(SHAPES), len(scores), targets.shape[1]), np.float32)
    for rows in blocks(scores):
        line = standardise(scores[rows], np.inf)[0]
        along, patients = line @ targets, line.shape[1]
        found[0, rows] = along**2 / patients
        for shape in range(1, len(SHAPES)):
            bent = SHAPES[shape](scores[rows] / np.float32(STEPS)).astype(float)
            shared = np.vecdot(bent, line) / patients
            left = np.vecdot(bent, bent) - bent.sum(axis=1) ** 2 / patients - patients * shared**2
            found[shape, rows] = (bent @ targets - shared[:, None] * along) ** 2 / (left[:, None] + 1)
    found[0, :, 0] = 0
    for target, leader in enumerate([(), *(((int(row), LINE),) for row in leaders)]):
        shapes, best = found[..., target].argmax(axis=0), found[..., target].max(axis=0)
        for row in {*largest(best, LEADERS).tolist(), *leaders.tolist()}:
            if not any(row == other for other, _ in leader) and best[row] > 0:
                yield *leader, (row, int(shapes[row]))


def pairs(scores: np.ndarray, residuals: np.ndarray, backend: Backend) -> Iterator[Nominee]:
    """A Liquid Association scan, with the residual as z."""
    for first, second in _strongest_pairs(
        scores, whole_scores(residuals[None]), HITS, backend, ends=2
    ).tolist():
        yield (first, LINE), (second, LINE)


def ratios(scores: np.ndarray, residuals: np.ndarray, backend: Backend) -> Iterator[Nominee]:
    """Of the first rows, as many as can be afforded, each over each other."""
    lines = scores[: math.isqrt(int(FURTHER_MULTIPLY_ADDS / scores.shape[1]))]
    rows = _counting(
        whole_scores(residuals[None]), lines, whole_scores(SHAPES[RECIPROCAL](lines / np.float32(STEPS)))
    )
    bundles = make_bundles(np.arange(len(lines)) + 1, 0, 1, len(lines) + 1, len(rows))
    for _, top, divisor in (find_extremes(backend, rows, bundles, HITS).triplets() - 1).tolist():
        if top != divisor - len(lines):
            yield (top, LINE), (divisor - len(lines), RECIPROCAL)


def triples(scores: np.ndarray, deviances: np.ndarray, backend: Backend) -> Iterator[Nominee]:
    """All would take minutes. But where two of the three are far from average, so is the outcome: such
    pairs are tried with every third feature.
    """
    features, signed = len(scores), whole_scores(deviances[None])
    extreme = whole_scores(deviances[None] ** 2)
    extreme = np.rint(4 * (extreme - extreme.mean())).astype(np.int8)
    centred = extreme[0] - extreme.mean(dtype=float)
    following = np.concatenate([np.abs(scores[rows]) @ centred for rows in blocks(scores)]).round(3)
    suspects = np.sort(largest(following - following.min() + 1, MOST_SUSPECTS))
    count = min(MOST_SUSPECT_PAIRS, int(FURTHER_MULTIPLY_ADDS / scores.size))
    first, second = suspects[_strongest_pairs(np.abs(scores[suspects]), extreme, count, backend, ends=1)].T
    # The kernel multiplies three rows, so the residual goes into copies of the first.
    firsts, copy = np.unique(first, return_inverse=True)
    bundles = make_bundles(second, features + copy, features + copy + 1, 0, features)
    copies = signed.astype(np.int16) * scores[firsts]
    hits = find_extremes(backend, np.vstack([scores, copies]), bundles, HITS).triplets()
    hits[:, 2] = firsts[hits[:, 2] - features]
    for rows in np.unique(np.sort(hits), axis=0).tolist():
        if len(set(rows)) == 3:
            yield tuple((row, LINE) for row in rows)


def _strongest_pairs(scores: np.ndarray, z: np.ndarray, keep: int, backend: Backend, ends: int) -> np.ndarray:
    """Rows whose product follows `z` best and, with both ends, worst."""
    seconds = np.arange(1, len(scores) + 1)
    bundles = make_bundles(seconds, 0, 1, seconds + 1, len(scores) + 1)
    hits = np.concatenate(find_extremes(backend, _counting(z, scores), bundles, keep).ends[:ends])
    return np.column_stack([hits["second"], hits["third"]]) - 1


def _counting(z: np.ndarray, *rows: np.ndarray) -> np.ndarray:
    """`z` and the rows, without the patients whose `z` is 0, as they add nothing to any product."""
    patients = z[0] != 0 if z.any() else z[0] == 0
    return np.vstack([part.compress(patients, axis=1) for part in (z, *rows)])
