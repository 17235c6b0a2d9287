"""The nomogram. All is measured and placed in inches, so that no label covers another."""

import textwrap
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from sklearn.isotonic import isotonic_regression

from genewinnow.figures import BLUE, GREY, VERMILION, blank_figure, plain, titled_figure

WIDTH, LEFT, LENGTH, MARGIN = 8.8, 2.45, 5.8, 0.5  # a scale's labels may reach MARGIN beyond its ends
SMALL, NAME = 8, 9  # points
LINE, GAP, SPACE, LEADER, BETWEEN = 0.145, 0.06, 0.08, 0.1, 0.12
TOP, BOTTOM = 0.45, 0.25


class Label(NamedTuple):
    text: str
    tick: float
    place: float
    side: int  # -1 above its scale, 1 below


def nomogram_figure(table: pd.DataFrame, model: str) -> Figure:
    title = f"Nomogram of the final {model} model"
    if table.empty:
        return blank_figure(title, "It gives everyone the same score.")
    inputs, outcomes = table[table["kind"] != "outcome"], table[table["kind"] == "outcome"]
    most = inputs.groupby("variable")["points"].max().sum()
    scales = [("Points", _ruler(100), 100, GREY)]
    scales += [(name, ticks, 100, BLUE) for name, ticks in inputs.groupby("variable", sort=False)]
    scales += [("Total points", _ruler(most), most, GREY)] * (inputs["variable"].nunique() > 1)
    scales += [(name, ticks, most, VERMILION) for name, ticks in outcomes.groupby("variable", sort=False)]
    figure = titled_figure(title, WIDTH, 1)
    figure.set_layout_engine(None)
    axes, depth = figure.add_axes((0, 0, 1, 1), frame_on=False, xticks=[], yticks=[]), TOP
    for name, ticks, whole, colour in scales:
        ticks = ticks.sort_values("points", kind="stable")
        places, levels = LEFT + LENGTH * ticks["points"].to_numpy() / whole, list(map(str, ticks["level"]))
        labels = (_spread if ticks["kind"].iloc[0] == "category" else _thinned)(places, levels)
        gap = GAP + LEADER * any(abs(label.place - label.tick) > 0.01 for label in labels)
        if gap > GAP:  # the labels have left their ticks, so they say their points
            labels = _spread(
                places, [f"{text} ({own:.0f})" for text, own in zip(levels, ticks["points"], strict=True)]
            )
        name = _wrapped(name, LEFT - MARGIN - 2 * SPACE, NAME)
        above, below = (
            max([_height(name) * 0.6, *(gap + _height(own.text) for own in labels if own.side == side)])
            for side in (-1, 1)
        )
        depth += above
        axes.plot(places, [depth] * len(places), "|-", color=colour, markersize=6, linewidth=1)
        axes.text(LEFT - MARGIN - SPACE, depth, plain(name), ha="right", va="center", fontsize=NAME)
        for text, tick, place, side in labels:
            if gap > GAP:
                ends = [depth + side * 0.04, depth + side * (gap - 0.02)]
                axes.plot([tick, place], ends, color=GREY, linewidth=0.5)
            edge = "top" if side > 0 else "bottom"
            axes.text(place, depth + side * gap, plain(text), ha="center", va=edge, fontsize=SMALL)
        depth += below + BETWEEN
    figure.set_figheight(depth + BOTTOM)
    figure.texts[0].set_y(1 - 0.1 / (depth + BOTTOM))
    axes.set(xlim=(0, WIDTH), ylim=(depth + BOTTOM, 0))
    return figure


def _ruler(most: float) -> pd.DataFrame:
    points = np.array(MaxNLocator(11, steps=[1, 2, 5, 10]).tick_values(0, most))
    points = points[points <= most + 1e-6]
    return pd.DataFrame({"kind": "ruler", "level": [f"{value:g}" for value in points], "points": points})


def _thinned(places: np.ndarray, texts: list[str]) -> list[Label]:
    """Numbers stay at their ticks, above or else below. The ends go first; one with no room is left out."""
    labels: list[Label] = []
    for at in dict.fromkeys([0, len(places) - 1, *range(len(places))]):
        taken = {
            own.side
            for own in labels
            if abs(own.place - places[at]) < (_width(own.text) + _width(texts[at])) / 2 + SPACE
        }
        labels += [Label(texts[at], places[at], places[at], side) for side in (-1, 1) if side not in taken][
            :1
        ]
    return labels


def _spread(places: np.ndarray, texts: list[str]) -> list[Label]:
    """Every category is named: by turns above and below, each as near its tick as its neighbours allow."""
    labels = []
    for side, ticks, own in ((-1, places[::2], texts[::2]), (1, places[1::2], texts[1::2])):
        if not own:
            continue
        own = [_wrapped(text, min((LENGTH + 2 * MARGIN) / len(own) - SPACE, 1.8), SMALL) for text in own]
        widths = np.array([_width(text) + SPACE for text in own])
        packed = np.cumsum(widths) - widths / 2
        limits = LEFT - MARGIN, max(LEFT + LENGTH + MARGIN - widths.sum(), LEFT - MARGIN)
        spread = packed + isotonic_regression(ticks - packed).clip(*limits)
        labels += [Label(*row, side) for row in zip(own, ticks, spread, strict=True)]
    return labels


def _wrapped(text: str, room: float, size: int) -> str:
    tries = (textwrap.fill(text, letters) for letters in range(min(len(text), 40), 0, -1))
    return next((own for own in tries if _width(own, size) <= room), text)


@lru_cache(4096)
def _width(text: str, size: int = SMALL) -> float:
    """With a little to spare, for a viewer's own font."""
    font = FontProperties(size=size)
    return (
        1.06
        * max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))
        / 72
    )


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1)
