"""Forest plots: of ratios, and of the studies' C-indices."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from genewinnow.figures import BLUE, GREY, VERMILION, blank_figure, new_figure, plain, titled_figure
from genewinnow.stats.intervals import Estimate, interval
from genewinnow.validation.evidence.studies import POOLED
from genewinnow.validation.patients import has_times
from genewinnow.wording import counted

WIDEST_RATIO = 50


def regression_figure(table: pd.DataFrame, patients: pd.DataFrame) -> Figure:
    table = table.dropna(subset="level")
    kind, unit = ("Cox", "Hazard") if has_times(patients) else ("Logistic", "Odds")
    kind = f"Cause-specific {kind}" if "competing" in patients else kind
    title = f"{kind} regression in {counted(len(patients), 'unseen patient')}"
    title += ", within batches" * ("batch" in patients)
    labels = [textwrap.fill(text, 45, max_lines=3) for text in table["variable"] + ", " + table["level"]]
    return ratios_figure(title, labels, table[["ratio", "low", "high"]], f"{unit} ratio", marked=1)


def ratios_figure(
    title: str, labels: Sequence[str], ratios: pd.DataFrame, unit: str, marked: int = 0
) -> Figure:
    """`ratios` has each label's value and limits. The first `marked` rows stand out."""
    values, rows = ratios.to_numpy(float), np.arange(len(labels))
    if np.isnan(values).all():
        return blank_figure(title, "No ratio can be estimated.")
    lines = max(label.count("\n") for label in labels) + 1
    figure = titled_figure(title, 7.4, 1.2 + (0.14 + 0.16 * lines) * len(labels))
    axes = figure.add_subplot(xscale="log")
    axes.axvline(1, color=GREY, linestyle=":", linewidth=1)
    colours = [VERMILION if row < marked else BLUE for row in rows]
    axes.hlines(rows, values[:, 1], values[:, 2], colours)
    axes.scatter(values[:, 0], rows, 25, colours, marker="s")
    axes.set_yticks(rows, [plain(label) for label in labels])
    limits = np.nan_to_num(values.clip(1 / WIDEST_RATIO, WIDEST_RATIO), nan=1)
    low, high = min(limits.min(), 0.55) / 1.15, max(limits.max(), 1.8) * 1.15
    axes.set(xlim=(low, high), ylim=(len(labels) - 0.4, -0.6), xlabel=f"{unit}, with 95% interval")
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)),
        major_formatter=FormatStrFormatter("%g"),
        minor_locator=NullLocator(),
    )
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(rows, [interval(Estimate(*row)) for row in values])
    for side, name in ((axes, "left"), (numbers, "right")):
        side.tick_params(axis="y", length=0)
        side.spines[name].set_visible(False)
    return figure


def studies_figure(table: pd.DataFrame, title: str) -> Figure:
    """One model's rows of `by_study`."""
    figure = new_figure(7.2, 1.5 + 0.36 * len(table))
    figure.suptitle(plain(title), x=0.02, ha="left", fontsize=10.5, fontweight="bold")
    axes, labels, numbers = figure.add_subplot(), [], []
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    for place, row in enumerate(table.itertuples()):
        if row.cohort == POOLED:
            axes.plot([row.new_low, row.new_high], [place] * 2, color=VERMILION, linewidth=1)
            corners = [row.low, row.c_index, row.high, row.c_index]
            axes.fill(corners, [place, place - 0.25, place, place + 0.25], color=VERMILION)
        else:
            axes.plot([row.low, row.high], [place] * 2, color=BLUE)
            axes.plot(
                row.c_index, place, "s", color=BLUE, markersize=3 + 12 * np.nan_to_num(row.weight) ** 0.5
            )
        name = "Pooled" if row.cohort == POOLED else row.cohort
        labels.append(f"{name} ({row.patients:,.0f} patients, {row.events:,.0f} events)")
        numbers.append(interval(Estimate(row.c_index, row.low, row.high)))
    axes.set_yticks(range(len(table)), labels)
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel="C-index, with 95% interval (0.5 is guessing)")
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(table)), numbers)
    for side, ticks in (("left", axes), ("right", beside)):
        ticks.spines[side].set_visible(False)
        ticks.tick_params(axis="y", length=0)
    return figure
