"""Makes a formula easier to read."""

import math
from collections.abc import Mapping

from genewinnow.model.formula import Formula, Operation, evaluate


def simplify(formula: Formula) -> Formula:
    """Changes no value that the formula takes on finite inputs."""
    if not isinstance(formula, Operation):
        return formula
    operator, left, right = formula.operator, simplify(formula.left), simplify(formula.right)
    if isinstance(left, float) and isinstance(right, float):
        folded = float(evaluate(Operation(operator, left, right), {}))
        return folded if math.isfinite(folded) else Operation(operator, left, right)
    # Adding 0 is left alone: it turns -0 into 0, and so flips the sign of a later division by it.
    if operator in "*/" and right == 1.0:
        return left
    if operator == "*" and left == 1.0:
        return right
    if operator == "-" and isinstance(left, str) and left == right:
        return 0.0
    if operator == "+" and isinstance(left, str) and left == right:
        return Operation("*", 2.0, left)
    # Coefficients read best in front, and offsets at the end.
    if (operator == "*" and isinstance(right, float)) or (operator == "+" and isinstance(left, float)):
        left, right = right, left
    if operator in "+-" and isinstance(right, float) and right < 0:
        return Operation("-" if operator == "+" else "+", left, -right)
    return Operation(operator, left, right)


def collect_terms(formula: Formula) -> Formula:
    """Opens brackets and sums the multiples of each term. The algebra is exact; the rounding is not."""
    terms = _weighted_terms(formula)
    offset = terms.pop(1.0, 0.0)
    return weighted_sum({term: weight for term, weight in (terms | {1.0: offset}).items() if weight})


def weighted_sum(terms: Mapping[Formula, float]) -> Formula:
    """The term 1.0 stands for an offset."""
    total: Formula | None = None
    for term, weight in terms.items():
        product = _scaled(term, weight if total is None else abs(weight))
        total = product if total is None else Operation("+" if weight >= 0 else "-", total, product)
    return 0.0 if total is None else total


def negated(formula: Formula) -> Formula:
    return _scaled(formula, -1.0)


def _scaled(formula: Formula, factor: float) -> Formula:
    """The factor goes in front of a product or quotient, which then needs no brackets."""
    if factor == 1:
        return formula
    if isinstance(formula, float):
        return factor * formula
    if isinstance(formula, Operation) and formula.operator in "*/":
        return Operation(formula.operator, _scaled(formula.left, factor), formula.right)
    return Operation("*", factor, formula)


def _weighted_terms(formula: Formula) -> dict[Formula, float]:
    if not isinstance(formula, Operation):
        return {formula: 1.0} if isinstance(formula, str) else {1.0: formula}
    left, right = _weighted_terms(formula.left), _weighted_terms(formula.right)
    if formula.operator in "+-":
        sign = 1 if formula.operator == "+" else -1
        return {term: left.get(term, 0) + sign * right.get(term, 0) for term in left | right}
    if list(right) == [1.0] and right[1.0]:
        factor = right[1.0] if formula.operator == "*" else 1 / right[1.0]
        return {term: weight * factor for term, weight in left.items()}
    if list(left) == [1.0] and formula.operator == "*":
        return {term: weight * left[1.0] for term, weight in right.items()}
    (top, above), (bottom, below) = _factored(left, formula.left), _factored(right, formula.right)
    return {
        Operation(formula.operator, top, bottom): above * below if formula.operator == "*" else above / below
    }


def _factored(terms: dict[Formula, float], formula: Formula) -> tuple[Formula, float]:
    """An operand as one term and its weight, which is never 0."""
    return (
        next(iter(terms.items()))
        if len(terms) == 1 and all(terms.values())
        else (collect_terms(formula), 1.0)
    )


def round_constants(formula: Formula, digits: int) -> Formula:
    if isinstance(formula, Operation):
        left, right = round_constants(formula.left, digits), round_constants(formula.right, digits)
        return Operation(formula.operator, left, right)
    return formula if isinstance(formula, str) else float(f"{formula:.{digits}g}")
