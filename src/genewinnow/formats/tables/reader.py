"""The one reader for users' tables. docs/input.md lists the forms that it accepts."""

import difflib
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.cells import Row, file_rows
from genewinnow.formats.tables.grid import Grid, find_grid, tidy
from genewinnow.formats.tables.numbers import is_missing, parse_numbers, without_thousands_marks

log = logging.getLogger(__name__)

MAX_CELLS = 10_000_000  # expression matrices have their own reader and a higher limit
HEADER_ROWS = 30  # where a portal's extra headers are looked for
FOOTNOTE = re.compile(
    r"```|[*†‡§]+\s*\w+ |(foot)?notes?\b.* |(source|abbreviations?|legend|key) ?:", re.IGNORECASE
)


def read_table(path: Path | str, header: bool = True, keep_text: bool = False) -> pd.DataFrame:
    """Stripped text, indexed by line number, with NaN for missing cells.

    With `keep_text` only blank cells are missing, so that an id such as NA survives.
    A column without a name is called `column N`, counted from 1.
    """
    rows, delimiter = file_rows(Path(path))
    start, aliases = _one_header(list(islice(rows, HEADER_ROWS)))
    table = as_table(find_grid(chain(start, rows), delimiter, str(path), header), keep_text)
    if aliases:
        table.attrs["aliases"] = aliases
    return table


def as_table(grid: Grid, keep_text: bool = False) -> pd.DataFrame:
    width, lines = len(grid.names), []
    rows: list[list[str | float]] = []
    for line, cells in grid.rows:
        if (len(rows) + 1) * width > MAX_CELLS:
            raise GenewinnowError(
                f"{grid.source} has more than the limit of {MAX_CELLS:,} cells. Is it the right file?"
            )
        lines.append(line)
        rows.append([tidy(cell) or np.nan for cell in cells] + [np.nan] * (width - len(cells)))
    if not rows:
        raise GenewinnowError(f"{grid.source} has a header but no rows. Is it the right file?")
    table = pd.DataFrame(np.array(rows, dtype=object), pd.Index(lines), _distinct(grid.names), dtype=object)
    table = table.loc[:, table.notna().any().to_numpy() | np.array([bool(name) for name in grid.names])]
    table = _without_footnotes(table, grid.source)
    table = table.copy() if keep_text else table.apply(mask_missing)
    table.attrs = {"source": grid.source, "decimal": grid.decimal}
    return table


def mask_missing(column: pd.Series) -> pd.Series:
    """NaN in place of words such as NA, null and ER?."""
    words = [cell for cell in column.unique() if isinstance(cell, str) and is_missing(cell)]
    return column.mask(column.isin(words)) if words else column


def matching_columns(table: pd.DataFrame, name: str) -> list[str]:
    """The columns of that name, whatever its case and spacing; failing that, those that start with it.

    A column also answers to its `aliases`, and the GDC's demographic.gender to gender.
    """
    if name in table.columns:
        return [name]
    wanted, keys = _key(name), {column: _key(column) for column in table.columns}
    same = [column for column, key in keys.items() if key == wanted]
    if found := same or [column for column, key in keys.items() if wanted and key.startswith(wanted)]:
        return found
    aliases = {column: column.partition(".")[2] for column in keys} | table.attrs.get("aliases", {})
    return [column for column in keys if wanted and _key(aliases[column]) == wanted]


def find_column(table: pd.DataFrame, name: str, setting: str) -> str:
    """The one column that the config's `setting` means by `name`."""
    matches, source = matching_columns(table, name), table.attrs.get("source", "The table")
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise GenewinnowError(
            f"{source}: '{name}' fits {len(matches)} columns: {listed(matches)}. "
            f"Give more of the name in {setting}."
        )
    close = difflib.get_close_matches(name, list(table.columns), n=1)
    raise GenewinnowError(
        f"{source} has no column '{name}'{f''' (did you mean '{close[0]}'?)''' if close else ''}. "
        f"Set {setting} to one of: {listed(list(table.columns), 40)}."
    )


def to_numbers(column: pd.Series, are_whole: bool = False) -> pd.Series:
    """Finite floats, NaN where missing. `are_whole` settles what 1.014 means."""
    cells = without_thousands_marks(["" if pd.isna(cell) else str(cell) for cell in column], are_whole)
    values = parse_numbers(cells, column.attrs.get("decimal"), lambda position: place(column, position))
    for position in np.flatnonzero(np.isinf(values))[:1]:
        raise GenewinnowError(
            f"{place(column, position)}: '{cells[position]}' is not finite. Correct it, or leave it empty."
        )
    return pd.Series(values, column.index, name=column.name)


def place(column: pd.Series, position: int | np.integer) -> str:
    """Names a cell in a message."""
    row = column.index[position]
    where = row if isinstance(row, str) else f"line {row}"
    return f"{column.attrs.get('source', 'The table')}, {where}, column '{column.name}'"


def listed(names: Sequence[object], most: int = 8) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + rest


def _one_header(rows: list[Row]) -> tuple[list[Row], dict[str, str]]:
    """Without cBioPortal's rows above the header and TCGA's below it, and with TCGA's second names."""
    rows = [row for row in rows if any(map(tidy, row.cells))]
    for at, row in enumerate(rows):
        cells = [cell for cell in map(tidy, row.cells) if cell]
        marks = [place for place, cell in enumerate(row.cells) if cell.startswith("#")]
        if marks and 2 * sum(cell.lstrip("#") in ("STRING", "NUMBER", "BOOLEAN") for cell in cells) > len(
            cells
        ):
            return [row for row in rows if not "".join(row.cells[marks[0] :]).startswith("#")], {}
        if at and 2 * sum(cell.startswith("CDE_ID:") for cell in cells) > len(cells):
            first = max(at - 2, 0)
            names = (map(tidy, rows[place].cells) for place in (first, at - 1))
            return rows[: first + 1] + rows[at + 1 :], dict(zip(*names, strict=False))
    return rows, {}


def _without_footnotes(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """A note starts in the first column with a mark, or has more words than any entry of a fuller row."""
    filled = table.notna().sum(axis=1)
    if filled.max() < 2:
        return table
    first = table.iloc[:, 0].map(lambda cell: cell if isinstance(cell, str) else "")
    words = first.str.count(" ")
    marked = first.str.match(FOOTNOTE)
    is_whole = (filled >= max(2, filled.median())) & ~marked
    is_last = ~is_whole[::-1].cummax()[::-1]
    extra_words = words - words[is_whole].max()
    notes = ((filled == 1) & (marked | (extra_words > 0))) | (is_last & (marked | (extra_words > 1)))
    if not is_whole.any() or not notes.any():
        return table
    for line, note in first[notes].head(5).items():
        log.warning("%s, line %d: leaving out the note '%s'", source, line, note[:60])
    return table[~notes]


def _key(name: str) -> str:
    return re.sub(r"[\s_.]+", "", unicodedata.normalize("NFKC", str(name))).casefold()


def _distinct(names: list[str]) -> list[str]:
    """Both copies of a repeated name are marked, so that a setting cannot pick one by accident."""
    names = [" ".join(name.split()) for name in names]
    counts = Counter(names)
    return [
        f"column {number}" if not name else name if counts[name] == 1 else f"{name} (column {number})"
        for number, name in enumerate(names, 1)
    ]
