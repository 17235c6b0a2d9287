"""GEO's series matrix files: sample descriptions in columns, above a table of processed values."""

import csv
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.soft import CONTROL_CHARACTERS, MAX_KEPT, Metadata, Series, table_lines
from genewinnow.formats.tables.cells import text_rows
from genewinnow.formats.tables.grid import Grid, find_grid
from genewinnow.formats.tables.text import read_lines


def is_series_matrix(path: Path) -> bool:
    with closing(read_lines(path)) as lines:
        return next(lines, "").lstrip('"').startswith(("!Series_", "!Sample_"))


def read_description(path: Path) -> Series:
    return _description(enumerate(read_lines(path), 1), path)[0]


def open_values(path: Path) -> Grid:
    lines = enumerate(read_lines(path), 1)
    series, number = _description(lines, path)
    table = table_lines(lines, path, number)
    start = list(islice(table, 2))
    if len(start) < 2:
        raise GenewinnowError(
            f"{path}: the table of expression values is empty, as is usual for sequencing series. "
            + _offer(series)
        )
    return find_grid(*text_rows(chain(start, table), str(path), number + 1, "\t"), str(path))


def _offer(series: Series) -> str:
    """Names the supplementary files that may hold the values, counts first."""
    files = series.metadata.get("supplementary_file", [])
    found = [
        name for name in files if re.search("count|htseq|_RAW.tar", name.rpartition("/")[2], re.IGNORECASE)
    ]
    found = sorted(found, key=lambda name: name.endswith(".tar")) or [name for name in files if "/" in name]
    where = " or ".join(name.replace("ftp://", "https://") for name in found[:3])
    return (
        f"Get the values from the series' supplementary files{f' ({where})' if where else ''}, and give raw "
        "counts as cohort.counts, or other values as cohort.matrix."
    )


def _description(lines: Iterator[tuple[int, str]], path: Path) -> tuple[Series, int]:
    metadata: Metadata = {}
    rows: list[tuple[int, str, list[str]]] = []
    room = MAX_KEPT
    for number, line in lines:
        room -= len(line) + 50
        if room < 0:
            raise GenewinnowError(f"{path} describes more than the limit of {MAX_KEPT:,} characters.")
        key, *cells = _cells(line.translate(CONTROL_CHARACTERS).rstrip("\n"))
        if key.lower() == "!series_matrix_table_begin":
            return Series(str(path), metadata, _samples(rows, path)), number
        if key.startswith("!Series_"):
            metadata.setdefault(key.removeprefix("!Series_"), []).extend(cells[:1])
        elif key.startswith("!Sample_"):
            rows.append((number, key.removeprefix("!Sample_"), cells))
    raise GenewinnowError(
        f"{path} has no !series_matrix_table_begin line, so it is cut off or is no series matrix. "
        "Download it again."
    )


def _cells(line: str) -> list[str]:
    """GEO puts quotes around each cell, but does not escape those within."""
    if '\t"' not in line:
        return [cell.strip() for cell in line.split("\t")]
    key, _, rest = line.partition("\t")
    cells = rest.strip().removeprefix('"').removesuffix('"').split('"\t"')
    if len(cells) != len(plain := rest.split("\t")) and len(line) < csv.field_size_limit():
        cells = next(csv.reader([rest], delimiter="\t"), plain)  # only some cells are quoted
    return [key.strip('"'), *(cell.strip() for cell in cells)]


def _samples(rows: list[tuple[int, str, list[str]]], path: Path) -> dict[str, Metadata]:
    names = next((cells for _, key, cells in rows if key == "geo_accession"), [])
    samples: dict[str, Metadata] = {name: {} for name in names}
    if not names or len(samples) < len(names):
        raise GenewinnowError(f"{path} has no line of distinct !Sample_geo_accession. Download it again.")
    for number, key, cells in rows:
        if len(cells) == len(names):
            for sample, cell in zip(samples.values(), cells, strict=True):
                sample.setdefault(key, []).append(cell)
        elif key.startswith("characteristics"):
            raise GenewinnowError(
                f"{path}, line {number}: {len(cells)} characteristics for {len(names)} samples. "
                "Mend that line, or download the file again."
            )
    return samples
