"""The figures of repeats, stability and permutations. Number 0 is the observed run."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow.figures import BLUE, GREY, SKY, VERMILION, new_figure, plain, titled_figure
from genewinnow.wording import p_of_trials

TITLES = {"c_index": "Held-out C-index", "balanced_accuracy": "Held-out balanced accuracy"}
TESTS = {
    "c_index": ("Signal", "C-index in unseen patients"),
    "added_value": ("Added value", "z of the score test, in the mean fold"),
}
MOST_SHOWN, MOST_ROWS = 15, 30  # of the most chosen features; and with those of the final model


def repeats_figure(trials: pd.DataFrame) -> Figure:
    figure = new_figure(7.4, 3.2)
    figure.suptitle(f"The whole search on {trials['repeat'].max()} fresh splits")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (metric, title) in zip(panels, TITLES.items(), strict=True):
        models = trials[trials["metric"] == metric].set_index("repeat").groupby("model", sort=False)["value"]
        for row, (_, values) in enumerate(models):
            rest = values.drop(0)
            heights = row + np.linspace(-0.2, 0.2, len(rest))
            axes.plot(rest, heights, "o", color=SKY, markersize=4, alpha=0.8, label="a fresh split")
            axes.vlines(rest.mean(), row - 0.3, row + 0.3, color=BLUE, linewidth=2, label="their mean")
            axes.plot(values[0], row, "D", color=VERMILION, markersize=6, label="this run's split")
        axes.axvline(0.5, color=GREY, linestyle=":", label="chance")
        axes.set_yticks(range(len(models)), [name for name, _ in models])
        axes.set(xlabel=title, ylim=(len(models) - 0.5, -0.5))
    handles, labels = panels[0].get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    panels[1].legend(once.values(), once.keys(), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def stability_figure(table: pd.DataFrame, folds: int) -> Figure:
    """`table` is from `stability`."""
    table = table[(table["folds"] > 0) | (table["in_final"] == 1)]
    top = table[(np.arange(len(table)) < MOST_SHOWN) | (table["in_final"] == 1)][:MOST_ROWS]
    hidden = table["in_final"].sum() - top["in_final"].sum()
    figure = new_figure(6.0, 1.5 + 0.24 * len(top))
    axes, rows, sign = figure.add_subplot(), np.arange(len(top)), top["sign"].fillna(0).to_numpy()
    for value, colour, label in (
        (1, VERMILION, "more is worse"),
        (-1, BLUE, "more is better"),
        (0, GREY, "no one direction"),
    ):
        if (chosen := (sign == value) & (top["folds"] > 0).to_numpy()).any():
            axes.barh(rows[chosen], top["folds"][chosen], 0.7, color=colour, label=label)
    axes.set_yticks(rows, [plain(name[:40]) for name in with_genes(top)])
    for tick, in_final in zip(axes.get_yticklabels(), top["in_final"], strict=True):
        tick.set_fontweight("bold" if in_final else "normal")
    axes.set(
        xlim=(0, folds),
        ylim=(len(top) - 0.4, -0.6),
        xlabel=f"Folds, of {folds}, whose compact model uses it\n(bold: in the final model"
        f"{f', which has {hidden} more' * bool(hidden)})",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def with_genes(features: pd.DataFrame) -> pd.Series:
    """Each row's feature and, where it is known and another name, its gene."""
    genes = features["gene"].where(features["gene"] != features["feature"])
    return features["feature"] + genes.map(" ({})".format, na_action="ignore").fillna("").astype(str)


def permutations_figure(trials: pd.DataFrame, tests: pd.DataFrame) -> Figure:
    figure = titled_figure("A small search on the true outcomes, and on permuted ones", 7.4, 3.0)
    panels: list[Axes] = list(figure.subplots(1, len(tests), squeeze=False)[0])
    for axes, test in zip(panels, tests.itertuples(), strict=True):
        own = trials[trials["metric"] == test.metric]
        permuted = own[own["permutation"] > 0].groupby("permutation")["value"].mean()
        true = own["value"][own["permutation"] == 0]
        axes.hist(
            permuted,
            np.histogram_bin_edges([*permuted, *true], 24).tolist(),
            color=SKY,
            label="permuted outcomes",
        )
        axes.plot(
            true, [0] * len(true), "|", color=VERMILION, markersize=14, label="true outcomes, each repeat"
        )
        axes.axvline(test.observed, color=VERMILION, linewidth=2, label="their mean")
        title, label = TESTS[test.metric]
        axes.set(title=f"{title}: one-sided p {p_of_trials(test.p, test.as_good)}", xlabel=label)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylabel("Permutations")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=3)
    return figure
