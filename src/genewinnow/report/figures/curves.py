"""A model on one set of patients: Kaplan-Meier or incidence curves or, with two classes, the ROC curve."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow import wording
from genewinnow.figures import BLUE, GREY, VERMILION, new_figure, plain
from genewinnow.stats.intervals import interval
from genewinnow.stats.kaplan_meier import at_risk
from genewinnow.validation.evidence.curves import life_table, outcome_table
from genewinnow.validation.evidence.risk_groups import compare_groups
from genewinnow.validation.patients import batch_weights, concordance, has_times, outcome_of, pooled_ranks

GROUP_COLOURS = {"low": BLUE, "high": VERMILION}
CLASSES = {"poor": "poor", "good": "good"}


def outcome_figure(
    patients: pd.DataFrame, title: str, classes: Mapping[str, str] = CLASSES, endpoint: str | None = None
) -> Figure:
    """`patients` is a table from `with_outcomes`. The title should say which patients they are."""
    return (
        kaplan_meier(patients, title, endpoint)
        if has_times(patients)
        else roc_curve(patients, title, classes)
    )


def kaplan_meier(patients: pd.DataFrame, title: str, endpoint: str | None = None) -> Figure:
    """Curves of the two risk groups, with 95% bands, censoring marks and at-risk rows.

    With competing events they show the cumulative incidence.
    """
    shown = "Cumulative incidence" if "competing" in patients else "Share free of the event"
    axes = _titled_axes(title, _describe_groups(patients), bottom=0.27)
    end = max(patients["time"].max(), 1e-3)
    ticks = np.array(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, end))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    axes.set(
        xlim=(-0.04 * end, 1.02 * end),
        ylim=(0, 1.03),
        xticks=ticks,
        xlabel="Years",
        ylabel=plain(f"{shown}:\n{textwrap.shorten(endpoint, 40)}") if endpoint else shown,
    )
    axes.text(-0.02, -0.22, "At risk", transform=axes.transAxes, ha="right", color=GREY)
    for height, (risk, colour) in zip((-0.3, -0.38), GROUP_COLOURS.items(), strict=True):
        group = patients[patients["risk"] == risk]
        name = f"{risk.capitalize()} risk"
        if len(group):
            sizes = (
                f"{wording.counted(len(group), 'patient')}, {wording.counted(group['event'].sum(), 'event')}"
            )
            _draw_group(axes, life_table(patients, risk), colour, f"{name}: {sizes}")
        axes.text(-0.02, height, name, transform=axes.transAxes, ha="right", color=colour)
        for tick, count in zip(ticks, at_risk(group["time"], ticks, outcome_of(group).entry), strict=True):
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
    kind = "Cause-specific hazard ratio" if "competing" in patients else "Hazard ratio"
    parts = [f"{kind}{' within batches' * ('batch' in patients)} {interval(found['hazard_ratio'])}"]
    if not found["logrank_p"].note:
        parts.append(f"log-rank p {wording.p_value(found['logrank_p'].value)}")
    if "batch" in patients:
        parts.append(
            "no batch holds both groups" if batch_weights(patients) is None else "curves adjusted for batch"
        )
    if "competing" in patients:
        parts.append(wording.counted(patients["competing"].sum(), "competing event"))
    if undefined := (patients["risk"] == "undefined").sum():
        parts.append(f"{undefined} of undefined risk not shown")
    return "; ".join(parts)


def _draw_group(axes: Axes, curve: pd.DataFrame, colour: str, label: str) -> None:
    height, low, high, start = "survival", "low", "high", 1
    if "incidence" in curve:
        height, low, high, start = "incidence", "incidence_low", "incidence_high", 0
    axes.step([0, *curve["time"]], [start, *curve[height]], where="post", color=colour, label=label)
    band = pd.concat([curve.drop_duplicates(height), curve.tail(1)])  # its corners
    axes.fill_between(band["time"], band[low], band[high], step="post", color=colour, alpha=0.15, linewidth=0)
    censored = curve[curve["censored"] > 0]
    axes.plot(censored["time"], censored[height], "|", color=colour, markersize=5)
