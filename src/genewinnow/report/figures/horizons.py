"""The figures of each horizon: ROC curves, decision curves and calibration."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genewinnow.config.search import CLINICAL, COMBINED
from genewinnow.figures import BLUE, GREEN, GREY, VERMILION, blank_figure, legend_below, plain, titled_figure
from genewinnow.validation.evidence.horizons import EVERYONE

LOOKS = {CLINICAL: (GREEN, "--"), COMBINED: (BLUE, "-."), EVERYONE: (GREY, "-")}
PANELS_A_ROW = 3
TOO_LATE = "No horizon has both patients with an event by then and patients followed beyond it."


def calibration_figure(table: pd.DataFrame, title: str, poor: str, endpoint: str | None = None) -> Figure:
    """`poor` names the class that is predicted, where there are no times."""
    if (table := table.dropna(subset="observed")).empty:
        return blank_figure(title, "The model gives no risks, or follow-up ends before the horizon.")
    axes = (figure := titled_figure(title, 4.6, 4.9)).add_subplot()
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="Perfect calibration")
    for years, groups in table.groupby("horizon", dropna=False):
        label = plain(f"Risk of “{poor[:20]}”") if pd.isna(years) else f"By year {years:g}"
        (points,) = axes.plot(groups["predicted"], groups["observed"], "o", label=label)
        axes.vlines(groups["predicted"], groups["low"], groups["high"], color=points.get_color())
    axes.set(
        xlabel=plain(f"Predicted risk: {textwrap.shorten(endpoint, 40)}") if endpoint else "Predicted risk",
        ylabel="Observed risk, with 95% interval",
        xlim=(-0.03, 1.03),
        ylim=(-0.03, 1.03),
    )
    legend_below(axes, 2)
    return figure


def roc_figure(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(table, "ROC curves in unseen patients")
    for axes, curves in panels:
        axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
        for model, curve in curves.groupby("model", sort=False):
            x, y = curve["false_positive_rate"], curve["sensitivity"]
            _line(axes, x, y, model, f"{model}: AUC {np.trapezoid(y, x):.2f}")
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity")
        legend_below(axes)
    return figure


def decision_figure(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(table, "Decision curves in unseen patients")
    for axes, curves in panels:
        for model, curve in curves.groupby("model", sort=False):
            _line(axes, curve["threshold"], curve["net_benefit"], model, model)
        axes.axhline(0, color=GREY, linestyle=":", linewidth=1, label="treat none")
        top = max(curves["net_benefit"].max(), 0.01)
        last = curves["threshold"][curves["net_benefit"] > 0].to_numpy().max(initial=0)
        axes.set(xlim=(0, min(1, last + 0.1)), ylim=(-0.2 * top, 1.08 * top))
        axes.set(xlabel="Risk from which one would treat", ylabel="Net benefit")
        legend_below(axes, 2)
    return figure


def _panels(table: pd.DataFrame, title: str) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """One for each horizon."""
    if table.empty:
        return blank_figure(title, TOO_LATE), []
    horizons = list(table.groupby(table["horizon"].fillna(0)))
    across, down = min(len(horizons), PANELS_A_ROW), -(-len(horizons) // PANELS_A_ROW)
    figure, panels = titled_figure(title, 0.5 + 3.3 * across, 0.3 + 3.9 * down), []
    for place, (years, curves) in enumerate(horizons, start=1):
        axes = figure.add_subplot(down, across, place)
        axes.set_title(f"By year {years:g}" if years else "", loc="left", fontsize=9.5)
        panels.append((axes, curves))
    return figure, panels


def _line(axes: Axes, x: pd.Series, y: pd.Series, model: str, label: str) -> None:
    colour, style = LOOKS.get(model, (VERMILION, "-"))
    axes.plot(x, y, style, color=colour, label=label, linewidth=1 if model == EVERYONE else 1.5)
