"""A CDF file as text: a section for each unit, and one for each of its blocks of cells."""

import re

import numpy as np

from genewinnow.formats.affymetrix.binary import Damaged
from genewinnow.formats.affymetrix.cdf_probes import Probes, perfect_matches
from genewinnow.formats.affymetrix.cel_header import whole_number

UNIT_SECTION = re.compile(rb"\[Unit\d{1,10}(_Block\d{1,10})?\]([^\[]*)")
CELL = re.compile(rb"Cell\d{1,10}=([^\r\n]*)")
NEEDED_COLUMNS = (b"X", b"Y", b"ATOM", b"PBASE", b"TBASE")


def recognises(start: bytes) -> bool:
    return start[:256].lstrip(b"\xef\xbb\xbf \t\r\n").upper().startswith(b"[CDF]")


def size(start: bytes) -> tuple[int | None, int | None]:
    return whole_number(start, "Cols"), whole_number(start, "Rows")


def read(data: bytearray, probes: Probes) -> None:
    units = blocks_due = 0
    for section in UNIT_SECTION.finditer(data):
        if section[1]:
            blocks_due -= 1
            try:
                _read_block(bytes(section[2]), probes)
            except (ValueError, IndexError, OverflowError):
                line = data.count(b"\n", 0, section.start()) + 1
                raise Damaged(f"the block at line {line:,} is cut off or damaged") from None
        else:
            units += 1
            blocks_due += whole_number(section[2], "NumberBlocks") or 1
    claimed = whole_number(bytes(data[:10_000]), "NumberOfUnits")
    if claimed not in (None, units) or blocks_due:
        raise Damaged(f"it is cut off or damaged: of its {claimed} units, not all are there whole")


def _read_block(text: bytes, probes: Probes) -> None:
    heading, _, table = text.partition(b"CellHeader=")
    names = table.splitlines()[0].split()
    wanted = [names.index(name) for name in NEEDED_COLUMNS]
    cells = [line.split(b"\t") for line in CELL.findall(table)]
    if len(cells) != whole_number(heading, "NumCells"):
        raise ValueError("cells are missing")
    if not cells:
        return
    fields = list(zip(*cells, strict=True))
    x, y, atoms = (np.array(list(map(int, fields[at])), dtype=np.int64) for at in wanted[:3])
    if b"INDEX" in names and (y * probes.columns + x).tolist() != list(
        map(int, fields[names.index(b"INDEX")])
    ):
        raise ValueError("the two ways to give a cell's place disagree")
    bases = (np.frombuffer(b"".join(fields[at]), np.uint8).reshape(len(cells)) for at in wanted[3:])
    name = heading.split(b"Name=", 1)[1].splitlines()[0]
    probes.add(name, x, y, atoms, perfect_matches(*bases))
