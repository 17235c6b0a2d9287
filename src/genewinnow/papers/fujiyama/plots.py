"""The figures of the genetic algorithm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genewinnow.config.fujiyama import Assembly, Target
from genewinnow.figures import GREY, PALETTE, new_figure
from genewinnow.papers.fujiyama.operators import CROSSOVERS

RATE = "Mutation rate µL"
CROSSOVER_NAMES = ("no crossover", "single-point crossover", "uniform crossover")


def times(medians: pd.DataFrame, cut_off: int, goal: int) -> Figure:
    figure = new_figure(9.5, 4.4)
    titles = {
        "discovery": f"Discovery: the first genome of weight {goal} or more",
        "adaptation": "Adaptation: half of the population there",
    }
    for axes, (event, title) in zip(
        figure.subplots(1, 2, sharex=True, sharey=True), titles.items(), strict=True
    ):
        for crossover, table in medians[medians["event"] == event].groupby("crossover"):
            _draw_medians(axes, table, cut_off, CROSSOVERS.index(crossover))
        axes.axhline(cut_off, color=GREY, linestyle=":", linewidth=1)
        axes.set(xscale="log", yscale="log", xlabel=RATE, title=title)
    first = figure.axes[0]
    first.set_ylabel(f"Generations (median of {medians['runs'].max()} runs, 95% interval)")
    first.set_ylim(top=cut_off * 8)
    first.plot([], [], "^:", color=GREY, fillstyle="none", label=f"median beyond the cut-off, {cut_off:,}")
    first.legend(loc="lower left")
    figure.axes[1].text(
        0.02,
        0.02,
        "A number counts the runs cut off, where only some were",
        transform=figure.axes[1].transAxes,
        color=GREY,
        fontsize=8,
    )
    return figure


def _draw_medians(axes: Axes, table: pd.DataFrame, cut_off: int, kind: int) -> None:
    colour, rates, reached = PALETTE[kind], table["mutation_rate"], np.isfinite(table["median"])
    median, low, high = (table[column].clip(upper=cut_off) for column in ("median", "low", "high"))
    axes.plot(rates, median.where(reached), "o-", markersize=4, color=colour, label=CROSSOVER_NAMES[kind])
    axes.vlines(rates, low, high, color=colour)
    axes.plot(rates[~reached], median[~reached], "^", fillstyle="none", color=colour, markersize=6 + 3 * kind)
    partly_cut = table.assign(height=median).query("0 < cut_off < runs")
    for turn, row in enumerate(partly_cut.itertuples()):
        line = 2 * kind + turn % 2  # on one line, the counts of close rates would read as one number
        place: Any = {"xytext": (-5, 4 + 8 * line), "textcoords": "offset points", "ha": "right"}
        axes.annotate(str(row.cut_off), (row.mutation_rate, row.height), color=colour, fontsize=7, **place)


def mutation_speed(table: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    for size, rows in table.groupby("bytes"):
        axes.plot(rows["mutation_rate"], rows["ratio"], "o-", markersize=4, label=f"genome of {size} bytes")
    axes.axhline(1, color=GREY, linestyle=":", linewidth=1)
    axes.set(xscale="log", yscale="log", xlabel=RATE, ylabel="Time bit by bit / time by Poisson")
    axes.set_title("How much faster Poisson mutation is, on one thread of this machine")
    axes.legend()
    return figure


def progress(history: pd.DataFrame, search: Assembly, target: Target) -> Figure:
    figure = new_figure(6.4, 4.6)
    axes = figure.subplots()
    lines = {
        "best_fitness": "best fitness",
        "mean_fitness": "mean fitness",
        "share_at_target": "share of the population at the target",
        "runs_discovered": "share of runs that have found it",
    }
    for (column, label), style in zip(lines.items(), ("-", "-", "--", ":"), strict=True):
        axes.plot(history["generation"], history[column], style, label=label)
    wanted = f"the shape {target.shape}" if target.shape else f"{target.size} cells"
    axes.set(xlabel="Generation", ylabel=f"Mean of {search.runs} runs", ylim=(-0.02, 1.02))
    axes.set_title(f"Evolving S({search.tiles},{search.labels}) toward {wanted}", wrap=True)
    figure.legend(loc="outside lower center", ncols=2)
    return figure
