"""The compact model: a short formula that imitates the ridge and its non-linear terms.

On its training patients the ridge partly repeats their outcomes, and genes chosen to imitate that would be
chosen by chance. So they are chosen by the correlations that new patients would show.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import numpy as np

from genewinnow.config.search import MOST_INPUTS
from genewinnow.model.formula import Formula, evaluate, to_text
from genewinnow.model.signature import Signature
from genewinnow.search.balance import balanced_order, balanced_weights, rounded_to_zero
from genewinnow.search.blend import Blend, threshold
from genewinnow.search.forward import Forward
from genewinnow.search.gp.simplify import round_constants, weighted_sum

ENOUGH = 0.99  # of what the most genes would explain, for `auto`
SPARSE = 0.8  # where the standouts give this much of the score, further genes imitate noise
LEAST_GAIN = 0.005  # of what is explained already, for a gene to be worth its place beside them
BALANCED = 0.95  # of what free weights explain, for those that sum to zero to take their place
MOST_BALANCED = 32  # genes: a longer formula is scored from whole profiles, whose level is corrected
DIGITS = 3
Size = int | Literal["auto"]


def compact_models(blend: Blend, sizes: Iterable[Size], balance: bool = True) -> dict[Size, Signature]:
    """One with at most each number of inputs. Only a model for new samples needs to `balance` its weights."""
    sizes = list(sizes)
    path = _Path(blend, max(MOST_INPUTS if size == "auto" else size for size in sizes))
    return {size: path.model(path.enough if size == "auto" else size, balance) for size in sizes}


class _Path:
    """Forward least squares on the features, whose `order` and `gains` serve every size."""

    def __init__(self, blend: Blend, longest: int) -> None:
        self.blend, ridge = blend, blend.ridge
        factors, own = ridge.screen.factors, ridge.screen.unique
        self.covariances = factors @ (ridge.weights @ factors) + own * ridge.weights
        self.term_gains = ridge.term_weights**2 * blend.term_values.var(axis=1)
        forward = Forward(ridge.screen, self.covariances, longest)
        self.order = forward.order
        self.gains: list[float] = []

        least = LEAST_GAIN if ridge.sparse_share >= SPARSE else 1e-9
        for _ in range(min(longest, len(own))):
            gains = forward.gains()
            gains[self.order] = -1
            best = int(gains.astype(np.float32).argmax())
            if self.order and gains[best] <= least * (sum(self.gains) + self.term_gains.sum()):
                break
            self.gains.append(gains[best])
            forward.take(best)

    @property
    def enough(self) -> int:
        explained = self.term_gains.sum() + np.cumsum(self.gains)
        genes = self.order[: 1 + np.argmax(explained >= ENOUGH * explained[-1])]
        return min(MOST_INPUTS, len(self._inputs(range(len(self.term_gains))).union(genes)))

    @cached_property
    def balanced(self) -> list[int]:
        return balanced_order(self.blend.ridge.screen, self.covariances, min(len(self.order), MOST_BALANCED))

    def model(self, size: int, balance: bool) -> Signature:
        blend, ridge = self.blend, self.blend.ridge
        terms: list[int] = []
        for term in np.argsort(-self.term_gains.astype(np.float32), kind="stable").tolist():
            if self._worth([*terms, term], size) > self._worth(terms, size):
                terms.append(term)
        genes = [self.order[step] for step in self._steps(terms, size)]
        genes += sorted(self._inputs(terms).difference(genes))
        weights, is_balanced = np.linalg.solve(self._among(genes), self.covariances[genes]), False
        may_balance = balance and not terms and len(genes) <= MOST_BALANCED
        if may_balance and len(others := self.balanced[: len(genes)]) > 1:
            covariances = self.covariances[others]
            zero_sum = balanced_weights(self._among(others), covariances, ridge.screen.spreads[others])
            if is_balanced := bool(zero_sum @ covariances > BALANCED * weights @ self.covariances[genes]):
                genes, weights = others, zero_sum
        spread = (
            weights @ ridge.screen.scores[genes] + ridge.term_weights[terms] @ blend.term_values[terms]
        ).std() or 1.0

        own, names = self._inputs(terms), ridge.space.training.features[ridge.screen.rows[genes]].tolist()
        parts: dict[Formula, float] = {
            blend.terms[i].formula: float(ridge.term_weights[i] / spread) for i in terms
        }
        for gene, name, weight in zip(genes, names, weights / spread, strict=True):
            if gene not in own or weight**2 > LEAST_GAIN:
                parts[name] = float(weight / ridge.screen.spreads[gene])
        if is_balanced:
            formula = weighted_sum(rounded_to_zero(parts, DIGITS))
        else:
            formula = round_constants(weighted_sum(parts), DIGITS)
        scores = evaluate(
            formula, dict(zip(names, ridge.space.training.values[ridge.screen.rows[genes]], strict=True))
        )
        details = blend.details(
            {"weighed by the ridge": len(ridge.weights), "in the compact formula": len(genes)}
        )
        details |= {"terms": [details["terms"][term] for term in terms], "balanced": is_balanced}
        return Signature("compact", [to_text(formula)], threshold(scores, blend.objective), details=details)

    def _among(self, genes: list[int]) -> np.ndarray:
        correlations = (factors := self.blend.ridge.screen.factors[genes]) @ factors.T
        np.fill_diagonal(correlations, 1)
        return correlations

    def _inputs(self, terms: Iterable[int]) -> set[int]:
        names = [name for term in terms for name in self.blend.terms[term].inputs]
        return set(self.blend.features.get_indexer(names).tolist()) if names else set()

    def _steps(self, terms: list[int], size: int) -> list[int]:
        """Of the path, that fit beside the terms. Their own features cost nothing."""
        own = self._inputs(terms)
        spent = np.cumsum([gene not in own for gene in self.order]) + len(own)
        return [step for step, gene in enumerate(self.order) if gene in own or spent[step] <= size]

    def _worth(self, terms: list[int], size: int) -> float:
        if len(self._inputs(terms)) > size:
            return -1.0
        return self.term_gains[terms].sum() + sum(self.gains[step] for step in self._steps(terms, size))
