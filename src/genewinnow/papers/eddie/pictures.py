"""EDDIE's figures: a tree, its signals on the price chart, and the rates of all runs."""

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from genewinnow.figures import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, new_figure, plain
from genewinnow.figures_tree import Node, draw_tree
from genewinnow.papers.eddie.text import DECISIONS
from genewinnow.papers.eddie.trees import MAX_DEPTH, Tree

MOST_LEAVES = 36  # more would make the picture too wide to read
SET_NAMES = {"train": "Training days", "test": "Test days"}
RATE_NAMES = {
    "rc": "RC: correct\n(higher is better)",
    "rmc": "RMC: missed chances\n(lower is better)",
    "rf": "RF: failed buys\n(lower is better)",
    "fitness": "Fitness\n(higher is better)",
}


def tree_figure(tree: Tree, title: str) -> Figure:
    """A large tree is cut at the deepest level that fits."""
    roots = (_node(tree, levels) for levels in range(MAX_DEPTH, 0, -1))
    root = next(root for root in roots if _leaves(root) <= MOST_LEAVES)
    cut = "" if root == _node(tree, MAX_DEPTH) else "; best_tree.txt has the parts marked …"
    return draw_tree(root, f"{title}\nUnder each IF: its condition, then, else{cut}")


def _node(tree: Tree, levels: int) -> Node:
    if tree.kind == "test":
        return Node(f"{tree.indicator}({tree.period})\n{tree.relation} {tree.threshold:.4g}")
    if tree.kind in DECISIONS:
        return Node(DECISIONS[tree.kind].replace("NOT ", "NOT\n"))
    if levels == 1:
        return Node(f"{tree.kind.upper()} …")
    return Node(tree.kind.upper(), [_node(child, levels - 1) for child in tree.children])


def _leaves(node: Node) -> int:
    return sum(map(_leaves, node.children)) or 1


def signals_figure(daily: pd.DataFrame, title: str) -> Figure:
    figure = new_figure(9, 6.2)
    marks = {
        (1, 1): ("bought, and it rose", "^", GREEN),
        (1, 0): ("bought in vain", "x", VERMILION),
        (0, 1): ("a missed chance", ".", SKY),
    }
    for axes, (part, days) in zip(figure.subplots(2), daily.groupby("set", sort=False), strict=True):
        dates, closes = days["date"].to_numpy("datetime64[D]"), days["close"].to_numpy()
        axes.plot(dates, closes, color=GREY, linewidth=0.7)
        for (buy, signal), (label, marker, colour) in marks.items():
            chosen = (days["buy"] == buy) & (days["signal"] == signal)
            axes.plot(dates[chosen], closes[chosen], marker, color=colour, markersize=3.5, label=label)
        locator = AutoDateLocator()
        axes.xaxis.set(
            major_locator=locator, major_formatter=ConciseDateFormatter(locator, show_offset=False)
        )
        axes.set(title=f"{SET_NAMES[part]}, {dates[0]} to {dates[-1]}", ylabel="Close")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=3, markerscale=1.8)
    figure.suptitle(plain(title))
    return figure


def rates_figure(runs: pd.DataFrame, comparison: pd.DataFrame, title: str) -> Figure:
    figure = new_figure(9, 3.9)
    lines = {
        "mean_of_runs": ("mean of the runs", BLUE, "-"),
        "always_buy": ("always buy", VERMILION, "--"),
        "never_buy": ("never buy", ORANGE, ":"),
    }
    places = runs["set"].eq("test") + np.interp(runs["run"], [0, runs["run"].max() + 1], [-0.25, 0.25])
    for axes, (rate, name) in zip(figure.subplots(1, 4), RATE_NAMES.items(), strict=True):
        axes.plot(places, runs[rate], "o", color=SKY, markersize=4, label="a run")
        for strategy, (label, colour, style) in lines.items():
            values = comparison.loc[comparison["strategy"] == strategy, rate]
            axes.hlines(values, [-0.38, 0.62], [0.38, 1.38], colour, style, label=label, zorder=3)
        axes.set(title=name, xticks=[0, 1], xticklabels=["training", "test"])
        if rate != "fitness":
            axes.set_ylim(-0.03, 1.03)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(plain(title))
    return figure
