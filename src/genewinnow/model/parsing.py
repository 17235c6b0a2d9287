"""Reads the text of a formula. Nothing is ever passed to `eval`."""

import re
from functools import lru_cache
from itertools import islice
from typing import NoReturn

import numpy as np

from genewinnow.errors import GenewinnowError
from genewinnow.model.formula import PRECEDENCE, Formula, Operation

MAX_TOKENS = 20_000
MAX_DEPTH = 300  # which a sum of so many terms has; keeps every walk within Python's recursion limit
MAX_NESTING = 50
_LARGEST = float(np.finfo(np.float32).max) * (1 + 1e-8)
# A name, a number or a symbol. Anything else takes the rest of the text, and is no part of the group.
_TOKEN = re.compile(
    r"(\[(?:[^\]]++|\]\])++\]|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|[-+*/()])|\S.*", re.DOTALL
)
_NEGATE, _END = "negate", ""
_BINDING = {"(": 0, **PRECEDENCE, _NEGATE: 3}
_CLOSING = {")": 1, _END: 1, **PRECEDENCE}  # each completes the waiting operators that bind so tightly


@lru_cache(maxsize=2**14)  # winners are read for the counts, the committee and its file
def parse(text: str) -> Formula:
    """Numbers, [NAME], + - * / and round brackets, with the usual precedence."""
    waiting: list[tuple[str, Formula]] = []  # operators, each with its left operand, and open brackets
    value: Formula | None = None
    for place, token in enumerate(tokens := _tokens(text)):
        if value is None and token in ("(", "-"):
            waiting.append(("(" if token == "(" else _NEGATE, -1.0))
            if len(waiting) > MAX_NESTING and sum(old not in PRECEDENCE for old, _ in waiting) > MAX_NESTING:
                _fail(text, place + 1, f"it nests more than {MAX_NESTING} deep")
        elif value is None:
            value = _leaf(token, text, place)
        elif token in _CLOSING:
            while waiting and _BINDING[waiting[-1][0]] >= _CLOSING[token]:
                symbol, left = waiting.pop()
                value = _negated(value) if symbol == _NEGATE else Operation(symbol, left, value)
            if token in PRECEDENCE:
                waiting.append((token, value))
                value = None
            elif token == ")" and waiting:
                waiting.pop()
            elif token == ")" or waiting:
                _fail(text, place, "a bracket is not closed" if waiting else "a bracket was not opened")
        else:
            _fail(text, place, "an operator is missing")
    assert value is not None
    if len(tokens) > MAX_DEPTH and _depth(value) > MAX_DEPTH:
        _fail(text, len(tokens), f"it chains more than {MAX_DEPTH} operations. Bracket its terms in groups")
    return value


def _depth(formula: Formula) -> int:
    depth, level = 0, [formula]
    while level := [side for own in level if isinstance(own, Operation) for side in own[1:]]:
        depth += 1
    return depth


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.split(text, MAX_TOKENS + 1)[1::2]
    if len(tokens) > MAX_TOKENS:
        _fail(text, MAX_TOKENS, f"it has more than {MAX_TOKENS} parts")
    if None in tokens:
        _fail(
            text,
            len(tokens) - 1,
            "only numbers, + - * /, brackets and features written as [NAME] are allowed",
        )
    return [*tokens, _END]


def _leaf(token: str, text: str, place: int) -> str | float:
    if token in _CLOSING:
        _fail(text, place, "a number or a [NAME] is missing")
    if token[0] == "[":
        return token[1:-1].replace("]]", "]")
    if (number := float(token)) > _LARGEST:
        _fail(text, place, "a number is too large for float32")
    return number


def _negated(value: Formula) -> Formula:
    return -value if isinstance(value, float) else Operation("*", -1.0, value)


def _fail(text: str, token: int, cause: str) -> NoReturn:
    text = text.rstrip()
    found = next(islice(_TOKEN.finditer(text), token, None), None)
    position, shown = found.start() if found else len(text), text if len(text) <= 80 else text[:77] + "..."
    raise GenewinnowError(f"Cannot read the formula {shown!r} at character {position + 1}: {cause}")
