"""The figures of repeats and permutations. Trial 0 is the observed run."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from genewinnow.figures import BLUE, GREY, SKY, VERMILION, new_figure, plain

TITLES = {"c_index": "Held-out C-index", "balanced_accuracy": "Held-out balanced accuracy"}
MOST_SHOWN = 15


def repeats_figure(trials: pd.DataFrame) -> Figure:
    figure = new_figure(7.4, 3.2)
    figure.suptitle(f"The whole search on {trials['trial'].max()} fresh splits")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (metric, title) in zip(panels, TITLES.items(), strict=True):
        models = trials[trials["metric"] == metric].set_index("trial").groupby("model", sort=False)["value"]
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


def stability_figure(features: pd.DataFrame, genes: pd.DataFrame, headline: str, repeats: int) -> Figure:
    tables = {"Features": features.assign(name=with_genes(features))} | (
        {"Genes": genes} if len(genes) else {}
    )
    figure = new_figure(3.2 + 2.8 * len(tables), 1.9 + 0.24 * min(MOST_SHOWN, len(features)))
    figure.suptitle(f"How often each was chosen on {repeats} fresh splits")
    panels = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, (title, table) in zip(panels, tables.items(), strict=True):
        top = table.head(MOST_SHOWN)
        rows = np.arange(len(top))
        axes.barh(rows - 0.2, top["in_model"], 0.4, color=BLUE, label=f"in the {headline} model")
        axes.barh(rows + 0.2, top["kept"], 0.4, color=SKY, label="kept by the last pass")
        axes.set_yticks(rows, [plain(name[:40]) for name in top.get("name", top["gene"])])
        axes.set(title=title, xlim=(0, 1), ylim=(len(top) - 0.4, -0.6), xlabel="Share of splits")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=2)
    return figure


def fold_stability_figure(table: pd.DataFrame, folds: int) -> Figure:
    """`table` is from `cross_validation.stability`."""
    top = table[(np.arange(len(table)) < MOST_SHOWN) | (table["in_final"] == 1)]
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
        xlabel=f"Folds, of {folds}, whose compact model uses it\n(bold: in the final model)",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper left", ncols=3)
    return figure


def with_genes(features: pd.DataFrame) -> pd.Series:
    """Each row's feature and, where it is known and another name, its gene."""
    genes = features["gene"].where(features["gene"] != features["feature"])
    return features["feature"] + genes.map(" ({})".format, na_action="ignore").fillna("").astype(str)


def permutations_figure(trials: pd.DataFrame, test: pd.DataFrame) -> Figure:
    scores, test = (table[table["metric"] == "c_index"] for table in (trials, test))
    figure = new_figure(7.4, 3.0)
    figure.suptitle(f"The search, run again on {trials['trial'].max()} shuffles of the outcomes")
    bins = np.histogram_bin_edges([*scores["value"].dropna(), 0.4, 0.6], 24).tolist()
    panels: list[Axes] = list(figure.subplots(1, len(test), sharex=True, sharey=True, squeeze=False)[0])
    for axes, result in zip(panels, test.itertuples(), strict=True):
        shuffled = scores[(scores["model"] == result.model) & (scores["trial"] > 0)]
        axes.hist(shuffled["value"].dropna(), bins, color=SKY, label="shuffled outcomes")
        axes.axvline(result.observed, color=VERMILION, linewidth=2, label="true outcomes")
        axes.set(title=f"{result.model}: p = {result.p:.2g}", xlabel="C-index in unseen patients")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylabel("Searches")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=2)
    return figure
