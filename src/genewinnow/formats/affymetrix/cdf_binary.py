"""A CDF file in the binary (XDA) form, versions 1 to 4."""

import numpy as np

from genewinnow.formats.affymetrix.binary import Cursor, Damaged
from genewinnow.formats.affymetrix.cdf_probes import Probes, perfect_matches

MAGIC = b"\x43\0\0\0"
NAME_BYTES, MD5_BYTES = 64, 32
CELL_FIELDS = [
    ("atom", "<i4"),
    ("x", "<u2"),
    ("y", "<u2"),
    ("position", "<i4"),
    ("probe", "u1"),
    ("target", "u1"),
]
# Later versions append fields that say nothing about expression probes: bytes for each block, and each cell.
EXTRA_BYTES = {1: (0, 0), 2: (4, 4), 3: (6, 4), 4: (6, 4)}


def recognises(start: bytes) -> bool:
    return start.startswith(MAGIC)


def size(start: bytes) -> tuple[int, ...]:
    return _after_identity(start)[0].numbers("HH")


def read(data: bytearray, probes: Probes) -> None:
    cursor, version = _after_identity(data)
    block_extra, cell_extra = EXTRA_BYTES[version]
    cell = np.dtype([*CELL_FIELDS, ("extra", f"V{cell_extra}")])
    _columns, _rows, units, control_units = cursor.numbers("HHII")
    _reference_sequence = cursor.sized()
    cursor.skip(units * NAME_BYTES + control_units * 4)
    for position in np.sort(cursor.array("<u4", units)):
        cursor.skip(int(position) - cursor.position)  # never backwards, so no bytes are read twice
        _kind, _direction, _atoms, blocks, cells_due, _number, _cells_per_atom = cursor.numbers("HBIIIIB")
        for _ in range(blocks):
            count, name = cursor.numbers(f"4xI10x{NAME_BYTES}s{block_extra}x")
            cells = cursor.array(cell, count)
            matches = perfect_matches(cells["probe"], cells["target"])
            probes.add(name, cells["x"], cells["y"], cells["atom"], matches)
            cells_due -= count
        if cells_due:
            raise Damaged(f"the unit at byte {position:,} does not hold the cells that it claims")


def _after_identity(data: bytes | bytearray) -> tuple[Cursor, int]:
    cursor = Cursor(data, "<", len(MAGIC))
    (version,) = cursor.numbers("i")
    if version not in EXTRA_BYTES:
        raise Damaged(f"it has version {version}, and only binary versions 1 to 4 are known")
    if version == 4:
        _guid, _md5, (chip_types,) = cursor.sized(), cursor.take(MD5_BYTES), cursor.numbers("B")
        for _ in range(chip_types):
            cursor.sized()
    return cursor, version
