"""Finds a table among rows of cells: its header below any titles, then its rows, one at a time."""

import itertools
import logging
import re
import statistics
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.names import is_annotation
from genewinnow.formats.tables.cells import SAMPLE_ROWS, SAMPLE_SIZE, Row, file_rows
from genewinnow.formats.tables.numbers import MISSING_NUMBERS, decimal_mark

log = logging.getLogger(__name__)

NUMERIC = re.compile(r"[-+$]?[.,]?\d[\d.,/:eE+-]*")  # numbers and dates
RULED_LINE = re.compile(r"[-=_+ ]{3,}")
SUMMARY = re.compile(r"((grand|sub)[ -]?)?totals?:?|(sum|mean|average|median):?", re.IGNORECASE)
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x00\x1a"))


@dataclass(frozen=True)
class Grid:
    source: str
    names: list[str]  # blank where a column has no name
    rows: Iterator[Row]  # none longer than `names`; the cells are not yet stripped
    decimal: str | None  # the mark that the first rows use, if they show it
    thousands: str | None = None  # their mark for thousands, if they could all be whole numbers with one

    def of_counts(self) -> "Grid":
        """Among counts such as 12 and 950, 1.548 is a thousand times what it would be elsewhere."""
        return replace(self, decimal={".": ",", ",": "."}[self.thousands]) if self.thousands else self


def open_grid(path: Path, header: bool = True) -> Grid:
    return find_grid(*file_rows(path), source=str(path), header=header)


def find_grid(rows: Iterator[Row], delimiter: str, source: str, header: bool = True) -> Grid:
    rows = (row for row in rows if not _is_blank(row.cells))
    start, size = [], 0
    for line, cells in rows:
        start.append(Row(line, [tidy(cell) for cell in cells]))
        size += len(cells)
        if len(start) >= SAMPLE_ROWS or (size > SAMPLE_SIZE // 20 and len(start) >= 8):
            break
    if not start:
        raise GenewinnowError(f"{source} is empty. Is it the right file?")
    width = statistics.median_high(_extent(row.cells) for row in start[len(start) // 2 :])
    first = _first_row(start, width, header, delimiter)
    names = list(start[first].cells) if header else [""] * max(len(row.cells) for row in start[first:])
    body = start[first + header :]
    if header and len(names) == width - 1:  # R leaves the row names' column out of the header
        names.insert(0, "")
    numbers = [cell for row in body for cell in row.cells[:50] if NUMERIC.fullmatch(cell)]
    has_commas = delimiter == ";" and any("," in cell for cell in numbers)  # why semicolons are used
    decimal = decimal_mark(numbers) or ("," if has_commas else None)
    fitted = _fitted(itertools.chain(body, rows), names, source)
    return Grid(source, names, _without_totals(fitted, source), decimal, _thousands_mark(names, body))


def _thousands_mark(names: list[str], rows: list[Row]) -> str | None:
    columns = [at for at, name in enumerate(names[:50]) if at and not is_annotation(name)]
    cells = (row.cells[at] for row in rows for at in columns if at < len(row.cells))
    numbers = list(filter(NUMERIC.fullmatch, cells))
    long = [cell for cell in numbers if not re.fullmatch(r"\d{1,3}", cell)]
    marks = (
        mark
        for mark in ".,"
        if all(re.fullmatch(rf"[1-9]\d{{0,2}}([{mark}]\d{{3}})+", cell) for cell in long)
    )
    return next(marks, None) if 0 < len(long) < len(numbers) else None


def tidy(cell: str) -> str:
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).translate(INVISIBLE).strip()


def _is_blank(cells: list[str]) -> bool:
    if cells and cells[0][:1].isalnum():  # nearly every row
        return False
    return all(not cell.strip(" \t\n\xa0\x1a") or RULED_LINE.fullmatch(cell) for cell in cells)


def _extent(cells: list[str]) -> int:
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1]), 0)


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _first_row(rows: list[Row], width: int, header: bool, delimiter: str) -> int:
    """Titles and notes are narrower than the table, or are set off from it by an empty line or a #."""
    usual = statistics.median_low(map(_filled, rows))
    wide = (at for at, row in enumerate(rows) if _extent(row.cells) >= width and _filled(row) >= usual / 2)
    first = next(wide, 0)
    if not header:
        return first
    if first and _filled(rows[first - 1]) >= width / 2 and _is_data(rows, first):
        return first - 1
    if delimiter not in ("\t", "") and _is_title_with_commas(rows, first, width):
        return first + 1
    for at in range(first + 1, min(first + 10, len(rows) - 1)):
        set_off = rows[at].line > rows[at - 1].line + 1 or rows[at - 1].cells[0].startswith("# ")
        as_full = _filled(rows[at]) >= max(usual, _filled(rows[first]))
        if set_off and as_full and not _is_data(rows, at) and _has_number(rows[at + 1]):
            return at
    return first


def _is_title_with_commas(rows: list[Row], at: int, width: int) -> bool:
    """Commas can make a title as wide as the table. A whole row of names then follows, above numbers."""
    if len(rows) < at + 3:
        return False
    title, names = rows[at : at + 2]
    is_prose = _extent(title.cells) > width or any(" " in cell for cell in title.cells)
    is_whole = len({cell for cell in names.cells if cell.lower() not in MISSING_NUMBERS}) == width
    return (
        is_prose and is_whole and not _is_data(rows, at + 1) and all(map(_has_number, rows[at + 2 : at + 5]))
    )


def _has_number(row: Row) -> bool:
    return any(NUMERIC.fullmatch(cell) for cell in row.cells)


def _is_data(rows: list[Row], at: int) -> bool:
    """Unlike a header, a row of data holds a number, or a value that its column repeats."""
    pairs = (pair for row in rows[at + 1 :] for pair in zip(rows[at].cells, row.cells, strict=False))
    return _has_number(rows[at]) or any(own and own == other for own, other in pairs)


def _fitted(rows: Iterator[Row], names: list[str], source: str) -> Iterator[Row]:
    for row in rows:
        line, cells = row
        is_comment = cells[0][:1] == "#" and (cells[0][1:2] == " " or len(cells) < len(names))
        if is_comment or cells == names:  # joined files repeat their header
            continue
        if len(cells) > len(names):
            if not _is_blank(cells[len(names) :]):
                raise GenewinnowError(
                    f"{source}, line {line}: {len(cells)} cells, but the table has {len(names)} columns. "
                    "Put quotation marks around a cell that holds the separator, or name every column."
                )
            row = Row(line, cells[: len(names)])
        yield row


def _without_totals(rows: Iterator[Row], source: str) -> Iterator[Row]:
    """Last rows called Total or Mean are a spreadsheet's sums, unless rows of data have such names too."""
    held: list[Row] = []
    for row in rows:
        name = tidy(row.cells[0])
        if SUMMARY.fullmatch(name) and all(name != tidy(other.cells[0]) for other in held):
            held.append(row)
        elif held:
            yield from itertools.chain(held, [row], rows)
            return
        else:
            yield row
    for line, cells in held:
        log.warning("%s, line %d: leaving out the summary row '%s'", source, line, tidy(cells[0]))
