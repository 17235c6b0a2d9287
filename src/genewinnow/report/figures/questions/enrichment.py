"""The gene sets that go most with the outcome, and how the score follows them."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from genewinnow.figures import BLUE, GREY, VERMILION, plain, titled_figure
from genewinnow.stats.permutation import LEVEL
from genewinnow.validation.result import Result

MOST_SHOWN = 12
PALE = 0.3


def enrichment_figure(result: Result) -> Figure:
    table = result.enrichment[:MOST_SHOWN].merge(result.score_sets[["set", "correlation"]])
    table = table.sort_values("z_score", ascending=False, kind="stable")
    names = [plain(textwrap.fill(name.replace("_", " "), 50, max_lines=2)) for name in table["set"]]
    height = 0.34 if any("\n" in name for name in names) else 0.24
    title = f"The gene sets with the smallest p, of {len(result.enrichment):,}"
    figure = titled_figure(title, 7.8, 1.6 + height * len(table))
    outcome, score = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    rows = np.arange(len(table))
    colours = [
        (VERMILION if z > 0 else BLUE, 1 if q <= LEVEL else PALE)
        for z, q in table[["z_score", "q"]].to_numpy()
    ]
    outcome.barh(rows, table["z_score"], 0.6, color=colours)
    score.barh(rows, table["correlation"], 0.6, color=GREY)
    reach = 1.1 * max(table["z_score"].abs().max(), 2)
    outcome.set_yticks(rows, names, fontsize=8)
    outcome.set(
        xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6), xlabel="Association with\nthe outcome (z)"
    )
    score.set(xlim=(-1, 1), xlabel="Correlation with\nthe score")
    for axes in (outcome, score):
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    keys: dict[str, Any] = {
        "Higher is worse": VERMILION,
        "Higher is better": BLUE,
        f"Pale: q above {LEVEL:g}": (GREY, PALE),
    }
    patches = [Patch(facecolor=colour, label=label) for label, colour in keys.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=3)
    return figure


FIGURES = {"enrichment": enrichment_figure}
