"""The models beside their baselines."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genewinnow.figures import BLUE, GREY, VERMILION, plain, titled_figure
from genewinnow.wording import as_label


def baselines_figure(
    metrics: pd.DataFrame, titles: Mapping[str, str], headline: str, random: Mapping[str, float]
) -> Figure:
    """Each held-out C-index with its interval, beside that of training. `titles` names the baselines."""
    given = [model for model, title in titles.items() if model == title]  # they have a figure of their own
    c_index = metrics[(metrics["metric"] == "c_index") & ~metrics["model"].isin(given)].set_index("model")
    held_out, train = (c_index[c_index["set"] == name] for name in ("held_out", "train"))
    labels = [
        as_label(titles[model]) if titles.get(model, model) != model else plain(model)
        for model in held_out.index
    ]
    labels.append(f"{random['count']:,} random signatures")
    figure = titled_figure("Models and baselines", 6.0, max(4.4, 1.2 + 0.24 * len(labels)))
    axes = figure.add_subplot()
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    for row, (model, found) in enumerate(held_out.iterrows()):
        colour = VERMILION if model == headline else GREY if titles.get(model, model) != model else BLUE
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
