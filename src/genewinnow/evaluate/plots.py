"""The models beside their baselines, and predicted risks beside what happened."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genewinnow.evaluate.horizon import Horizon
from genewinnow.figures import BLUE, GREY, VERMILION, blank_figure, legend_below, plain, titled_figure
from genewinnow.wording import as_label

PATIENTS_A_GROUP, MOST_GROUPS = 25, 5


def baselines_figure(
    metrics: pd.DataFrame, titles: Mapping[str, str], headline: str, random: Mapping[str, float]
) -> Figure:
    """Each held-out C-index with its interval, beside that of training. `titles` names the baselines."""
    c_index = metrics[metrics["metric"] == "c_index"].set_index("model")
    held_out, train = (c_index[c_index["set"] == name] for name in ("held_out", "train"))
    labels = [as_label(titles[model]) if model in titles else plain(model) for model in held_out.index]
    labels.append(f"{random['count']:,} random signatures")
    figure = titled_figure("Models and baselines", 6.0, max(4.4, 1.2 + 0.24 * len(labels)))
    axes = figure.add_subplot()
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    for row, (model, found) in enumerate(held_out.iterrows()):
        colour = VERMILION if model == headline else GREY if model in titles else BLUE
        axes.plot([found["low"], found["high"]], [row, row], color=colour)
        axes.plot(found["value"], row, "o", color=colour)
        axes.plot(
            train["value"].get(model, np.nan), row, "o", color=colour, markerfacecolor="none", alpha=0.6
        )
    axes.plot(
        [random["low"], random["high"]],
        [len(held_out)] * 2,
        color=GREY,
        linewidth=7,
        alpha=0.3,
        solid_capstyle="butt",
    )
    axes.plot(random["median"], len(held_out), "|", color=GREY, markersize=9)
    axes.plot([], [], "o-", color=GREY, label="Unseen, 95% interval")
    axes.plot([], [], "o", color=GREY, markerfacecolor="none", label="Training")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel="C-index (0.5 is guessing)")
    axes.set_xlim(right=1.02)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


def calibration_table(predicted: np.ndarray, horizon: Horizon, weight: np.ndarray) -> pd.DataFrame:
    """Patients in groups of rising predicted risk, with the weighted Kaplan-Meier risk of each."""
    count = int(np.clip(len(predicted) // PATIENTS_A_GROUP, 2, MOST_GROUPS))
    groups = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
    rows = []
    for group in (groups == number for number in np.unique(groups)):
        free = horizon.survival(group)
        expected = np.average(predicted[group], weights=weight[group])
        rows.append((group.sum(), expected, 1 - free.value, 1 - free.high, 1 - free.low))
    return pd.DataFrame(rows, columns=["patients", "predicted", "observed", "low", "high"])


def calibration_figure(table: pd.DataFrame, title: str, poor: str) -> Figure:
    """`poor` names the class that is predicted, where there are no times."""
    if (table := table.dropna(subset="observed")).empty:
        return blank_figure(title, "Nobody was followed to the horizon.")
    axes = (figure := titled_figure(title, 4.6, 4.9)).add_subplot()
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="Perfect calibration")
    for years, groups in table.groupby("horizon", dropna=False):
        label = plain(f"Risk of “{poor[:20]}”") if pd.isna(years) else f"By year {years:g}"
        (points,) = axes.plot(groups["predicted"], groups["observed"], "o", label=label)
        axes.vlines(groups["predicted"], groups["low"], groups["high"], color=points.get_color())
    axes.set(
        xlabel="Predicted risk",
        ylabel="Observed risk, with 95% interval",
        xlim=(-0.03, 1.03),
        ylim=(-0.03, 1.03),
    )
    legend_below(axes, 2)
    return figure
