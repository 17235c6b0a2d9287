"""The given signatures beside the headline model."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from genewinnow.figures import BLUE, GREY, VERMILION, plain, titled_figure
from genewinnow.validation.result import Result

MOST_SHOWN = 15


def published_figure(result: Result) -> Figure:
    table, ours = result.published[:MOST_SHOWN], result.verdict["c_index"]
    title = "The given signatures"
    if len(table) < len(result.published):
        title = f"The best {len(table)} of the {len(result.published)} given signatures"
    names = [plain(textwrap.fill(name, 44, max_lines=2)) for name in table["model"]]
    height = 0.38 if any("\n" in name for name in names) else 0.26
    figure = titled_figure(title, 7.4, 1.3 + height * (len(table) + 1))
    axes, rows, colours = figure.add_subplot(), np.arange(len(table) + 1), [VERMILION, *[BLUE] * len(table)]
    value, low, high = (
        np.array([ours[key], *table[column]], float)
        for key, column in (("value", "c_index"), ("low", "low"), ("high", "high"))
    )
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.axvline(value[0], color=VERMILION, linewidth=1, alpha=0.4)
    axes.hlines(rows, low, high, colours)
    axes.scatter(value, rows, 25, colours, zorder=3)
    axes.set_yticks(rows, [f"{result.verdict['model']} (ours)", *names])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="C-index in unseen patients, 95% interval")
    held = [f"{found:,} of {listed:,}" for found, listed in table[["found", "listed"]].to_numpy()]
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(rows, ["Genes in the data", *held], color=GREY)
    for side, name in ((axes, "left"), (beside, "right")):
        side.tick_params(axis="y", length=0)
        side.spines[name].set_visible(False)
    return figure


FIGURES = {"published": published_figure}
