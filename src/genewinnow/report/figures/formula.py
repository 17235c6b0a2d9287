"""A model's formula as a tree, or a long one as its terms' weights, with the genes of its probes."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from genewinnow.figures import BLUE, GREY, VERMILION, plain, titled_figure
from genewinnow.figures_tree import Node, draw_tree
from genewinnow.model.formula import Formula, Operation, inputs_of, leaves, to_text
from genewinnow.model.signature import Signature
from genewinnow.search.gp.simplify import negated

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
LONGEST_GENE = 16
MOST_LEAVES = 24  # of a sum's tree; a wider one cannot be read
MOST_ROWS = 34  # of a column of bars


def model_figure(model: Signature, genes: pd.Series) -> Figure:
    """`genes` is indexed by feature."""
    title = f"The {model.name} model: high risk at {model.threshold:g} and above"
    tree, known = model.trees[0], genes[genes.index.isin(model.inputs)].dropna()
    known = known[known != known.index].to_dict()
    if len(leaves(tree)) > MOST_LEAVES and len(terms := _terms(tree)) > 2:
        return _weights_figure(terms, known, title)
    return draw_tree(as_node(tree, known), title)


def _weights_figure(terms: list[Formula], genes: Mapping[str, str], title: str) -> Figure:
    """By weight. Non-linear terms come first and in grey, as their weights have other units."""
    bars = sorted((_bar(term, genes) for term in terms), key=lambda bar: (bar[2] != GREY, -bar[1]))
    columns = math.ceil(len(bars) / MOST_ROWS)
    rows = math.ceil(len(bars) / columns)
    figure = titled_figure(title, max(6.0, 3.3 * columns), 1.0 + 0.19 * rows)
    for column, axes in enumerate(figure.subplots(1, columns, sharex=True, squeeze=False)[0]):
        labels, weights, colours = zip(*bars[column * rows : (column + 1) * rows], strict=True)
        axes.barh(range(len(labels)), weights, 0.7, color=colours)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set_yticks(range(len(labels)), [plain(label) for label in labels], fontsize=8.5)
        axes.set(ylim=(rows - 0.4, -0.6), xlabel="Weight in the formula")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    return figure


def _bar(term: Formula, genes: Mapping[str, str]) -> tuple[str, float, str]:
    """Its label, weight and colour."""
    names = [f"{name} ({genes[name][:LONGEST_GENE]})" if name in genes else name for name in inputs_of(term)]
    parts, label = leaves(term), ", ".join(names)[:48]
    weight = parts[0] if isinstance(parts[0], float) else 1.0
    if sum(isinstance(part, str) for part in parts) != 1:
        return f"f({label})" if names else "constant", weight, GREY
    return label, weight, VERMILION if weight > 0 else BLUE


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
