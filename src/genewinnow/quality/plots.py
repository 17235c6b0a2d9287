"""The figures between samples. `samples` is the survey's table, and `factors` are the columns to show."""

import math

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.cluster.hierarchy import leaves_list, linkage
from sklearn.metrics import euclidean_distances

from genewinnow.figures import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, new_figure, plain

COLOURS, UNKNOWN = (BLUE, ORANGE, GREEN, PURPLE, SKY, "#000000"), "#cccccc"
PER_ROW, MOST_DRAWN, MOST_NAMED, MOST_MARKED, MOST_KEYS = 3, 400, 50, 8, 6


def components_figure(samples: pd.DataFrame, factors: pd.DataFrame, shares: list[float]) -> Figure:
    panels = list(factors) or [None]
    rows, columns = math.ceil(len(panels) / PER_ROW), min(len(panels), PER_ROW)
    figure = new_figure(max(3.7 * columns, 5.5), 4.2 * rows)
    x, y, odd = samples["pc1"], samples.get("pc2", 0 * samples["pc1"]), samples["outlier"] == 1
    labels = [f"PC{number} ({share:.0%})" for number, share in enumerate([*shares, 0][:2], 1)]
    for place, name in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        colours, keys = _coloured(factors[name]) if name else (np.array([to_rgba(BLUE)] * len(x)), [])
        axes.scatter(x, y, np.clip(3000 / len(x), 3, 45), colours, linewidths=0)
        axes.scatter(x[odd], y[odd], 90, "none", edgecolors=VERMILION)
        for number, sample in enumerate(samples.index[odd][:MOST_MARKED]):
            offset = (7, 5 - 11 * (number % 3))
            axes.annotate(
                _short(sample),
                (x[sample], y[sample]),
                offset,
                textcoords="offset points",
                size=7.5,
                color=VERMILION,
            )
        axes.set(title=_short(name or "", 36), xlabel=labels[0], ylabel=labels[1])
        if keys:
            axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, fontsize=8)
    return figure


def distances_figure(relative: pd.DataFrame, samples: pd.DataFrame, factors: pd.DataFrame) -> Figure:
    drawn = _drawn(samples)
    values = relative.loc[drawn.index].to_numpy()
    distances = euclidean_distances(values) / math.sqrt(values.shape[1])
    pairs = distances[np.triu_indices(len(values), 1)]
    order = leaves_list(linkage(pairs, "average")) if len(pairs) else [0]
    drawn, figure = drawn.iloc[order], new_figure(9, 7.6 + 0.2 * factors.shape[1])
    axes = _under_strips(figure, factors.loc[drawn.index], 32)
    low, usual, far = np.percentile(pairs, [0, 50, 99]) if len(pairs) else (0, 1, 1)
    high = min(far, 2.5 * usual)  # or one outlier would take the whole scale
    image = axes.imshow(distances[np.ix_(order, order)], "viridis", vmin=low, vmax=high, aspect="auto")
    figure.colorbar(image, ax=axes, label="Root mean square difference, log2", shrink=0.6, extend="max")
    _name_samples(axes, drawn)
    axes.set_yticks([])
    return figure


def expression_figure(relative: pd.DataFrame, samples: pd.DataFrame, factors: pd.DataFrame) -> Figure:
    drawn = _drawn(samples)
    if factors.shape[1]:
        drawn = drawn.loc[factors.loc[drawn.index].iloc[:, 0].sort_values(kind="stable").index]
    figure = new_figure(10, 4.2 + 0.2 * factors.shape[1])
    axes, places = _under_strips(figure, factors.loc[drawn.index], 16), np.arange(len(drawn))
    lowest, low, median, high, highest = np.percentile(relative.loc[drawn.index], [5, 25, 50, 75, 95], axis=1)
    colours = np.where(drawn["outlier"], VERMILION, SKY)
    axes.vlines(places, lowest, highest, list(colours), linewidth=0.7)
    axes.bar(places, high - low, 0.75, low, color=colours)
    axes.hlines(median, places - 0.375, places + 0.375, "black", linewidth=1)
    axes.axhline(0, color="black", linewidth=0.4)
    axes.set(ylabel="Log2 value minus the feature's median", xlim=(-0.5, len(drawn) - 0.5))
    _name_samples(axes, drawn)
    return figure


def _drawn(samples: pd.DataFrame) -> pd.DataFrame:
    """The outliers, and as many others, at random, as a figure can show."""
    shuffled = samples.sample(frac=1, random_state=0).sort_values("outlier", ascending=False, kind="stable")
    return samples[samples.index.isin(shuffled.index[:MOST_DRAWN])]


def _under_strips(figure: Figure, factors: pd.DataFrame, height: int) -> Axes:
    """Axes below a row of colours for each factor."""
    if not factors.shape[1]:
        return figure.subplots()
    strips, axes = figure.subplots(2, height_ratios=[factors.shape[1], height])
    strips.imshow([_coloured(factors[name])[0] for name in factors], aspect="auto", interpolation="nearest")
    strips.set_yticks(range(factors.shape[1]), map(_short, factors), fontsize=8)
    strips.set_xticks([])
    strips.spines[:].set_visible(False)
    return axes


def _name_samples(axes: Axes, drawn: pd.DataFrame) -> None:
    odd = drawn["outlier"].to_numpy() == 1
    places = np.arange(len(drawn)) if len(drawn) <= MOST_NAMED else np.flatnonzero(odd)[:MOST_MARKED]
    axes.set_xticks(places, map(_short, drawn.index[places]), rotation=90, fontsize=8)
    for label, place in zip(axes.get_xticklabels(), places, strict=True):
        label.set_color(VERMILION if odd[place] else "black")


def _coloured(column: pd.Series) -> tuple[np.ndarray, list[Patch]]:
    """Each sample's colour, and a legend. Numbers and long lists of levels get a scale, in their order."""
    levels = sorted(column.dropna().unique())
    if len(levels) <= len(COLOURS):
        colours, named = dict(zip(levels, map(to_rgba, COLOURS), strict=False)), levels
    else:
        colours = dict(zip(levels, colormaps["viridis"](np.linspace(0, 0.95, len(levels))), strict=True))
        named = [levels[round(place)] for place in np.linspace(0, len(levels) - 1, MOST_KEYS)]
    keys = [
        Patch(color=colours[level], label=_short(f"{level:g}" if isinstance(level, float) else level))
        for level in named
    ]
    return np.array([colours.get(value, to_rgba(UNKNOWN)) for value in column]), keys


def _short(name: str, most: int = 22) -> str:
    return plain(name if len(name) <= most else f"{name[: most - 1]}…")
