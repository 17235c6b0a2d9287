"""The templates' filters. They return plain text, which Jinja then escapes."""

import re
from collections.abc import Callable
from numbers import Real
from typing import Any

import pandas as pd

from genewinnow import wording
from genewinnow.report.by_hand import ByHand, calibration_of
from genewinnow.stats.intervals import Estimate

ABSENT = "–"
HEADINGS = {"p": "p", "sd": "SD", "deviation_sd": "SD of deviations", "median_log2": "Median log₂"}


def cell(value: Any, style: str = ".3g") -> str:
    """Any value of a result table. Counts stay whole, whatever the `style`."""
    if value is None or pd.isna(value):
        return ABSENT
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = float(value) + 0.0  # never -0
    if isinstance(value, int) or (style == ".3g" and (number.is_integer() or abs(number) >= 1000)):
        return f"{number:,.0f}"
    return f"{number:{style}}"


def bare_p(p: float) -> str:
    return ABSENT if pd.isna(p) else wording.p_value(p).removeprefix("= ")


def shown(estimate: Estimate | None, style: str = ".2f") -> tuple[str, str]:
    """The number, and what goes in small print beside it. `style` is a format, or `p` for a p-value."""
    if estimate is None:
        return ABSENT, ""
    if pd.isna(estimate.value):
        return ABSENT, estimate.note
    if style == "p":
        return bare_p(estimate.value), ""
    limits = "" if pd.isna(estimate.low) else f"{estimate.low:{style}} to {estimate.high:{style}}"
    return _minus(f"{estimate.value:{style}}"), "; ".join(filter(None, [_minus(limits), estimate.note]))


def summands(formula: str) -> list[str]:
    """Its text, cut before each + and - outside all brackets."""
    cuts, depth = [0], 0
    for found in re.finditer(r"\[(?:[^\]]|\]\])++\]|[()]|(?<= )[-+] ", formula):
        depth += (found[0] == "(") - (found[0] == ")")
        cuts += [found.start()] * (found[0][0] in "+-" and not depth)
    return [formula[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _minus(text: str) -> str:
    return text.replace("-", "−")


FILTERS: dict[str, Callable[..., Any]] = {
    "cell": cell,
    "bare_p": bare_p,
    "shown": shown,
    "counted": wording.counted,
    "label": wording.as_label,
    "listed": wording.listed,
    "p_value": wording.p_value,
    "p_of_trials": wording.p_of_trials,
    "heading": lambda name: HEADINGS.get(name) or wording.as_label(name.replace("_", " ")),
    "percent": lambda share, digits=0: ABSENT if pd.isna(share) else f"{share:.{digits}%}",
    "zip_with": lambda names, patients: [(name, patients) for name in names],
    "digits": lambda number: f"{number + 0.0:.6g}",
    "summands": summands,
    "by_hand": ByHand,
    "calibration_of": calibration_of,
    "rows": lambda table: table.to_dict("records"),
}
