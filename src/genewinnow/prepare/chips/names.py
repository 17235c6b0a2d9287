"""The names of probes and of each chip's files."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np

from genewinnow.errors import GenewinnowError
from genewinnow.prepare.chips.reference import Reference

PROBE_NAME = re.compile(r"(.+):(0|[1-9]\d{0,8}):(0|[1-9]\d{0,8})", re.ASCII)


def file_stem(sample: str, chip_type: str) -> str:
    """SAMPLE_TYPE. A sample whose name does not suit a file gets a checksum, to stay distinct."""
    safe = re.sub(r"^\W|[^\w.+-]", "_", sample[:100], flags=re.ASCII)
    suffix = "" if safe == sample else f"-{hashlib.sha256(sample.encode()).hexdigest()[:8]}"
    return f"{safe}{suffix}_{chip_type}"


def probe_names(chip_type: str, rows: int, columns: int) -> list[str]:
    """CHIPTYPE:X:Y, in the order of a CEL file's cells."""
    starts = [f"{chip_type}:{x}:" for x in range(columns)]
    return [start + y for y in map(str, range(rows)) for start in starts]


def probe_place(name: str) -> tuple[str, int, int] | None:
    """The chip type, x and y in a probe's name."""
    found = PROBE_NAME.fullmatch(name)
    return (found[1], int(found[2]), int(found[3])) if found else None


def probe_cells(names: Sequence[str], reference: Reference) -> dict[str, np.ndarray]:
    """For each chip type, three rows: its probes' places among `names`, their x and their y."""
    found: dict[str, list[tuple[int, int, int]]] = {}
    for row, name in enumerate(names):
        chip_type, x, y = probe_place(name) or ("", 0, 0)
        size = reference.chip_types.get(chip_type)
        if size is None or x >= size["columns"] or y >= size["rows"]:
            raise GenewinnowError(f"The model's input '{name}' is no probe of {reference.folder}.")
        found.setdefault(chip_type, []).append((row, x, y))
    return {chip_type: np.transpose(cells) for chip_type, cells in found.items()}
