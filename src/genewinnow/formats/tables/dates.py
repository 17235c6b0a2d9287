"""A column of dates as people and spreadsheets write them. The day and month are never guessed."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import place

TIME_OF_DAY = re.compile(r"[T ,:]+\d{1,2}:\d\d.*")
SAS = re.compile(r"^(\d\d?)([A-Za-z]{3})(\d\d|\d{4})$")  # 27SEP2008
SERIAL, EXCEL_EPOCH = re.compile(r"([1-6]\d{4})([.,]\d+)?"), date(1899, 12, 30)
NAMED_MONTHS = ("%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d")
FORMS = {"day_first": ("%d %m %Y", "%d %m %y"), "month_first": ("%m %d %Y", "%m %d %y")}


def is_date(cell: object) -> bool:
    return any(_parse(cell, order) for order in FORMS)


def from_serials(column: pd.Series) -> pd.Series:
    """Excel's counts of days as ISO dates, in a column that is known to hold dates."""

    def as_date(cell: str) -> str:
        serial = SERIAL.fullmatch(cell)
        return str(EXCEL_EPOCH + timedelta(int(serial[1]))) if serial else cell

    return column.map(as_date)


def evident_order(cells: Collection[str]) -> str | None:
    """day_first or month_first, if all the dates can be read in only that way."""
    fitting = [order for order in FORMS if all(_parse(cell, order) for cell in cells)]
    return fitting[0] if len(fitting) == 1 else None


def to_dates(column: pd.Series, order: str, setting: str, in_sequence: bool = True) -> np.ndarray:
    """Days as datetime64. `order` (auto, day_first or month_first) decides where the column does not."""
    readings = {name: [_parse(cell, name) for cell in column] for name in FORMS}
    complete = {name: dates for name, dates in readings.items() if all(dates)}
    if not complete:
        position = max(dates.index(None) for dates in readings.values())
        cell = column.fillna("").iloc[position]
        fault = "has its day and month in another order than the rest" if is_date(cell) else "is not a date"
        raise GenewinnowError(f"{place(column, position)}: '{cell}' {fault}. Write dates as 2015-12-31.")
    first, last = np.array(list(complete.values()), "datetime64[D]")[[0, -1]]
    if order not in complete and (differing := np.flatnonzero(first != last)).size:
        raise GenewinnowError(
            f"{place(column, differing[0])}: '{column.iloc[differing[0]]}' could be {first[differing[0]]} or "
            f"{last[differing[0]]}, and no other date tells which. Set {setting} to day_first or month_first."
        )
    dates = last if order == "month_first" else first
    steps = np.diff(dates).astype(int)
    short_years = not any(re.search(r"\d{4}|[A-Za-z]{3}", cell) for cell in column)
    if (
        in_sequence and short_years and (steps < 0).any() and (steps > 0).any()
    ):  # 15/12/31 may start with its year
        raise GenewinnowError(
            f"{place(column, 0)}: the dates have two-digit years, and are out of order if the year comes "
            "last. Write dates as 2015-12-31."
        )
    return dates


def _parse(cell: object, order: str) -> date | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", TIME_OF_DAY.sub("", str(cell)))
    text = SAS.sub(r"\1 \2 \3", text)
    text = re.sub(r"[-/., ]+", " ", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)).strip()
    for form in ("%Y %m %d", *FORMS[order], *NAMED_MONTHS):
        with suppress(ValueError):
            return datetime.strptime(text, form).date()
    return None
