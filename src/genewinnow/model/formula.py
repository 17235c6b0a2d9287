"""Formulas as trees: their value, exactly as the kernels compute it, and their text."""

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

OPERATORS = "+-*/"  # in the order of their codes in the kernels
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
LEAF = 3  # binds tighter than any operator
_FUNCTIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LEAST_NORMAL = np.finfo(np.float32).tiny


class Operation(NamedTuple):
    operator: str
    left: "Formula"
    right: "Formula"


Formula = Operation | str | float  # a str names an input
Text = tuple[str, int]  # with the precedence of its outermost operator


def leaves(formula: Formula) -> list[str | float]:
    return leaves(formula.left) + leaves(formula.right) if isinstance(formula, Operation) else [formula]


def inputs_of(*formulas: Formula) -> list[str]:
    """Each input once, in order of appearance."""
    found: dict[str, None] = {}
    waiting = list(reversed(formulas))
    while waiting:
        formula = waiting.pop()
        if isinstance(formula, Operation):
            waiting += formula.right, formula.left
        elif isinstance(formula, str):
            found[formula] = None
    return list(found)


def evaluate(formula: Formula, rows: Mapping[str, np.ndarray]) -> np.ndarray:
    """In float32 with denormals flushed. A formula with no input gives one number."""
    with np.errstate(all="ignore"):
        return _value(formula, rows)


def to_text(formula: Formula) -> str:
    """Infix, with [NAME] for an input. The order of operations is kept, since rounding depends on it."""
    return _text(formula)[0]


def _text(formula: Formula) -> Text:
    if isinstance(formula, Operation):
        return joined(formula.operator, _text(formula.left), _text(formula.right))
    if isinstance(formula, str):
        return "[" + formula.replace("]", "]]") + "]", LEAF
    return str(np.float32(formula)).removesuffix(".0"), LEAF


def joined(symbol: str, left: Text, right: Text) -> Text:
    level = PRECEDENCE[symbol]
    first = f"({left[0]})" if left[1] < level else left[0]
    second = f"({right[0]})" if right[1] <= level or right[0][0] == "-" else right[0]
    return f"{first} {symbol} {second}", level


def _value(formula: Formula, rows: Mapping[str, np.ndarray]) -> Any:
    if isinstance(formula, Operation):
        value = _FUNCTIONS[formula.operator](_value(formula.left, rows), _value(formula.right, rows))
    else:
        value = np.float32(rows[formula] if isinstance(formula, str) else formula)
    return _flushed(value)


def _flushed(value: Any) -> Any:
    return value * (abs(value) >= _LEAST_NORMAL)  # multiplying keeps NaN, and the sign of a flushed zero
