"""The final model as scales: points for each variable, and from their total a chance of surviving."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genewinnow.evaluate.scores import Scores
from genewinnow.figures import BLUE, GREY, VERMILION, blank_figure, plain, titled_figure
from genewinnow.search.curve import SurvivalCurve

CHANCES = np.array([1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95, 98, 99]) / 100
COLUMNS = ["kind", "variable", "level", "points"]
LETTER, CLOSEST = 0.0135, 0.025  # shares of a scale's length: a letter's width, and a tick's from an end
SMALL_PRINT: dict[str, Any] = {"fontsize": 8, "in_layout": False}

Row = tuple[str, str, str, float]


def axes_table(
    trained: Scores, model: str, headline: str, clinical: pd.DataFrame, horizons: Sequence[float], poor: str
) -> pd.DataFrame:
    """Each tick of each scale. A `number` or a `category` gives points, and an `outcome` lies at a total.

    `trained` has the training patients' scores by `model`, which is the headline or is linear in it and in
    `clinical`, a table from `as_modelled`.
    """
    scores, scale = (
        trained.table.pivot(index="sample", columns="model", values="score"),
        trained.curves[headline].scale,
    )
    own = (scale(scores[headline]) * scale.spread + scale.centre).clip(scale.low, scale.high)
    inputs = pd.DataFrame({f"{headline} score": own}, scores.index)
    if model != headline:
        inputs = inputs.join(clinical)
    target = own if model == headline else scores[model].to_numpy()
    parts = _contributions(inputs, target)
    if not (step := np.ptp(parts, axis=0).max() / 100) > 1e-11:
        return pd.DataFrame(columns=COLUMNS)
    points = (parts - parts.min(axis=0)) / step
    rows = [
        row
        for (name, column), own in zip(inputs.items(), points.T, strict=True)
        for row in _ticks(name, column, own)
    ]
    totals = np.linspace(0, points.max(axis=0).sum(), 2000)
    at_zero = np.mean(target - step * points.sum(axis=1))
    rows += _outcome_ticks(trained.curves[model], at_zero + step * totals, totals, horizons, poor)
    return pd.DataFrame(rows, columns=COLUMNS)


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
    axes = (figure := titled_figure(title, 8.4, 0.6 + 0.55 * len(scales))).add_subplot()
    for row, (_, ticks, whole, colour) in enumerate(scales):
        ticks = ticks.sort_values("points")
        places = ticks["points"].to_numpy() / whole
        axes.plot(places, [row] * len(places), "|-", color=colour, markersize=6, linewidth=1)
        labels = list(_labels(places, ticks["level"].tolist()))
        if len(labels) < len(ticks) and ticks["kind"].iloc[0] == "category":  # too crowded: list their points
            listing = "; ".join(f"{tick.level[:18]}: {tick.points:.0f}" for tick in ticks.itertuples())
            axes.annotate(plain(textwrap.fill(listing, 105)), (0, row + 0.14), va="top", **SMALL_PRINT)
            continue
        for place, label, lane in labels:
            axes.text(place, row + lane, plain(label), ha="center", va="center", **SMALL_PRINT)
    axes.set_yticks(range(len(scales)), [plain(name[:36]) for name, *_ in scales])
    axes.set(xlim=(-0.1, 1.08), ylim=(len(scales) - 0.5, -0.6), xticks=[], frame_on=False)
    axes.tick_params(length=0)
    return figure


def _contributions(inputs: pd.DataFrame, target: np.ndarray) -> np.ndarray:
    """Patients × variables: each one's part of a score that is linear in them."""
    blocks = [
        pd.get_dummies(column.to_frame(), drop_first=True).to_numpy(float) for _, column in inputs.items()
    ]
    blocks = [(block - block.mean(axis=0)) / (block.std(axis=0) + 1e-12) for block in blocks]
    weights = np.linalg.lstsq(np.hstack(blocks), target - target.mean(), rcond=1e-9)[0]
    shares = np.split(weights, np.cumsum([block.shape[1] for block in blocks]))
    return np.array([block @ share for block, share in zip(blocks, shares, strict=False)]).T


def _ticks(name: str, column: pd.Series, points: np.ndarray) -> Iterator[Row]:
    if points.max() < 1e-4:
        yield "category", name, "any", 0.0
    elif isinstance(column.dtype, pd.CategoricalDtype):
        for level, own in pd.Series(points, column.index).groupby(column, observed=True).first().items():
            yield "category", name, level, own
    else:
        extremes = [column.argmin(), column.argmax()]
        ends = column.to_numpy(float)[extremes]
        values = np.array(MaxNLocator(max(2, int(points.max() / 10)), steps=[1, 2, 5, 10]).tick_values(*ends))
        values = np.array([ends[0], *values[(values > ends[0]) & (values < ends[1])], ends[1]])
        labels = [
            np.format_float_positional(value, 4, fractional=False, trim="-")
            for value in values.round(9) + 0.0
        ]
        yield from _spaced("number", name, labels, np.interp(values, ends, points[extremes]), 100)


def _outcome_ticks(
    curve: SurvivalCurve, scores: np.ndarray, totals: np.ndarray, horizons: Sequence[float], poor: str
) -> Iterator[Row]:
    """The model's chances stop changing at its training patients' usual scores, and so does the scale."""
    followed = [years for years in horizons if years <= curve.times[-1]] if curve.times else [0]
    for years in followed:
        free = curve.survival(scores, years)
        name = f"Event-free at year {years:g}" if curve.times else f"Chance of “{poor}”"
        changing = np.flatnonzero(np.diff(free))
        ends = [changing[0], changing[-1] + 1] if len(changing) else [0, -1]
        chances = CHANCES[(free[-1] < CHANCES) & (free[0] > CHANCES)]
        places = [totals[ends[0]], *np.interp(-chances[::-1], -free, totals), totals[ends[1]]]
        shown = [chance if curve.times else 1 - chance for chance in (free[0], *chances[::-1], free[-1])]
        labels = [f"{100 * chance:.1f}".removesuffix(".0") + "%" for chance in shown]
        yield from _spaced("outcome", name, labels, np.array(places), totals[-1])


def _spaced(kind: str, name: str, labels: list[str], points: np.ndarray, whole: float) -> Iterator[Row]:
    """Both ends, and the ticks between that are clear of them."""
    is_clear = np.minimum(abs(points - points[0]), abs(points - points[-1])) > CLOSEST * whole
    is_clear[[0, -1]] = True
    return ((kind, name, labels[place], points[place]) for place in np.flatnonzero(is_clear))


def _ruler(most: float) -> pd.DataFrame:
    points = np.array(MaxNLocator(11, steps=[1, 2, 5, 10]).tick_values(0, most))
    points = points[points <= most + 1e-6]
    return pd.DataFrame({"kind": "ruler", "level": [f"{value:g}" for value in points], "points": points})


def _labels(places: np.ndarray, labels: list[str]) -> Iterator[tuple[float, str, float]]:
    """Each above its tick or, if that place is taken, below. One with no room is left out."""
    reached = {-0.24: -1.0, 0.26: -1.0}
    for place, label in zip(places, labels, strict=True):
        half = LETTER * (len(label[:18]) + 0.6) / 2
        for lane, taken in reached.items():
            if place - half > taken:
                reached[lane] = place + half
                yield place, label[:18], lane
                break
