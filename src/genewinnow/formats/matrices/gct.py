"""GenePattern's GCT files, whose second line says which rows and columns describe the others."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.sheet import Sheet, read_sheet
from genewinnow.formats.tables.cells import Row, file_rows
from genewinnow.formats.tables.grid import Grid, find_grid, tidy
from genewinnow.formats.tables.text import read_lines
from genewinnow.wording import counted

MISSING = "-666"  # as the Connectivity Map's tools write it


class _Parts(NamedTuple):
    features: int
    header: Row
    descriptions: list[Row]  # of the samples, in version 1.3
    body: Iterator[Row]
    delimiter: str


def is_gct(path: Path) -> bool:
    with closing(read_lines(path)) as lines:
        return next(lines, "").strip('"\t,; \n') in ("#1.2", "#1.3")


def read_gct(path: Path) -> Sheet:
    parts = _parts(path)
    sheet = read_sheet(find_grid(chain([parts.header], parts.body), parts.delimiter, str(path)))
    if (blank := sheet.values == float(MISSING)).any():
        sheet.values[blank] = np.nan
        sheet.notes.append(f"{MISSING} counts as missing in {counted(int(blank.sum()), 'cell')}.")
    if len(sheet.rows) != parts.features:
        sheet.notes.append(f"It has {len(sheet.rows):,} rows, but states {parts.features:,}. Was it cut off?")
    return sheet


def gct_samples(path: Path) -> Grid | None:
    parts = _parts(path)
    if not parts.descriptions:
        return None
    rows = [parts.header.cells, *(row.cells for row in parts.descriptions)]
    names, *samples = ([tidy(row[at]) if at < len(row) else "" for row in rows] for at in range(len(rows[0])))
    samples = [[re.sub(rf"^{MISSING}(\.0*)?$", "", cell) for cell in cells] for cells in samples]
    return Grid(str(path), names, (Row(at, cells) for at, cells in enumerate(samples, 1) if cells[0]), None)


def _parts(path: Path) -> _Parts:
    rows, delimiter = file_rows(path)
    rows = (row for row in rows if any(row.cells))
    start = list(islice(rows, 3))
    sizes = " ".join(start[1].cells).split() if len(start) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise GenewinnowError(
            f"{path}, line 2: a GCT file gives its numbers of rows and columns here, above its header. Mend "
            "that line, or remove the first two."
        )
    features, _, columns, descriptions = map(int, [*sizes, "1", "0"][:4])
    values = (Row(line, cells[:1] + cells[1 + columns :]) for line, cells in chain(start[2:], rows))
    return _Parts(features, next(values), list(islice(values, descriptions)), values, delimiter)
