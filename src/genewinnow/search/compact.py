"""The compact model: a short formula that imitates the committee.

On its training patients the committee partly repeats their outcomes, and genes chosen to imitate that would
be chosen by chance. So the target is the score that it would give each patient had it not seen them.
"""

import numpy as np

from genewinnow.model.formula import Formula, Operation, to_text
from genewinnow.model.signature import Signature
from genewinnow.search.committee import Blend, threshold
from genewinnow.search.gp.simplify import round_constants, weighted_sum

OPTIMISM_REMOVED = 0.75  # the rest favours features with evidence of their own
# How far the terms' correlations are shrunk toward none. Much shrinkage picks several genes of one module,
# whose noise then averages out.
SHRINKAGE_TO_CHOOSE, SHRINKAGE_TO_WEIGH = 0.5, 0.2
LEAST_GAIN = 0.00001  # of what is explained already, for a term to be worth a feature

Term = tuple[str, ...]  # one feature, or the product of two


def compact_model(blend: Blend, max_inputs: int) -> Signature:
    ridge, screened = blend.ridge, blend.screen.matrix
    terms: list[Term] = [*zip(screened.features.tolist()), *blend.pairs]
    to_choose, to_weigh = _covariances(blend, SHRINKAGE_TO_CHOOSE, SHRINKAGE_TO_WEIGH)
    chosen = choose_terms(terms, ridge.terms, to_choose, max_inputs)
    among = _correlations(ridge.terms[chosen], list(range(len(chosen))), SHRINKAGE_TO_WEIGH)
    weights = np.linalg.solve(among, to_weigh[chosen])
    weights /= ((weights @ ridge.terms[chosen]).std() or 1.0) * ridge.spreads[chosen]
    products: list[Formula] = [
        Operation("*", *terms[i]) if len(terms[i]) == 2 else terms[i][0] for i in chosen
    ]
    formula = to_text(round_constants(weighted_sum(dict(zip(products, weights.tolist(), strict=True))), 3))
    model = Signature("compact", [formula])
    details = {"funnel": [*blend.funnel, ["in the compact formula", len(model.inputs)]]}
    return Signature("compact", [formula], threshold(model.score(screened), blend.objective), details=details)


def choose_terms(terms: list[Term], rows: np.ndarray, covariances: np.ndarray, max_inputs: int) -> list[int]:
    """Forward least squares on the covariances with a target, by the gain for each new feature."""
    new, left, explained = np.fromiter(map(len, terms), int), np.ones(len(terms)), 0.0
    firsts, lasts = (np.array([term[end] for term in terms], object) for end in (0, -1))
    taken: set[str] = set()
    chosen: list[int] = []
    directions: list[np.ndarray] = []
    while True:
        gains = np.where(new <= max_inputs, covariances**2 / left / np.maximum(new, 1), -1)
        gains[chosen] = -1
        best = int(gains.astype(np.float32).argmax())
        if chosen and gains[best] <= LEAST_GAIN * explained:
            return chosen
        chosen.append(best)
        explained += covariances[best] ** 2 / left[best]
        for name in set(terms[best]) - taken:
            new -= (firsts == name) | (lasts == name)
            max_inputs -= 1
            taken.add(name)
        shared = _correlations(rows, [best], SHRINKAGE_TO_CHOOSE)[:, 0]
        directions.append((shared - sum(old * old[best] for old in directions)) / np.sqrt(left[best]))
        covariances = covariances - directions[-1] * covariances[best] / np.sqrt(left[best])
        left = (left - directions[-1] ** 2).clip(1e-9)


def _covariances(blend: Blend, *shrinkages: float) -> list[np.ndarray]:
    """Of each term with the committee's score of a new patient, under each shrinkage."""
    rows, sparse = blend.ridge.terms, blend.ridge.sparse
    standouts, patients = np.flatnonzero(sparse), rows.shape[1]
    dense = rows @ (blend.dense_scores - OPTIMISM_REMOVED * blend.optimism) / patients
    with_others = rows @ (sparse[standouts] @ rows[standouts]) / patients
    with_others[standouts] -= sparse[standouts] * np.vecdot(rows[standouts], rows[standouts]) / patients
    return [dense + sparse + (1 - shrinkage) * with_others for shrinkage in shrinkages]


def _correlations(rows: np.ndarray, some: list[int], shrinkage: float) -> np.ndarray:
    """All rows × some of them."""
    found = rows @ rows[some].T * ((1 - shrinkage) / rows.shape[1])
    found[some, range(len(some))] = 1
    return found
