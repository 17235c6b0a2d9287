"""A model's formula as a tree, with the genes of its probes."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.figures_tree import Node, draw_tree
from genewinnow.model.formula import Formula, Operation, to_text
from genewinnow.model.signature import Signature
from genewinnow.search.gp.simplify import negated

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
LONGEST_GENE = 16


def model_figure(model: Signature, genes: pd.Series) -> Figure:
    """`genes` is indexed by feature."""
    title = f"The {model.name} model: high risk at {model.threshold:g} and above"
    return draw_tree(as_node(model.trees[0], genes[genes.index.isin(model.inputs)].dropna().to_dict()), title)


def as_node(formula: Formula, genes: Mapping[str, str]) -> Node:
    if isinstance(formula, str):
        return Node(f"{formula}\n{genes[formula][:LONGEST_GENE]}" if formula in genes else formula)
    if not isinstance(formula, Operation):
        return Node(to_text(formula))
    if formula.operator in "+-" and len(terms := _terms(formula)) > 2:  # a long sum is one node
        return Node("+", [as_node(term, genes) for term in terms])
    left, right = as_node(formula.left, genes), as_node(formula.right, genes)
    if formula.operator == "*" and left.children and left.label == SIGNS["*"]:
        return Node(left.label, [*left.children, right])
    return Node(SIGNS[formula.operator], [left, right])


def _terms(formula: Formula) -> list[Formula]:
    if not isinstance(formula, Operation) or formula.operator not in "+-":
        return [formula]
    return [*_terms(formula.left), formula.right if formula.operator == "+" else negated(formula.right)]
