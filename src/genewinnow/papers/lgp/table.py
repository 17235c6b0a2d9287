"""Reads a user's table for classification or regression: inputs from its columns of numbers."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.grid import NUMERIC
from genewinnow.formats.tables.reader import (
    find_column,
    listed,
    mask_missing,
    matching_columns,
    read_table,
    to_numbers,
)

log = logging.getLogger(__name__)


def read_examples(
    path: Path, target: str | None, setting: str, ignored: Sequence[str], header: bool | str
) -> tuple[pd.DataFrame, pd.Series]:
    """The inputs as floats, NaN where missing, and the target as text. `setting` is what names `target`."""
    table = read_table(path, header=_has_header(path) if header == "auto" else bool(header), keep_text=True)
    table = table.loc[:, table.notna().any()]
    target = find_column(table, target, setting) if target else table.columns[-1]
    if unknown := [name for name in ignored if not matching_columns(table, name)]:
        log.warning("%s has no column %s, which lgp.ignore_columns names", path, listed(unknown))
    skipped = {find_column(table, name, "lgp.ignore_columns") for name in ignored if name not in unknown}
    known = mask_missing(table[target]).notna()
    if not known.all():
        log.warning("%s: leaving out %d rows with nothing in '%s'", path, (~known).sum(), target)
    table = table[known]
    offered = [name for name in table.columns if name != target and name not in skipped]
    names = [name for name in offered if _holds_numbers(table[name])]
    if not names:
        raise GenewinnowError(
            f"{path} has no column of numbers to predict '{target}' from. Is it the right file?"
        )
    log.info("%s: predicting '%s' from %s", path, target, listed(names))
    if texts := [name for name in offered if name not in set(names)]:
        only_ids = all(table[name].is_unique for name in texts)
        log.log(
            logging.INFO if only_ids else logging.WARNING,
            "%s: leaving out the text in %s",
            path,
            listed(texts),
        )
    return pd.DataFrame({name: to_numbers(table[name]) for name in names}), table[target]


def _holds_numbers(column: pd.Series) -> bool:
    """Most cells decide, so that a mistyped one is reported and does not drop its column."""
    cells = mask_missing(column.iloc[:200]).dropna()
    cells = cells if len(cells) else mask_missing(column).dropna()
    return 2 * sum(map(_is_number, cells)) > len(cells)


def _is_number(cell: str) -> bool:
    plain = cell.replace("−", "-").translate(dict.fromkeys(map(ord, "$£€'’ \xa0\u202f")))
    is_date_or_time = any(mark in plain[1:].lower().replace("e-", "") for mark in "-/:")
    return NUMERIC.fullmatch(plain) is not None and not is_date_or_time


def _has_header(path: Path) -> bool:
    table = read_table(path, keep_text=True)
    numbers = [name for name in table.columns[:200] if _holds_numbers(table[name])]
    cells = [name.partition(" (column ")[0] for name in numbers if not name.startswith("column ")]
    names = mask_missing(pd.Series(cells, dtype=object)).dropna()
    return names.empty or not _holds_numbers(names)
