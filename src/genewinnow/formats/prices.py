"""Daily closing prices, as Yahoo Finance, yfinance, Nasdaq and Investing.com hand them out."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.dates import is_date, to_dates
from genewinnow.formats.tables.reader import find_column, listed, place, read_table, to_numbers

log = logging.getLogger(__name__)

# The preferred first: only adjusted closes are free of the jumps that splits and dividends cause.
CLOSE_NAMES = (
    r".*adj(usted)?(clos(e|ing)(price)?)?",
    r"(?!prev).*clos(e|ing)(last|price)?",
    r"last(price)?",
    r"price",
)
EXTRA_HEADERS = ("ticker", "price", "date")  # the first cells of yfinance's three header rows
LONGEST_USUAL_STEP = np.timedelta64(4, "D")


@dataclass(frozen=True)
class Prices:
    dates: np.ndarray  # datetime64[D], the oldest first
    closes: np.ndarray
    source: str
    column: str


def read_prices(path: Path, column: str | None = None, date_order: str = "auto") -> Prices:
    """The days that have a price. `column` and `date_order` are eddie.price_column and eddie.date_order."""
    table = _table(path)
    date_column = _date_column(table, path)
    others = table.drop(columns=date_column)
    column = find_column(others, column, "eddie.price_column") if column else _close_column(others, path)
    closes = to_numbers(table[column]).dropna()
    if closes.empty:
        raise GenewinnowError(f"{path} has no price in '{column}'. Set eddie.price_column to another column.")
    log.info("%s: %d prices in '%s'; %d rows have none", path, len(closes), column, len(table) - len(closes))
    table = table.loc[closes.index]
    for position in np.flatnonzero(closes <= 0)[:1]:
        raise GenewinnowError(
            f"{place(table[column], position)}: the price {closes.iloc[position]:g} is not positive. "
            "Leave the cell empty to skip that day, or set eddie.price_column to another column."
        )
    every_date = to_dates(table[date_column], date_order, "eddie.date_order")
    dates, first, day = np.unique(every_date, return_index=True, return_inverse=True)
    values = closes.to_numpy()
    for position in np.flatnonzero(values != values[first][day])[:1]:
        raise GenewinnowError(
            f"{place(table[column], position)}: {every_date[position]} has another price on line "
            f"{table.index[first[day[position]]]}. Keep one row for each day, and one stock in each file."
        )
    if len(dates) > 1 and np.median(np.diff(dates)) > LONGEST_USUAL_STEP:
        log.warning("%s does not hold daily prices; each of its rows counts as one day", path)
    return Prices(dates, values[first], str(path), column)


def _table(path: Path) -> pd.DataFrame:
    table = read_table(path)
    if any(map(is_date, table.columns)):
        return read_table(path, header=False)
    while len(table) > 1 and (label := _letters(table.iloc[0, 0])) in EXTRA_HEADERS:
        if label == "price":  # the tickers came first
            table.columns = [f"{name} (column {number})" for number, name in enumerate(table.iloc[0], 1)]
        table = table.iloc[1:]
    return table


def _date_column(table: pd.DataFrame, path: Path) -> str:
    for name in sorted(table.columns, key=lambda name: "date" not in name.lower()):
        sample = table[name].dropna().iloc[:9]
        if 2 * sum(map(is_date, sample)) > len(sample):
            return name
    raise GenewinnowError(
        f"{path} has no column of dates among {listed(list(table.columns))}. Write dates as 2015-12-31."
    )


def _close_column(table: pd.DataFrame, path: Path) -> str:
    filled = [name for name in table.columns if table[name].notna().any()]
    if not filled:
        raise GenewinnowError(f"{path} has dates but no prices. Is it the right file?")
    named = ([name for name in filled if re.fullmatch(pattern, _letters(name))] for pattern in CLOSE_NAMES)
    candidates = next(filter(None, named), filled)
    if len(candidates) != 1:
        raise GenewinnowError(
            f"{path}: cannot tell which column holds one stock's closing prices. "
            f"Set eddie.price_column to one of: {listed(list(table.columns), 40)}."
        )
    return candidates[0]


def _letters(name: object) -> str:
    return re.sub(r"\(.*\)|[^a-z]", "", str(name).lower())
