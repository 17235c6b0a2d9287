"""Affymetrix CEL files: text (version 3), binary (version 4) and Calvin, plain or gzip, told by content."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from genewinnow.formats.affymetrix import cel_binary, cel_calvin, cel_text
from genewinnow.formats.affymetrix.binary import Damaged, check_size, opened, read_rest
from genewinnow.formats.affymetrix.cel_header import UNKNOWN_TYPE, CelHeader

__all__ = ["UNKNOWN_TYPE", "CelHeader", "Chip", "read_cel", "read_cel_header"]

MAX_HEADER_BYTES = 1 << 20
MAX_BYTES_PER_CELL = 64  # a text file takes about 28
MAX_BYTES = 400_000_000
VERSIONS = (cel_text, cel_binary, cel_calvin)


@dataclass(frozen=True)
class Chip:
    chip_type: str  # UNKNOWN_TYPE where the header names none
    intensities: np.ndarray  # float32, indexed [y, x]


def read_cel(path: Path | str) -> Chip:
    """Every cell's mean intensity. Cells that the scanner masked or called outliers are read like others."""
    with opened(Path(path), "CEL file") as stream:
        start = stream.read(MAX_HEADER_BYTES)
        header = _header(start)
        limit = min(MAX_BYTES, 2 * MAX_HEADER_BYTES + MAX_BYTES_PER_CELL * header.cells)
        version = next(version for version in VERSIONS if version.recognises(start))
        values = version.intensities(read_rest(stream, limit, start), header)
        if (wrong := np.flatnonzero(~((values >= 0) & (values < np.inf)))).size:
            y, x = divmod(int(wrong[0]), header.columns)
            raise Damaged(f"the cell at x={x}, y={y} has the intensity {values[wrong[0]]}")
    return Chip(header.chip_type, values.reshape(header.rows, header.columns))


def read_cel_header(path: Path | str) -> CelHeader:
    """The chip's type and size, without reading or checking its cells."""
    with opened(Path(path), "CEL file") as stream:
        return _header(stream.read(MAX_HEADER_BYTES))


def is_cel(path: Path) -> bool:
    """Whether the file starts as a CEL file does."""
    with opened(path, "file") as stream:
        start = stream.read(256)
    return any(version.recognises(start) for version in VERSIONS)


def _header(start: bytes) -> CelHeader:
    for version in VERSIONS:
        if version.recognises(start):
            header = version.header(start)
            check_size(header.columns, header.rows)
            return header
    raise Damaged("it does not start as version 3, version 4 or Calvin does" if start else "it is empty")
