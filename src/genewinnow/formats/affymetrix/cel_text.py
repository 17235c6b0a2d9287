"""CEL version 3: sections of text, with one line for each cell."""

import re

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.formats.affymetrix.binary import Damaged
from genewinnow.formats.affymetrix.cel_header import CelHeader, scanned_type, whole_number

SECTION = re.compile(rb"(?i)\[[ \t]*INTENSITY[ \t]*\]")
CELL_LINE = re.compile(rb"[\r\n][ \t]*(?=\d)")
# Indexed by the status that kernels/cel/cpu.cpp returns.
FAULTS = (
    None,
    "it is cut off",
    "a line is not X, Y, MEAN and further numbers",
    "a cell lies outside the chip",
    "a cell is listed twice",
)


def recognises(start: bytes) -> bool:
    return start[:256].lstrip(b"\xef\xbb\xbf \t\r\n").upper().startswith(b"[CEL]")


def header(start: bytes) -> CelHeader:
    section = SECTION.search(start)
    first_cell = section and CELL_LINE.search(start, section.end())
    if not section or not first_cell:
        raise Damaged("it has no cells under [INTENSITY]")
    text, table = start[: section.start()], start[section.end() : first_cell.start()]
    columns, rows = whole_number(text, "Cols", "TotalX"), whole_number(text, "Rows", "TotalY")
    if columns is None or rows is None:
        raise Damaged("its header does not give Cols and Rows")
    if (cells := whole_number(table, "NumberCells")) not in (None, columns * rows):
        raise Damaged(f"its header claims {columns:,} × {rows:,} cells, but NumberCells is {cells:,}")
    if b"CELLHEADER" in table.upper() and not re.search(rb"(?i)=\s*X\s+Y\s+MEAN\b", table):
        raise Damaged("its CellHeader does not start with X, Y and MEAN")
    return CelHeader(scanned_type(text), columns, rows, first_cell.end())


def intensities(data: bytearray, header: CelHeader) -> np.ndarray:
    values = np.full(header.cells, np.nan, dtype=np.float32)
    data += b"\n"  # the parser relies on it
    reached = np.array([header.body, 0], dtype=np.int64)
    text = np.frombuffer(data, np.uint8)
    status = Cpu().call("cel", "parse_cells", text, text.size, header.columns, header.rows, values, reached)
    position, cells = reached.tolist()
    if status:
        line = data.count(b"\n" if b"\n" in data else b"\r", 0, position) + 1
        raise Damaged(f"{FAULTS[status]} at line {line:,}, after {cells:,} of {header.cells:,} cells")
    _check_ending(data[position:].strip(b" \t\r\n\0\x1a"))
    return values


def _check_ending(rest: bytearray) -> None:
    """The lists of masked and outlying cells are not used, but a short one shows that the file was cut."""
    if rest and not rest.startswith(b"["):
        raise Damaged("it lists more cells than its header claims")
    for section in rest.split(b"[", 8)[1:]:
        claimed = whole_number(bytes(section[:200]), "NumberCells") or 0
        if claimed > max(section.count(b"\n"), section.count(b"\r")):
            raise Damaged("it is cut off in the lists that follow the intensities")
