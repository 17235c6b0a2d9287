"""CEL version 4: little-endian records behind the header text of version 3."""

import numpy as np

from genewinnow.formats.affymetrix.binary import Cursor, Damaged
from genewinnow.formats.affymetrix.cel_header import CelHeader, scanned_type, whole_number

MAGIC = b"\x40\0\0\0\x04\0\0\0"
CELL = np.dtype([("mean", "<f4"), ("deviation", "<f4"), ("pixels", "<i2")])
LISTED_CELL_BYTES = 4
SUBGRID_BYTES = 56


def recognises(start: bytes) -> bool:
    return start.startswith(MAGIC)


def header(start: bytes) -> CelHeader:
    cursor = Cursor(start, "<", len(MAGIC))
    columns, rows, cells = cursor.numbers("3i")
    text, _algorithm, _parameters = cursor.sized(), cursor.sized(), cursor.sized()
    if cells != columns * rows:
        raise Damaged(f"its header claims {columns:,} × {rows:,} cells, but {cells:,} in all")
    # Programs disagree on whether columns or rows come first, so the text decides.
    if (whole_number(text, "Cols"), whole_number(text, "Rows")) == (rows, columns):
        columns, rows = rows, columns
    return CelHeader(scanned_type(text), columns, rows, cursor.position)


def intensities(data: bytearray, header: CelHeader) -> np.ndarray:
    cursor = Cursor(data, "<", header.body)
    _margin, outliers, masked, subgrids = cursor.numbers("iIII")
    values = cursor.array(CELL, header.cells)["mean"].astype(np.float32)
    cursor.skip((outliers + masked) * LISTED_CELL_BYTES)
    # Bytes to spare mean that a length is wrong or that a text-mode transfer shifted the records.
    if data[cursor.position + subgrids * SUBGRID_BYTES :].strip(b"\0"):
        raise Damaged(f"it goes on past its end at byte {cursor.position:,}; was it copied as text?")
    return values
