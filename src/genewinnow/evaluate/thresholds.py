"""Models over all thresholds, at each horizon: ROC curves and decision curves."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genewinnow.evaluate.curves import roc_points
from genewinnow.evaluate.horizon import Horizon
from genewinnow.evaluate.patients import has_times, pooled_ranks
from genewinnow.evaluate.prepared import COMBINED, COMBINED_ALIAS
from genewinnow.evaluate.scores import predicted_risk
from genewinnow.figures import BLUE, GREEN, GREY, VERMILION, blank_figure, legend_below, titled_figure

THRESHOLDS = np.arange(1, 100) / 100
EVERYONE = "treat all"
LOOKS = {"clinical": (GREEN, "--"), EVERYONE: (GREY, "-")}
LOOKS |= dict.fromkeys([COMBINED, COMBINED_ALIAS], (BLUE, "-."))
PANELS_A_ROW = 3
TOO_LATE = "No horizon has both patients with an event by then and patients followed beyond it."


def roc_table(models: Mapping[str, pd.DataFrame], horizons: Sequence[float]) -> pd.DataFrame:
    """`models` holds each one's unseen patients. A case has had the event by the horizon."""
    tables = []
    for model, patients, horizon, when in _estimable(models, horizons):
        known = horizon.case | horizon.control
        points = roc_points(horizon.case[known], pooled_ranks(patients)[known], horizon.known[0, known])
        tables.append(points.assign(model=model, horizon=when))
    return _joined(tables, "false_positive_rate", "sensitivity")


def decision_table(models: Mapping[str, pd.DataFrame], horizons: Sequence[float]) -> pd.DataFrame:
    """The net benefit of treating those whose predicted risk reaches a threshold. To treat none gives 0."""
    tables = []
    for model, patients, horizon, when in _estimable(models, horizons):
        rules = {EVERYONE: np.ones(len(patients))} if model == next(iter(models)) else {}
        for name, risk in (rules | {model: predicted_risk(patients, horizon.years)}).items():
            benefit = [horizon.net_benefit(risk >= threshold, threshold) for threshold in THRESHOLDS]
            tables.append(
                pd.DataFrame(
                    {"model": name, "horizon": when, "threshold": THRESHOLDS, "net_benefit": benefit}
                )
            )
    return _joined(tables, "threshold", "net_benefit")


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


def _estimable(
    models: Mapping[str, pd.DataFrame], horizons: Sequence[float]
) -> Iterator[tuple[str, pd.DataFrame, Horizon, float]]:
    for model, patients in models.items():
        for years in horizons[: None if has_times(patients) else 1]:
            if (horizon := Horizon(patients, years, resamples=0)).informative:
                yield model, patients, horizon, years if has_times(patients) else np.nan


def _joined(tables: list[pd.DataFrame], *columns: str) -> pd.DataFrame:
    return pd.concat(tables or [pd.DataFrame()]).reindex(columns=["model", "horizon", *columns])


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
