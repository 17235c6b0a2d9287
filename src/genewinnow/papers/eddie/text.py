"""A tree as text. Thresholds keep every digit, so the text gives the saved decisions."""

import numpy as np

from genewinnow.papers.eddie.trees import Tree

DECISIONS = {"buy": "BUY", "wait": "DO NOT BUY"}


def tree_text(tree: Tree, indent: str = "") -> str:
    if tree.kind != "if":
        return f"{indent}{DECISIONS[tree.kind]}\n"
    condition, then, otherwise = tree.children
    return (
        f"{indent}IF {_condition_text(condition)}\n{tree_text(then, indent + '    ')}"
        f"{indent}ELSE\n{tree_text(otherwise, indent + '    ')}"
    )


def _condition_text(tree: Tree) -> str:
    if tree.kind == "test":
        return f"{tree.indicator}({tree.period}) {tree.relation} {np.float32(tree.threshold)!s}"
    parts = [
        _condition_text(child)
        if child.kind == "test" and tree.kind != "not"
        else f"({_condition_text(child)})"
        for child in tree.children
    ]
    return f"NOT {parts[0]}" if tree.kind == "not" else f" {tree.kind.upper()} ".join(parts)
