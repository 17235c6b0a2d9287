"""Draws one tile set and its assembly, as text and as a figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from genewinnow.figures import PALETTE, new_figure
from genewinnow.papers.tiles.engine import MAX_EDGES

TILE_NAMES = "ABCDEFGH"
COLOURS = (*PALETTE, "#F0E442")
NORTH_EDGE_POINTS = "^<v>"  # by the edge that faces north
SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))


def placements(grid: np.ndarray) -> np.ndarray:
    """The engine's grid, cropped, with just each cell's placement or -1."""
    filled = grid >= 0
    cropped = grid[filled.any(axis=1)][:, filled.any(axis=0)]
    return np.where(cropped < 0, -1, cropped % MAX_EDGES)


def as_text(grid: np.ndarray) -> str:
    """Each tile's letter, and where its north edge points."""

    def cell(placement: int) -> str:
        return " ." if placement < 0 else TILE_NAMES[placement // 4] + NORTH_EDGE_POINTS[placement % 4]

    return "\n".join(" ".join(map(cell, row)) for row in placements(grid).tolist())


def as_figure(labels: Sequence[int], grid: np.ndarray, title: str) -> Figure:
    placed, tiles = placements(grid), len(labels) // 4
    height, width = placed.shape
    figure = new_figure(max(0.55 * width + 1.8, 5), 0.55 * max(height, 1.3 * tiles) + 1)
    axes = figure.subplots()
    for tile in range(tiles):
        _draw_tile(axes, labels, 4 * tile, -2, 1.3 * tile, seed=False)
    rows, columns = np.nonzero(grid >= 0)
    for row, column in zip(rows, columns, strict=True):
        rank, placement = divmod(int(grid[row, column]), MAX_EDGES)
        _draw_tile(axes, labels, placement, column - columns.min(), row - rows.min(), seed=rank == 0)
    axes.text(-2, -0.7, "tiles", ha="center")
    axes.text(-0.5, -0.7, "assembly")
    axes.set(xlim=(-2.7, max(width, 2) - 0.3), ylim=(max(height, 1.3 * tiles) - 0.3, -1.1), aspect="equal")
    axes.set_axis_off()
    figure.suptitle(title)
    return figure


def _draw_tile(axes: Axes, labels: Sequence[int], placement: int, x: float, y: float, seed: bool) -> None:
    tile, north = divmod(placement, 4)
    corner = (x - 0.5, y - 0.5)
    axes.add_patch(Rectangle(corner, 1, 1, facecolor=(COLOURS[tile], 0.4), edgecolor="white"))
    if seed:
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=1.8, zorder=2))
    axes.text(x, y, TILE_NAMES[tile], ha="center", va="center", rotation=90 * north, weight="bold")
    for side, (right, down) in enumerate(SIDES):
        label = f"{labels[4 * tile + (north + side) % 4]:x}"
        axes.text(x + 0.35 * right, y + 0.35 * down, label, ha="center", va="center", fontsize=7)
