"""Calvin (Command Console) CEL files: big-endian groups of data sets, linked by their positions."""

import numpy as np

from genewinnow.formats.affymetrix.binary import Cursor, Damaged
from genewinnow.formats.affymetrix.cel_header import CelHeader, safe_type

MAGIC = b"\x3b\x01\0\0\0"
CONTENT = "affymetrix-calvin-intensity"
INTENSITY_TYPES = {(2, 2): ">i2", (3, 2): ">u2", (6, 4): ">f4"}  # by the format's type code, and bytes
MAX_ENTRIES = 10_000  # real files have five data sets, and a few hundred parameters


def recognises(start: bytes) -> bool:
    return start.startswith(MAGIC)


def header(start: bytes) -> CelHeader:
    cursor = Cursor(start, ">", 2)
    _groups, first_group = cursor.numbers("iI")
    content = cursor.sized().rstrip(b"\0").decode("latin-1")
    if content != CONTENT:
        raise Damaged(f"it is a Calvin file of {content[:60]!r}, not of one channel's intensities")
    _file_id, _created, _locale = cursor.sized(), cursor.sized(2), cursor.sized(2)
    parameters = _parameters(cursor)
    try:
        columns, rows = (int.from_bytes(parameters[f"affymetrix-cel-{key}"][:4]) for key in ("cols", "rows"))
    except KeyError as key:
        raise Damaged(f"its header lacks {key}") from None
    return CelHeader(
        safe_type(_text(parameters.get("affymetrix-array-type", b""))), columns, rows, first_group
    )


def intensities(data: bytearray, header: CelHeader) -> np.ndarray:
    cursor, values = Cursor(data, ">", header.body), None
    _next_group, next_set = cursor.numbers("II")
    for _ in _entries(cursor):  # all of them, so that a cut file is noticed
        cursor.position = next_set
        first_value, next_set = cursor.numbers("II")
        name = _text(cursor.sized(2))
        _parameters(cursor)
        columns = [(cursor.sized(2), cursor.numbers("bI"))[1] for _ in _entries(cursor)]
        (rows,) = cursor.numbers("I")
        if first_value != cursor.position:
            raise Damaged(f"its data set {name[:40]!r} does not start where it says, at byte {first_value:,}")
        if name != "Intensity":
            cursor.skip(rows * sum(size for _, size in columns))
        elif len(columns) == 1 and columns[0] in INTENSITY_TYPES and rows == header.cells:
            values = cursor.array(INTENSITY_TYPES[columns[0]], rows).astype(np.float32)
    if values is None:
        raise Damaged(f"it has no data set of {header.cells:,} intensities")
    return values


def _entries(cursor: Cursor) -> range:
    if (count := cursor.count()) > MAX_ENTRIES:
        raise Damaged(f"it claims a list of {count:,} entries at byte {cursor.position:,}")
    return range(count)


def _parameters(cursor: Cursor) -> dict[str, bytes]:
    entries = [(cursor.sized(2), cursor.sized(), cursor.sized(2)) for _ in _entries(cursor)]
    return {_text(name): value for name, value, _mime_type in entries}


def _text(utf16: bytes) -> str:
    return utf16.decode("utf-16-be", "replace").split("\0")[0]
