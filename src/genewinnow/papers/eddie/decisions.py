"""What a finished tree decides on each day, how good that is, and the tree without its idle parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genewinnow.papers.eddie.engine import Days
from genewinnow.papers.eddie.trees import INDICATORS, Tree

COMPARISONS = {">": np.greater, "<": np.less, "=": np.equal}


def decide(tree: Tree, days: Days) -> np.ndarray:
    """The days on which a tree buys, or a condition holds."""
    parts = [decide(child, days) for child in tree.children]
    match tree.kind:
        case "test":
            values = days.indicators[INDICATORS.index(tree.indicator), tree.period - days.min_period]
            return COMPARISONS[tree.relation](values, np.float32(tree.threshold))
        case "if":
            return np.where(*parts)
        case "and":
            return parts[0] & parts[1]
        case "or":
            return parts[0] | parts[1]
        case "not":
            return ~parts[0]
    return np.full(len(days.signals), tree.kind == "buy")


def rates(buys: np.ndarray, signals: np.ndarray, weights: Sequence[float]) -> dict[str, float]:
    """The rates of correctness, missing chances and failure, and the fitness. A rate of no cases is 0."""
    rc = float(np.mean(buys == signals))
    rmc = float(np.mean(~buys[signals])) if signals.any() else 0.0
    rf = float(np.mean(~signals[buys])) if buys.any() else 0.0
    return {"rc": rc, "rmc": rmc, "rf": rf, "fitness": weights[0] * rc - weights[1] * rmc - weights[2] * rf}


def prune(tree: Tree, days: Days) -> Tree:
    """A tree with the same decisions on these days, in which no part can stand in for its parent."""
    while (shorter := _prune(tree, days, np.ones(len(days.signals), bool))) != tree:
        tree = shorter
    return tree


def _prune(tree: Tree, days: Days, matters: np.ndarray) -> Tree:
    """Keeps the subtree's values on the days where they matter to the whole tree."""
    values = decide(tree, days)[matters]
    for part in _stand_ins(tree):
        if np.array_equal(decide(part, days)[matters], values):
            return _prune(part, days, matters)
    children = list(tree.children)
    for place, child in enumerate(tree.children):
        children[place] = _prune(child, days, matters & _decisive_days(tree.kind, children, place, days))
    return replace(tree, children=tuple(children))


def _stand_ins(tree: Tree) -> tuple[Tree, ...]:
    if tree.kind == "not":
        return tree.children[0].children if tree.children[0].kind == "not" else ()
    return tree.children[1:] if tree.kind == "if" else tree.children


def _decisive_days(kind: str, children: list[Tree], place: int, days: Days) -> np.ndarray | bool:
    """The days on which the child at `place` decides its parent's value."""
    if kind == "not":
        return True
    if kind != "if":
        return decide(children[1 - place], days) == (kind == "and")
    if place == 0:
        return decide(children[1], days) != decide(children[2], days)
    return decide(children[0], days) == (place == 1)
