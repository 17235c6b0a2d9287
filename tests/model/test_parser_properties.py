"""The parser gives the value that Python's own grammar gives, or a GenewinnowError."""

import ast
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genewinnow.errors import GenewinnowError
from genewinnow.model.formula import evaluate, to_text
from genewinnow.model.parsing import parse

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
VALUES = {"a": np.float32(1.5), "b": np.float32(-7)}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
LEAVES = ["[a]", "[b]", "0", "3", "2.", ".25", "1e2", "7.5E-1"]
SOUND = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        inner.map("({})".format)
        | inner.map("-{}".format)
        | st.builds("{}{}{}".format, inner, st.sampled_from(["+", " - ", "*", " /\t"]), inner)
    ),
    max_leaves=12,
)


def by_python(node):
    """None for anything but arithmetic on numbers and [name]."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            sides = by_python(left), by_python(right)
            return None if None in sides else OPERATORS[type(op)](*sides)
        case ast.UnaryOp(ast.USub(), operand) if (value := by_python(operand)) is not None:
            return -value
        case ast.List([ast.Name(name)]):
            return VALUES[name]
        case ast.Constant(int() | float() as number):
            return np.float32(number)
    return None


def check(text):
    try:
        with np.errstate(all="ignore"):
            expected = by_python(ast.parse(text, mode="eval").body)
    except SyntaxError:
        expected = None
    if expected is None:
        with pytest.raises(GenewinnowError, match="Cannot read the formula"):
            parse(text)
    else:
        np.testing.assert_array_equal(evaluate(parse(text), VALUES), expected)


@seeded
@given(SOUND)
def test_a_sound_formula_has_pythons_value(text):
    check(text)


@seeded
@given(st.lists(st.sampled_from([*LEAVES, *"+-*/()", "**", "x"]), max_size=7))
def test_any_row_of_parts_has_pythons_value_or_is_refused(parts):
    check(" ".join(parts))


@pytest.mark.parametrize("depth", [50, 51, 300, 301, 5000, 50_000])
@pytest.mark.parametrize(
    ("before", "after", "value"),
    [
        ("(", ")", lambda depth: 1.5),
        ("-", "", lambda depth: 1.5 * (-1) ** depth),
        ("1 + (", ")", lambda depth: 1.5 + depth),
        ("1 + 1 * (", ")", lambda depth: 1.5 + depth),
        ("", " + 1", lambda depth: 1.5 + depth),
    ],
)
def test_deep_nesting_has_the_right_value_or_is_refused(before, after, value, depth):
    text = before * depth + "[a]" + after * depth
    if depth > (300 if after == " + 1" else 50):
        with pytest.raises(GenewinnowError, match=r"more than \d+"):
            parse(text)
    else:
        assert evaluate(parse(text), VALUES) == evaluate(parse(to_text(parse(text))), VALUES) == value(depth)
