"""The figures of a classified space."""

import math

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow.figures import BLUE, GREY, VERMILION, new_figure
from genewinnow.formats.shapes import parse_shape
from genewinnow.papers.tiles.spaces import Space

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
GALLERY_COLUMNS = 13
FREQUENCY = "Frequency (share of all genomes)"


def gallery(space: Space, shapes: pd.DataFrame, most: int) -> Figure:
    """The most frequent shapes, each in a unit square. Small ones share one scale."""
    shown = shapes.head(most)
    columns = min(GALLERY_COLUMNS, max(len(shown), 7))
    rows, row_height = math.ceil(len(shown) / columns), 1.35
    figure = new_figure(0.8 * columns, 0.8 * row_height * rows + 0.5)
    axes = figure.subplots()
    squares = []
    for place, shape in enumerate(shown.itertuples()):
        grid = parse_shape(shape.shape)
        row, column = divmod(place, columns)
        centre = np.array([column + 0.5, row * row_height + 0.5])
        cells = np.argwhere(grid)[:, ::-1] - np.array(grid.shape[::-1]) / 2
        squares += list(centre + (cells[:, None] + SQUARE) * 0.88 / max(7, *grid.shape))
        label = f"{shape.rank}: {shape.cells} cell{'s' * (shape.cells > 1)}\n{shape.frequency:.2g}"
        axes.text(centre[0], centre[1] + 0.48, label, ha="center", va="top", fontsize=7)
    axes.add_collection(PolyCollection(squares, facecolors=BLUE, edgecolors="white", linewidths=0.4))
    axes.set(xlim=(0, columns), ylim=(rows * row_height, 0), aspect="equal")
    axes.set_axis_off()
    selection = f"{len(shown)} most frequent of the " * (len(shown) < len(shapes))
    axes.set_title(
        f"The {selection}{len(shapes):,} shapes of {space.title}, with rank and frequency", wrap=True
    )
    return figure


def frequency_against_size(space: Space, shapes: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    axes.scatter(shapes["cells"], shapes["frequency"], s=18, alpha=0.6, linewidths=0)
    axes.set(yscale="log", xlabel="Cells", ylabel=FREQUENCY, title=f"Frequency against size in {space.title}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def ranks(space: Space, shapes: pd.DataFrame, inherited: pd.DataFrame) -> Figure:
    smaller = Space(space.tiles - 1, space.labels).title
    old = shapes["shape"].isin(inherited["shape"]).to_numpy()
    places = np.arange(1, len(shapes) + 1)
    figure = new_figure()
    axes = figure.subplots()
    axes.scatter(
        places[~old], shapes["frequency"][~old], s=12, color=GREY, label=f"needs {space.tiles} tiles"
    )
    axes.scatter(
        places[old], shapes["frequency"][old], s=26, color=VERMILION, marker="D", label=f"in {smaller}"
    )
    axes.set(yscale="log", xlabel="Shapes by frequency", ylabel=FREQUENCY)
    axes.set_title(f"The shapes of {smaller} in {space.title}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def robustness(space: Space, shapes: pd.DataFrame) -> Figure:
    figure = new_figure(9, 4)
    left, right = figure.subplots(1, 2, sharex=True)
    columns = {
        "bitflip_robustness": (left, "Robustness (flips that keep the shape)"),
        "other_shapes_one_flip_away": (right, "Evolvability (other shapes one flip away)"),
    }
    for column, (axes, label) in columns.items():
        values = shapes[column].astype(float)
        axes.scatter(shapes["frequency"], values, s=18, alpha=0.6, linewidths=0, clip_on=False)
        axes.set(xscale="log", xlabel=FREQUENCY, ylabel=label, ylim=(0, None))
    right.yaxis.set_major_locator(MaxNLocator(integer=True))
    figure.suptitle(f"One bit flip in {space.whole.title}, for each shape of {space.title}")
    return figure


def false_passes(space: Space, table: pd.DataFrame) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    axes.plot(table["k"], table["false_passes"], marker="o", clip_on=False)
    axes.set_yscale("log" if table["false_passes"].all() else "symlog")
    if not table["false_passes"].all():
        axes.set_ylim(0, max(10, 2 * table["false_passes"].max()))
    axes.set(xlabel="Runs compared, k", ylabel="Genomes passed that are not deterministic")
    axes.set_title(f"False passes of the move-list classifier in {space.title}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
