"""A formula on measured values, rewritten for the centred values that models take."""

from collections.abc import Mapping

import numpy as np

from genewinnow.model.formula import Formula, Operation


def uncentred(formula: Formula, means: Mapping[str, float]) -> Formula:
    """The means of a weighted sum join in one constant, so that it grows no longer and keeps its ties."""
    return _whole(*_split(formula, means))


def _split(formula: Formula, means: Mapping[str, float]) -> tuple[Formula | None, float]:
    """The part that varies, if any, and a constant to add to it."""
    if isinstance(formula, str):
        return formula, means[formula]
    if not isinstance(formula, Operation):
        return None, float(np.float32(formula))
    symbol, (left, a), (right, b) = formula.operator, *(_split(side, means) for side in formula[1:])
    if symbol in "+-":
        constant = a + b if symbol == "+" else a - b
        if right is None or (left is None and symbol == "+"):
            return left or right, constant
        return Operation(symbol, left or 0.0, right), constant
    if right is None and (symbol == "*" or b):
        return left and Operation(symbol, left, b), a * b if symbol == "*" else a / b
    if left is None and symbol == "*":
        return right and Operation(symbol, a, right), a * b
    return Operation(symbol, _whole(left, a), _whole(right, b)), 0.0


def _whole(varying: Formula | None, constant: float) -> Formula:
    if varying is None:
        return constant
    return Operation("+" if constant > 0 else "-", varying, abs(constant)) if constant else varying
