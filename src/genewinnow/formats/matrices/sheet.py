"""The numbers of a table of text, read a block at a time, so that the text is never all held."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, compress, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_ids import IdColumns
from genewinnow.formats.names import NOT_A_GENE, is_annotation
from genewinnow.formats.tables.cells import Row
from genewinnow.formats.tables.grid import SUMMARY, Grid, tidy
from genewinnow.formats.tables.numbers import MISSING_NUMBERS, is_missing, parse_numbers
from genewinnow.formats.tables.reader import listed
from genewinnow.memory import require_room

MAX_VALUES = 2_000_000_000  # a million probes on two thousand patients
BYTES_A_VALUE = 12  # float32: as it is read, as it is prepared, and as the search takes it
FEW_VALUES = 1_000_000  # not worth a look at the memory
BLOCK_CELLS, FIRST_ROWS = 50_000, 12
LETTER = re.compile(r"[^\W\deE]")  # that no number has
CODES = re.compile(r"(?i)([a-z]+[ _.])*(site|cent(er|re)|batch|plate|stage|grade)")
NAMES_HEADING = re.compile(r"gene|probe|symbol|sample|patient|(\b|_)(id|name)(\b|_)", re.IGNORECASE)


@dataclass
class Sheet:
    """Named numbers as a file lays them out, before it is known which side has the samples."""

    rows: list[str]
    columns: list[str]
    values: np.ndarray  # float32
    notes: list[str] = field(default_factory=list)
    samples_in: str = "columns"  # as is usual for the format
    settled: bool = False  # whether the format allows nothing else
    ids: list[str] = field(default_factory=list)  # each row's other names, if columns give any


def check_size(source: object, values: int, held: int = 0) -> None:
    """`held` are the bytes of it that are in memory already."""
    if values > MAX_VALUES:
        raise GenewinnowError(f"{source} holds more than the limit of {MAX_VALUES:,} values.")
    if values > FEW_VALUES:
        what = f"{source}, with about {values / 1e6:,.0f} million values,"
        require_room(BYTES_A_VALUE * values - held, what, "keep fewer features, such as the most variable")


def read_sheet(grid: Grid) -> Sheet:
    grid = _names_first(grid)
    blocks, notes = _blocks(grid), []
    first, captions = _below_captions(next(blocks, []))
    if captions:
        notes.append(f"Left out the rows of text under the header: {listed(captions)}.")
    name_column, span = _layout(grid, first)
    reader, names = _Numbers(grid, span), []
    id_columns, ids = IdColumns(grid.names, set(range(len(grid.names))) - {name_column}), []
    store = bytearray()  # grows in place, where joining blocks would need the memory twice
    for rows in chain([first], blocks):
        names += [tidy(row.cells[name_column]) for row in rows]
        ids += [id_columns.read(row.cells) for row in rows if id_columns.columns]
        check_size(grid.source, len(names) * len(span), len(store))
        store += reader.read(rows).data
    headings = grid.names[span.start : span.stop]
    text = grid.names[name_column + 1 : span.start] + list(compress(headings, reader.is_text))
    if text:
        notes.append(f"Left out the columns of text {listed(text)}.")
    if totals := grid.names[span.stop :]:
        notes.append(f"Left out the summary columns {listed(totals)}.")
    values = np.frombuffer(store, np.float32).reshape(len(names), len(span))
    if reader.is_text.any():
        headings, values = list(compress(headings, ~reader.is_text)), values[:, ~reader.is_text]
    return Sheet(names, headings, values, notes, ids=ids)


def is_word(cell: str) -> bool:
    return bool(LETTER.search(cell)) and not re.fullmatch(r"[-+−]?inf(inity)?", cell.lower())


def _known(cells: Iterable[str]) -> list[str]:
    return [cell for cell in map(tidy, cells) if cell.lower() not in MISSING_NUMBERS and not is_missing(cell)]


def _is_words(cells: Iterable[str], share: float = 0.75) -> bool:
    """Gene symbols, say, a few of which a spreadsheet may have turned into numbers."""
    words = sum(map(is_word, _known(filter(LETTER.search, cells := list(cells)))))
    return words > 0 and words > share * len(_known(cells))


def _names_first(grid: Grid) -> Grid:
    """The names may stand after the values, as when a table's row names were added as its last column."""
    start = list(islice(grid.rows, max(FIRST_ROWS, min(200, BLOCK_CELLS // len(grid.names)))))
    grid = replace(grid, rows=chain(start, grid.rows))

    def column(at: int) -> list[str]:
        return [tidy(cell) for row in start for cell in row.cells[at : at + 1]]

    first = column(0)
    if not grid.names[0] or _is_words(first, 0.5):
        return grid
    words = (at for at in range(1, len(grid.names)) if _is_words(column(at)))
    distinct = [at for at in words if len(set(column(at))) > 0.9 * len(start)]
    if not distinct or distinct[0] == 1:
        return grid
    at = max(distinct, key=lambda at: bool(NAMES_HEADING.search(grid.names[at])))
    could_be_names = len(set(first)) == len(first) and not any(re.search("[.,]", cell) for cell in first)
    if NAMES_HEADING.search(grid.names[0]) or (could_be_names and not NAMES_HEADING.search(grid.names[at])):
        return grid

    def moved(cells: list[str]) -> list[str]:
        return cells[at : at + 1] + cells[:at] + cells[at + 1 :]

    return replace(grid, names=moved(grid.names), rows=(Row(line, moved(cells)) for line, cells in grid.rows))


def _below_captions(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """Captions, such as each sample's group, have words where the rows below them have numbers."""
    if not rows:
        return rows, []
    last = rows[-4:]
    numeric = [
        at
        for at in range(1, min(len(rows[0].cells), 200))
        if (known := _known(row.cells[at] for row in last)) and not is_word(known[-1])
    ]
    count = 0
    for at, row in enumerate(rows[: min(50, len(rows) - 1)]):
        cells = _known(row.cells[column] for column in numeric)
        if len(cells) > 1 and _is_words(cells, 0.5):
            count = at + 1
        elif cells and (not count or at >= count + 3):  # one of numbers, such as ages, may lie among them
            break
    return rows[count:], [tidy(row.cells[0]) for row in rows[:count]]


def _layout(grid: Grid, rows: list[Row]) -> tuple[int, range]:
    """The column of names, and those of values. Words in the leading columns describe the rows."""
    width = len(grid.names)
    start = next((at for at in range(1, width) if not _is_words(row.cells[at] for row in rows)), width)
    if not rows or start == width:
        raise GenewinnowError(
            f"{grid.source} holds no values. A matrix has names in its first row and first column, and "
            "numbers elsewhere."
        )
    if NOT_A_GENE.fullmatch(grid.names[0]) or re.match(r"ENS[A-Z]*\d{11}", grid.names[0]):
        raise GenewinnowError(
            f"{grid.source} starts with the row of {grid.names[0]}. Put a row of sample names above it."
        )
    # R and pandas may put row numbers before the names.
    counted = not grid.names[0] and start > 1 and all(row.cells[0].isdecimal() for row in rows)
    end = width
    while end > start + 1 and SUMMARY.fullmatch(grid.names[end - 1]):
        end -= 1
    return int(counted), range(start, end)


def _blocks(grid: Grid) -> Iterator[list[Row]]:
    block, width, fewest = [], len(grid.names), FIRST_ROWS
    named = max((at + 1 for at, name in enumerate(grid.names) if name and not is_annotation(name)), default=0)
    for row in grid.rows:
        if len(row.cells) < named:
            raise GenewinnowError(
                f"{grid.source}, line {row.line}: {len(row.cells)} cells, but the matrix has {named} "
                "columns. If the file was cut off, copy it again; write NA for a missing value."
            )
        if len(row.cells) < width:
            row.cells.extend([""] * (width - len(row.cells)))
        block.append(row)
        if len(block) * width >= BLOCK_CELLS and len(block) >= fewest:
            yield block
            block, fewest = [], 1
    if block:
        yield block


class _Numbers:
    """Parses block after block. A column is found to be text if it has words before it has had a number."""

    def __init__(self, grid: Grid, span: range) -> None:
        self.grid, self.span, self.is_plain = grid, span, grid.decimal != ","
        self.is_text, self.has_numbers = np.zeros((2, len(span)), bool)

    def read(self, rows: list[Row]) -> np.ndarray:
        try:
            values = self._parse(rows)
        except GenewinnowError:
            for at, column in enumerate(self.span):
                self.is_text[at] |= self._is_text(at, [row.cells[column] for row in rows])
            values = self._parse(rows)
        self.has_numbers |= ~np.isnan(values).all(axis=0)
        return values

    def _is_text(self, at: int, cells: list[str]) -> bool:
        name = self.grid.names[self.span[at]]
        if is_annotation(name) or CODES.fullmatch(name):  # chromosomes go from 22 to X, sites from 05 to 4B
            return any(re.search(r"[^\d.eE-]", cell) for cell in _known(cells))
        return not self.has_numbers[at] and _is_words(cells)

    def _parse(self, rows: list[Row]) -> np.ndarray:
        cells, width = [], len(self.span)
        for row in rows:
            cells += row.cells[self.span.start : self.span.stop]
        for at in np.flatnonzero(self.is_text):
            cells[at::width] = [""] * len(rows)

        def place(position: int) -> str:
            row, at = divmod(position, width)
            return f"{self.grid.source}, line {rows[row].line}, column '{self.grid.names[self.span[at]]}'"

        values = _plain_numbers(cells) if self.is_plain else None
        if values is None:
            self.is_plain, values = False, parse_numbers(cells, self.grid.decimal, place)
        with np.errstate(over="ignore"):
            return values.astype(np.float32).reshape(-1, width)


def _plain_numbers(cells: list[str]) -> np.ndarray | None:
    """A quick way for cells that need no cleaning: one string reaches Arrow sooner than many."""
    try:
        values = pc.split_pattern(pa.array(["\t".join(cells)]), "\t").values.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return values.to_numpy() if len(values) == len(cells) else None
