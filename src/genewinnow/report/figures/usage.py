"""How often the passes' winners use each feature: the paper's Figure 12."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from genewinnow.figures import new_figure


def usage_figure(passes: Sequence[pd.DataFrame]) -> Figure:
    figure = new_figure(9, 3.8)
    histogram, ranking = figure.subplots(1, 2)
    for number, usage in enumerate(passes, start=1):
        uses, kept = usage["uses"].to_numpy(), int(usage["kept"].sum())
        histogram.plot(*np.unique(uses, return_counts=True), "o", markersize=3.5, label=f"pass {number}")
        (line,) = ranking.plot(np.arange(len(uses)) + 1, uses, label=f"pass {number}: {kept:,} kept")
        ranking.axvline(kept, color=line.get_color(), linestyle=":", linewidth=1)
    histogram.set(
        xlabel="Tile winners that use a feature", ylabel="Features", title="How often features are used"
    )
    ranking.set(xlabel="Rank of the feature", ylabel="Tile winners that use it", title="Where each pass cuts")
    for axes in (histogram, ranking) if passes else ():
        axes.set(xscale="log", yscale="log")
        axes.legend(frameon=True, edgecolor="none", framealpha=1)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    return figure
