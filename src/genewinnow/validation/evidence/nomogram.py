"""The final model as scales: points for each variable, and from their total a chance of surviving."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.signature import Signature

CHANCES = np.array([1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95, 98, 99]) / 100
COLUMNS = ["kind", "variable", "level", "points"]
CLOSEST = 0.025  # of a tick from an end, as a share of its scale's length
MOST_LEVELS = 4  # that get an outcome scale each

Row = tuple[str, str, str, float]


def axes_table(
    scores: pd.DataFrame,
    model: Signature,
    headline: str,
    clinical: pd.DataFrame,
    horizons: Sequence[float],
    poor: str,
    terms: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Each tick of each scale. A `number` or a `category` gives points, and an `outcome` lies at a total.

    `scores` has the training patients' scores, by sample and model. The `model` is the headline, or is linear
    in that and in `clinical`, a table from `Encoder.filled`, whose encoded `terms` competing events need.
    """
    scale = Scale.of(scores[headline].to_numpy())
    own = (scale(scores[headline]) * scale.spread + scale.centre).clip(scale.low, scale.high)
    inputs = pd.DataFrame({f"{headline} score": own}, scores.index)
    if model.name != headline:
        inputs = inputs.join(clinical)
    target = own if model.name == headline else scores[model.name].to_numpy()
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
    if curve := model.curve:
        competing: dict[str, float | None] = {"": None}
        if curve.competing and curve.needs_terms:
            assert terms is not None
            offset = curve.offset(terms.loc[scores.index].to_numpy(float).T)
            competing = dict(_typical(inputs, curve.competing.slope * curve.scale(target) + offset))
        for years in [years for years in horizons if years <= curve.times[-1]] if curve.times else [0]:
            for whose, log_hazard in competing.items():
                free = 1 - _risks(curve, at_zero + step * totals, years, log_hazard)
                rows += _outcome_ticks(curve, free, totals, _outcome_name(curve, years, poor) + whose)
    return pd.DataFrame(rows, columns=COLUMNS)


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


def _typical(inputs: pd.DataFrame, log_hazard: np.ndarray) -> Iterator[tuple[str, float]]:
    """The competing events' log hazard at some values of the variable that moves it most, the others average.

    The incidence depends on it beside the total, so each value gets an outcome scale of its own.
    """
    parts = _contributions(inputs, log_hazard)
    column = inputs.iloc[:, place := parts.std(axis=0).argmax()]
    own = pd.Series(parts[:, place] + log_hazard.mean(), column.index).groupby(column, observed=True).first()
    if isinstance(column.dtype, pd.CategoricalDtype):
        for level in column.value_counts().index[: min(len(own), MOST_LEVELS)]:
            yield f", {column.name} {level}", own[level]
        return
    for value in sorted({float(f"{value:.2g}") for value in column.quantile([0.1, 0.5, 0.9])}):
        yield f", {column.name} {value:g}", float(np.interp(value, own.index, own))


def _risks(curve: SurvivalCurve, scores: np.ndarray, years: float, competing: float | None) -> np.ndarray:
    if competing is None or curve.competing is None:
        return curve.risk(scores, years)
    return curve.risk(scores, years, competing - curve.competing.slope * curve.scale(scores))


def _outcome_name(curve: SurvivalCurve, years: float, poor: str) -> str:
    if not curve.times:
        return f"Chance of “{poor}”"
    return f"Incidence by year {years:g}" if curve.competing else f"Event-free at year {years:g}"


def _outcome_ticks(curve: SurvivalCurve, free: np.ndarray, totals: np.ndarray, name: str) -> Iterator[Row]:
    """`free` is the chance of no event at each total. Like it, the scale stops at the usual scores."""
    changing, is_risk = np.flatnonzero(np.abs(np.diff(free)) > 1e-13), not curve.times or curve.competing
    ends = [changing[0], changing[-1] + 1] if len(changing) else [0, -1]
    chances = 1 - CHANCES if curve.competing else CHANCES[::-1]
    chances = chances[(free[-1] < chances) & (free[0] > chances)]
    if (np.diff(free) > 1e-13).any():  # a score can raise the competing hazard more than the event's
        ends, chances = [0, -1], chances[:0]
    places = [totals[ends[0]], *np.interp(-chances, -free, totals), totals[ends[1]]]
    shown = [1 - chance if is_risk else chance for chance in (free[0], *chances, free[-1])]
    labels = [f"{100 * chance:.1f}".removesuffix(".0") + "%" for chance in shown]
    return _spaced("outcome", name, labels, np.array(places), totals[-1])


def _spaced(kind: str, name: str, labels: list[str], points: np.ndarray, whole: float) -> Iterator[Row]:
    """Both ends, and the ticks between that are clear of them."""
    is_clear = np.minimum(abs(points - points[0]), abs(points - points[-1])) > CLOSEST * whole
    is_clear[[0, -1]] = True
    return ((kind, name, labels[place], points[place]) for place in np.flatnonzero(is_clear))
