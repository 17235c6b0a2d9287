"""The headline score beside the clinical columns, in unseen patients: the Cox table and its forest plot."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from genewinnow.data.outcome import Outcome
from genewinnow.evaluate.cox import Regression
from genewinnow.evaluate.estimate import CV_WIDENING, Estimate, interval, widened
from genewinnow.evaluate.patients import has_times, is_cross_validated
from genewinnow.evaluate.permutation import ADDED_VALUE, SIGNAL
from genewinnow.figures import BLUE, GREY, VERMILION, plain, titled_figure
from genewinnow.wording import counted

PERMUTED = "one-sided permutation test"
WHOLE_MODEL = "all terms"
WIDEST_RATIO = 50  # on the plot


def as_modelled(clinical: pd.DataFrame, encoded: pd.DataFrame) -> pd.DataFrame:
    """What `encode` made of each column, in the column's own terms. A reference category comes first."""
    columns = {}
    for name, given in clinical.reindex(encoded.index).items():
        known, terms = given.notna(), [term for term in encoded if term.startswith(f"{name} = ")]
        if name in encoded:
            columns[name] = given.fillna(_line(encoded[name], given, known))
        elif terms:
            has = encoded[terms].to_numpy() > 0
            reference = " or ".join(sorted(map(str, given[known & ~has.any(axis=1)].unique())))
            levels = [reference, *(term.removeprefix(f"{name} = ") for term in terms)]
            columns[name] = pd.Categorical.from_codes(has @ np.arange(1, len(levels)), levels)
    return pd.DataFrame(columns, encoded.index)


def terms_of(column: pd.Series) -> dict[str, np.ndarray]:
    """By what each term's ratio compares."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        spread = column.std() if column.nunique() > 1 else 1.0
        shown = np.format_float_positional(spread, 3, fractional=False, trim="-")
        return {f"per SD of {shown}": column.to_numpy(float) / spread}
    reference, *others = column.cat.remove_unused_categories().cat.categories
    return {f"{level} against {reference}": (column == level).to_numpy(float) for level in sorted(others)}


def regression_table(
    patients: pd.DataFrame, model: str, clinical: pd.DataFrame, permuted: Mapping[str, float]
) -> pd.DataFrame:
    """Each variable's ratios with all the others and alone. `clinical` is from `as_modelled`."""
    outcome, is_cv = Outcome.of(patients), is_cross_validated(patients)
    variables = [(f"{model} score", {"per SD": next(iter(terms_of(patients["scaled_score"]).values()))})]
    variables += [(name, terms_of(column)) for name, column in clinical.loc[patients["sample"]].items()]
    together = Regression(outcome, np.array([term for _, terms in variables for term in terms.values()]))
    rows: list[dict[str, Any]] = []
    for name, terms in filter(lambda variable: variable[1], variables):
        alone, first = Regression(outcome, np.array(list(terms.values()))), len(rows)
        check = together.proportional_hazards(range(first, first + len(terms))).value
        is_refitted = is_cv and not rows
        for place, level in enumerate(terms):
            ratio, p = _ratio(together, first + place, is_refitted)
            single, single_p = _ratio(alone, place, is_refitted)
            rows.append(
                {"variable": name, "level": level, "ratio": ratio.value, "low": ratio.low, "high": ratio.high}
                | {"p": p, "test": "Wald", "proportional_hazards_p": check, "alone_ratio": single.value}
                | {
                    "alone_low": single.low,
                    "alone_high": single.high,
                    "alone_p": single_p,
                    "note": ratio.note,
                }
            )
    if SIGNAL in permuted:
        rows[0] |= {
            "p": permuted.get(ADDED_VALUE, permuted[SIGNAL]),
            "alone_p": permuted[SIGNAL],
            "test": PERMUTED,
        }
    if len(rows) > 1 and has_times(patients):
        check = together.proportional_hazards(range(len(rows))).value
        rows.append({"variable": WHOLE_MODEL, "proportional_hazards_p": check})
    return pd.DataFrame(rows)


def forest_figure(table: pd.DataFrame, patients: pd.DataFrame) -> Figure:
    table = table.dropna(subset="level")
    kind, unit = ("Cox", "Hazard") if has_times(patients) else ("Logistic", "Odds")
    title = f"{kind} regression in {counted(len(patients), 'unseen patient')}"
    labels = [textwrap.fill(text, 45, max_lines=3) for text in table["variable"] + ", " + table["level"]]
    lines = max(label.count("\n") for label in labels) + 1
    figure = titled_figure(title, 7.4, 1.2 + (0.14 + 0.16 * lines) * len(table))
    axes = figure.add_subplot(xscale="log")
    axes.axvline(1, color=GREY, linestyle=":", linewidth=1)
    rows, colours = np.arange(len(table)), [VERMILION, *[BLUE] * (len(table) - 1)]
    axes.hlines(rows, table["low"], table["high"], colours)
    axes.scatter(table["ratio"], rows, 25, colours, marker="s")
    axes.set_yticks(rows, [plain(label) for label in labels])
    limits = table[["low", "high"]].clip(1 / WIDEST_RATIO, WIDEST_RATIO).fillna(1)
    low, high = min(limits["low"].min(), 0.55) / 1.15, max(limits["high"].max(), 1.8) * 1.15
    axes.set(xlim=(low, high), ylim=(len(table) - 0.4, -0.6), xlabel=f"{unit} ratio, with 95% interval")
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)),
        major_formatter=FormatStrFormatter("%g"),
        minor_locator=NullLocator(),
    )
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(rows, [interval(Estimate(*row)) for row in table[["ratio", "low", "high"]].to_numpy()])
    for side, name in ((axes, "left"), (numbers, "right")):
        side.tick_params(axis="y", length=0)
        side.spines[name].set_visible(False)
    return figure


def _ratio(fit: Regression, term: int, is_refitted: bool) -> tuple[Estimate, float]:
    """A score that was refitted in each fold varies more than the regression knows."""
    if is_refitted:
        return widened(fit.ratio(term), is_ratio=True), fit.p_value(term, CV_WIDENING)
    return fit.ratio(term), fit.p_value(term)


def _line(x: pd.Series, y: pd.Series, known: pd.Series) -> pd.Series:
    slope, intercept = np.polyfit(x[known], y[known].astype(float), 1)
    return slope * x + intercept
