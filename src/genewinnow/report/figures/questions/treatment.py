"""Each group's outcome by arm: curves or, with two classes, the shares of the poor one."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow.data.arms import CONTROL, TREATED
from genewinnow.figures import GREEN, GREY, blank_figure, plain, titled_figure
from genewinnow.stats.intervals import Estimate, interval
from genewinnow.validation.result import Result

TITLE = "The treatment in each group of unseen patients"
COLOURS = {CONTROL: GREY, TREATED: GREEN}


def treatment_figure(result: Result) -> Figure:
    groups, curves = result.treatment.drop_duplicates(["model", "group"]), result.treatment_curves
    if groups.empty:
        return blank_figure(TITLE, "No patient of either arm has a score.")
    names, models = result.verdict["treatment"]["arms"], list(groups["model"].unique())
    figure = titled_figure(TITLE, 7.6, 0.7 + 3.1 * len(models))
    panels = figure.subplots(len(models), 2, sharey=True, squeeze=False)
    is_timed, competes = "hazard_ratio" in groups, "competing" in result.split
    label = f"Share of “{result.classes['poor'][:20]}”"
    if is_timed:
        label = "Cumulative incidence" if competes else "Share free of the event"
    for row, model in zip(panels, models, strict=True):
        own = groups[groups["model"] == model].to_dict("records")
        for axes, group in zip(row, own, strict=False):
            ratio = Estimate(group["hazard_ratio" if is_timed else "odds_ratio"], group["low"], group["high"])
            title = (
                f"{group['group'].capitalize()}\n{'Hazard' if is_timed else 'Odds'} ratio {interval(ratio)}"
            )
            axes.set_title(title + ", unadjusted" * result.verdict["treatment"]["is_adjusted"], fontsize=9.5)
            if is_timed:
                lines = curves[(curves["model"] == model) & (curves["group"] == group["group"])]
                _draw_curves(axes, lines, curves["time"].max(), competes)
            else:
                _draw_shares(axes, group)
        for axes in row[len(own) :]:
            axes.set_visible(False)
        row[0].set(ylim=(0, 1.03), ylabel=plain(label))
    keys = [panels[0, 0].plot([], [], color=colour, linewidth=3)[0] for colour in COLOURS.values()]
    shown = [plain(f"{arm.capitalize()}: {textwrap.shorten(names[arm], 40)}") for arm in COLOURS]
    figure.legend(keys, shown, loc="outside lower left", ncols=2)
    return figure


def _draw_curves(axes: Axes, lines: pd.DataFrame, end: float, competes: bool) -> None:
    end = max(np.nan_to_num(end), 1e-3)
    ticks = [tick for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
    axes.set(xlim=(-0.05 * end, 1.02 * end), xticks=ticks, xlabel="Years, and the numbers at risk")
    axes.xaxis.labelpad = 26
    for place, (arm, colour) in enumerate(COLOURS.items()):
        own = lines[lines["arm"] == arm]
        times, risks = [0, *own["time"]], np.vstack([np.zeros(3), own[["incidence", "low", "high"]]]).T
        height, one, other = risks if competes else 1 - risks
        axes.step(times, height, where="post", color=colour)
        axes.fill_between(times, one, other, step="post", color=colour, alpha=0.15, linewidth=0)
        at_risk = np.append(own["at_risk"], 0)[np.searchsorted(own["time"], ticks)].astype(int)
        for tick, count in zip(ticks, at_risk, strict=True):
            axes.annotate(
                str(count),
                (tick, 0),
                (0, -28 - 11 * place),
                axes.get_xaxis_transform(),
                "offset points",
                ha="center",
                color=colour,
                fontsize=8.5,
            )


def _draw_shares(axes: Axes, group: Mapping[Any, Any]) -> None:
    labels = [f"{group[f'{arm}_events']} of {group[f'{arm}_patients']}" for arm in COLOURS]
    axes.bar(
        [0, 1], [group[f"{arm}_risk"] for arm in COLOURS], 0.6, color=[*COLOURS.values()], tick_label=labels
    )


FIGURES = {"treatment": treatment_figure}
