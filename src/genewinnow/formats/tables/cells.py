"""Splits delimited text, or a workbook, into numbered rows of cells."""

import csv
import datetime
import itertools
import logging
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.text import (
    ALWAYS_ALLOWED,
    MAX_EXPANSION,
    is_web_page,
    read_lines,
    require_file,
)

log = logging.getLogger(__name__)

MAX_ROWS = 5_000_000
SHEET_ROWS, MAX_EMPTY_CELLS = 1_048_576, 100_000_000  # Excel's own limit; a second or two
SAMPLE_ROWS, SAMPLE_SIZE = 200, 500_000  # how much of a file decides its layout
DELIMITERS = "\t;|,"  # the earlier wins a tie: a comma may be a decimal mark
END = "\ue000end\ue000"  # put after the last line, to show an open quotation


class Row(NamedTuple):
    line: int
    cells: list[str]


def file_rows(path: Path) -> tuple[Iterator[Row], str]:
    """The rows of a file, told by its content, and its delimiter (none for a workbook)."""
    require_file(path)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise GenewinnowError(f"{path} is an old or protected Excel file. Save it as .xlsx or CSV.")
    if magic == b"PK\x03\x04":
        return _workbook_rows(path), ""
    return text_rows(read_lines(path), str(path))


def text_rows(
    lines: Iterable[str], source: str, first_line: int = 1, delimiter: str | None = None
) -> tuple[Iterator[Row], str]:
    lines, start, size = iter(lines), [], 0
    for line in lines:
        start.append(line)
        size += len(line)
        if len(start) >= SAMPLE_ROWS or (size > SAMPLE_SIZE and len(start) >= 8) or size > 40 * SAMPLE_SIZE:
            break
    if start and is_web_page(start[0]):
        raise GenewinnowError(f"{source} is a web page, not a table. Download the data file itself.")
    if sum(line.count("\0") for line in start) > 2:
        raise GenewinnowError(f"{source} is a binary file, not a table. Give CSV, TSV or .xlsx.")
    if start and (stated := re.fullmatch(r'"?sep=(.)"?\s*', start[0])):  # Excel's own hint
        delimiter, start[0] = stated[1], "\n"
    delimiter = delimiter or _find_delimiter(start)
    return _split(itertools.chain(start, lines), delimiter, source, first_line), delimiter


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split(lines: Iterable[str], delimiter: str, source: str, first_line: int) -> Iterator[Row]:
    reader, line = _reader(itertools.chain(lines, [END]), delimiter), first_line
    try:
        for cells in reader:
            if cells and END in cells[-1]:
                if cells == [END]:
                    return
                break
            if line > MAX_ROWS:
                raise GenewinnowError(f"{source} has more than the limit of {MAX_ROWS:,} rows. Shorten it.")
            yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error:
        pass
    raise GenewinnowError(
        f"{source}, line {line}: a quotation mark is never closed, or a cell is longer than the limit of "
        f"{csv.field_size_limit():,} characters. Mend that line."
    )


def _find_delimiter(lines: list[str]) -> str:
    """The one that gives most rows the same number of cells; of several that nearly do, the widest."""
    if lines and re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0]):  # as R's write.table does
        return " "
    widths = {delimiter: _widths(lines, delimiter) for delimiter in DELIMITERS + " "}
    spaced = widths.pop(" ")
    most_split = max(counts.total() for counts in widths.values())
    rows = sum(1 for line in lines if line.strip())
    if most_split < rows / 2:
        if spaced and max(spaced.values()) > max(rows / 2, 2 * most_split):
            return " "
        if most_split < 2:
            return "\t"  # a single column
    if widths["\t"].total() >= 0.8 * most_split:  # text seldom holds tabs
        return "\t"
    usual = {delimiter: counts.most_common(1)[0] for delimiter, counts in widths.items() if counts}
    best = max(count for _, count in usual.values())
    close = {delimiter: width for delimiter, (width, count) in usual.items() if count >= 0.8 * best}
    return max(close, key=close.__getitem__)


def _widths(lines: list[str], delimiter: str) -> Counter[int]:
    try:
        return Counter(len(cells) for cells in _reader(lines, delimiter) if len(cells) > 1)
    except csv.Error:
        return Counter()


def _workbook_rows(path: Path) -> Iterator[Row]:
    import openpyxl  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > max(ALWAYS_ALLOWED, MAX_EXPANSION * path.stat().st_size):
            raise ValueError(f"it expands to more than the limit of {MAX_EXPANSION} times its size")
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            sheet = max(sheets, key=_filled_cells)
            if len(sheets) > 1:
                log.warning("%s has %d sheets; reading the fullest, '%s'", path, len(sheets), sheet.title)
            yield from _sheet_rows(sheet)
    except Exception as error:  # openpyxl raises many kinds
        raise GenewinnowError(
            f"{path} is not a readable .xlsx workbook ({error}). Unpack it, or save it again as CSV."
        ) from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    """openpyxl makes up each absent cell before the last, even if that one is only formatted."""
    width = empty_cells = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        empty = values.count(None)
        empty_cells += empty
        if line > SHEET_ROWS or empty_cells > MAX_EMPTY_CELLS:
            raise ValueError("it has cells far beyond its table; delete the empty rows and columns")
        if empty < len(values):
            filled = (at for at, value in enumerate(values, 1) if value is not None)
            width = max(width, *itertools.islice(filled, len(values) - empty))
            yield Row(line, [_as_text(value) for value in values[:width]] + [""] * (width - len(values)))


def _filled_cells(sheet: Any) -> int:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = sheet.iter_rows(max_row=SAMPLE_ROWS, values_only=True)
    return sum(len(values) - values.count(None) for values in rows)


def _as_text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")
