"""EDDIE's grammar as Python objects, and the prefix arrays of kernels/eddie/tree.h."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genewinnow.errors import GenewinnowError

INDICATORS = ("MA", "TBR", "FLR", "Vol", "Mom", "MomMA")
RELATIONS = (">", "<", "=")
MAX_DEPTH = 10
MAX_PERIOD = 255

# For each kind, in the kernel's order: whether it is a condition, and the same for each of its children.
GRAMMAR = {
    "if": (False, (True, False, False)),
    "wait": (False, ()),
    "buy": (False, ()),
    "and": (True, (True, True)),
    "or": (True, (True, True)),
    "not": (True, (True,)),
    "test": (True, ()),
}
KINDS = tuple(GRAMMAR)
NODE = np.dtype(
    [(name, "u1") for name in ("kind", "indicator", "period", "relation")]
    + [("threshold", "f4")]
    + [(name, "u2") for name in ("size", "tests", "height", "unused")]
)


@dataclass(frozen=True)
class Tree:
    """A decision tree or a condition. The last four fields belong to the kind `test`."""

    kind: str
    children: tuple["Tree", ...] = ()
    indicator: str = "MA"
    period: int = 0
    relation: str = ">"
    threshold: float = 0.0

    def nodes(self) -> Iterator["Tree"]:
        yield self
        for child in self.children:
            yield from child.nodes()


BUY, WAIT = Tree("buy"), Tree("wait")


def encode(tree: Tree) -> np.ndarray:
    """The tree's nodes in prefix order. A tree outside the grammar is refused."""
    if tree.kind != "if":
        raise GenewinnowError(f"Malformed tree: its root must be an `if`, not {tree.kind!r}")
    return np.array(_rows(tree, False, 1), NODE)


def decode(nodes: np.ndarray) -> Tree:
    """The tree at the start of an array that a kernel or `encode` wrote."""
    rows = iter(nodes[: nodes["size"][0]].tolist())

    def read() -> Tree:
        number, indicator, period, relation, threshold, *_ = next(rows)
        children = tuple(read() for _ in GRAMMAR[KINDS[number]][1])
        return Tree(KINDS[number], children, INDICATORS[indicator], period, RELATIONS[relation], threshold)

    return read()


def _rows(tree: Tree, condition: bool, depth: int) -> list[tuple]:
    if depth > MAX_DEPTH:
        raise GenewinnowError(f"Malformed tree: it is deeper than {MAX_DEPTH}")
    is_condition, wanted = GRAMMAR.get(tree.kind, (None, ()))
    if is_condition != condition or len(tree.children) != len(wanted):
        raise GenewinnowError(
            f"Malformed tree: {tree.kind!r} with {len(tree.children)} children stands at depth {depth}, "
            f"where a {'condition' if condition else 'decision or an if'} is needed"
        )
    if not (tree.indicator in INDICATORS and tree.relation in RELATIONS and 0 <= tree.period <= MAX_PERIOD):
        raise GenewinnowError(f"Malformed tree: no test is {tree.indicator}({tree.period}) {tree.relation}")
    below = [_rows(child, sort, depth + 1) for child, sort in zip(tree.children, wanted, strict=True)]
    size = 1 + sum(map(len, below))
    tests = (tree.kind == "test") + sum(rows[0][6] for rows in below)
    height = 1 + max((rows[0][7] for rows in below), default=0)
    test = (INDICATORS.index(tree.indicator), tree.period, RELATIONS.index(tree.relation), tree.threshold)
    return [(KINDS.index(tree.kind), *test, size, tests, height, 0), *(row for rows in below for row in rows)]
