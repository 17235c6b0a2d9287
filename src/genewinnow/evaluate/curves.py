"""A model on one set of patients: Kaplan-Meier curves, or the ROC curve of a two-class cohort."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sklearn.metrics
from lifelines import KaplanMeierFitter
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow import wording
from genewinnow.evaluate.estimate import interval
from genewinnow.evaluate.hazards import compare_groups
from genewinnow.evaluate.patients import concordance, has_times, pooled_ranks
from genewinnow.figures import BLUE, GREY, VERMILION, new_figure, plain

GROUP_COLOURS = {"low": BLUE, "high": VERMILION}
CLASSES = {"poor": "poor", "good": "good"}
LIFE_COLUMNS = ["risk", "time", "at_risk", "events", "censored", "survival", "low", "high"]


def outcome_figure(patients: pd.DataFrame, title: str, classes: Mapping[str, str] = CLASSES) -> Figure:
    """`patients` is a table from `with_outcomes`. The title should say which patients they are."""
    return kaplan_meier(patients, title) if has_times(patients) else roc_curve(patients, title, classes)


def outcome_table(patients: pd.DataFrame) -> pd.DataFrame:
    """The numbers of `outcome_figure`."""
    if not has_times(patients):
        return roc_points(patients["label"].to_numpy() == 1, pooled_ranks(patients))
    groups = (patients[patients["risk"] == risk] for risk in GROUP_COLOURS)
    tables = [_life_table(group) for group in groups if len(group)]
    return pd.concat(tables) if tables else pd.DataFrame(columns=LIFE_COLUMNS)


def roc_points(case: np.ndarray, score: np.ndarray, weight: np.ndarray | None = None) -> pd.DataFrame:
    """The corners of the curve; none unless there are both cases and others."""
    found: Sequence[Any] = (
        sklearn.metrics.roc_curve(case, score, sample_weight=weight)
        if case.any() and not case.all()
        else ([], [])
    )
    return pd.DataFrame({"false_positive_rate": found[0], "sensitivity": found[1]})


def at_risk(time: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """Those still followed at each tick. lifelines would count at the end of each period instead."""
    return (np.asarray(time)[:, None] >= ticks).sum(axis=0)


def kaplan_meier(patients: pd.DataFrame, title: str) -> Figure:
    """Unweighted curves of the two risk groups, with 95% bands, censoring marks and at-risk rows."""
    axes = _titled_axes(title, _describe_groups(patients), bottom=0.27)
    end = max(patients["time"].max(), 1e-3)
    ticks = np.array(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, end))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    axes.set(
        xlim=(-0.04 * end, 1.02 * end),
        ylim=(0, 1.03),
        xticks=ticks,
        xlabel="Years",
        ylabel="Share free of the event",
    )
    axes.text(-0.02, -0.22, "At risk", transform=axes.transAxes, ha="right", color=GREY)
    for height, (risk, colour) in zip((-0.3, -0.38), GROUP_COLOURS.items(), strict=True):
        group = patients[patients["risk"] == risk]
        name = f"{risk.capitalize()} risk"
        if len(group):
            sizes = (
                f"{wording.counted(len(group), 'patient')}, {wording.counted(group['event'].sum(), 'event')}"
            )
            _draw_group(axes, group, colour, f"{name}: {sizes}")
        axes.text(-0.02, height, name, transform=axes.transAxes, ha="right", color=colour)
        for tick, count in zip(ticks, at_risk(group["time"].to_numpy(), ticks), strict=True):
            axes.text(
                tick, height, str(count), transform=axes.get_xaxis_transform(), ha="center", color=colour
            )
    if axes.lines:
        _legend_above(axes, 2)
    return axes.figure  # type: ignore[return-value]


def roc_curve(patients: pd.DataFrame, title: str, classes: Mapping[str, str]) -> Figure:
    poor, area = patients["label"].to_numpy() == 1, concordance(patients).estimate(pooled_ranks(patients))
    counts = f"{poor.sum()} {classes['poor']} and {(~poor).sum()} {classes['good']}"
    axes = _titled_axes(title, f"{counts}; area {interval(area)}", bottom=0.14)
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="Chance")
    if len(points := outcome_table(patients)):
        axes.plot(*points.to_numpy().T, color=BLUE, label="All thresholds")
        high = (patients["risk"] == "high").to_numpy()
        axes.plot(high[~poor].mean(), high[poor].mean(), "o", color=VERMILION, label="The model's threshold")
    across, up = (plain(f"Share of “{classes[name][:20]}” called high risk") for name in ("good", "poor"))
    axes.set(xlabel=across, ylabel=up)
    _legend_above(axes, 3)
    return axes.figure  # type: ignore[return-value]


def _titled_axes(title: str, subtitle: str, bottom: float) -> Axes:
    figure = new_figure(6.0, 4.4)
    figure.set_layout_engine("none")  # fixed places make a run's dozen figures alike, and twice as quick
    figure.text(0.02, 0.975, plain(title), va="top", fontsize=10.5, fontweight="bold")
    figure.text(0.02, 0.925, plain(textwrap.fill(subtitle, 88)), va="top", fontsize=9, color=GREY)
    return figure.add_axes((0.15, bottom, 0.82, 0.8 - bottom))


def _legend_above(axes: Axes, columns: int) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(-0.15, 1), ncols=columns, fontsize=8.5, handlelength=1.4)


def _describe_groups(patients: pd.DataFrame) -> str:
    found = compare_groups(patients)
    parts = [f"Hazard ratio {interval(found['hazard_ratio'])}"]
    if not found["logrank_p"].note:
        parts.append(f"log-rank p {wording.p_value(found['logrank_p'].value)}")
    if undefined := (patients["risk"] == "undefined").sum():
        parts.append(f"{undefined} of undefined risk not shown")
    return "; ".join(parts)


def _life_table(group: pd.DataFrame) -> pd.DataFrame:
    fit = KaplanMeierFitter().fit(group["time"], group["event"])
    counts = fit.event_table[["at_risk", "observed", "censored"]]
    table = pd.concat([counts, fit.survival_function_, fit.confidence_interval_], axis=1).reset_index()
    table.insert(0, "risk", group["risk"].iloc[0])
    return table.set_axis(LIFE_COLUMNS, axis=1)


def _draw_group(axes: Axes, group: pd.DataFrame, colour: str, label: str) -> None:
    curve = _life_table(group)
    axes.step([0, *curve["time"]], [1, *curve["survival"]], where="post", color=colour, label=label)
    band = pd.concat([curve.drop_duplicates("survival"), curve.tail(1)])  # its corners
    axes.fill_between(
        band["time"], band["low"], band["high"], step="post", color=colour, alpha=0.15, linewidth=0
    )
    censored = curve[curve["censored"] > 0]
    axes.plot(censored["time"], censored["survival"], "|", color=colour, markersize=5)
