"""Collects a layout's probes, one probe set at a time, whichever format they come from."""

import numpy as np
import pandas as pd

from genewinnow.formats.affymetrix.binary import Damaged

MAX_PROBE_SETS = 2_000_000
COMPLEMENT = np.frombuffer(bytes(range(256)).upper().translate(bytes.maketrans(b"ACGT", b"TGCA")), np.uint8)
UPPER_CASE = np.frombuffer(bytes(range(256)).upper(), np.uint8)


class Probes:
    def __init__(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        self._names: list[str] = []
        self._cells: list[np.ndarray] = []

    def add(self, name: bytes, x: np.ndarray, y: np.ndarray, atoms: np.ndarray, matches: np.ndarray) -> None:
        """The cells of one atom are a pair. Atoms count up from anywhere, and give the probe numbers."""
        if len(self._names) >= MAX_PROBE_SETS:
            raise Damaged(f"it has more than the limit of {MAX_PROBE_SETS:,} probe sets")
        numbers = np.unique(atoms, return_inverse=True)[1] + 1
        self._names.append(name.split(b"\0")[0].decode("latin-1").strip())
        self._cells.append(np.array([x, y, numbers, matches], dtype=np.int64))

    def table(self) -> pd.DataFrame:
        sizes = [cells.shape[1] for cells in self._cells]
        if not sum(sizes):
            raise Damaged("it has no probe sets")
        x, y, numbers, matches = np.concatenate(self._cells, axis=1)
        names = np.repeat(np.array(self._names, dtype=object), sizes)
        for at in np.flatnonzero((x < 0) | (x >= self.columns) | (y < 0) | (y >= self.rows))[:1]:
            raise Damaged(
                f"a probe of {names[at][:60]} lies outside these {self.columns} × {self.rows} chips"
            )
        kinds = np.array(["mm", "pm"], dtype=object)[matches]
        return pd.DataFrame(
            {"x": x, "y": y, "probe_set": names, "probe_number": numbers, "probe_type": kinds}
        )


def perfect_matches(probe_bases: np.ndarray, target_bases: np.ndarray) -> np.ndarray:
    """From the character codes of the middle bases: a perfect match has the target's complement."""
    return COMPLEMENT[probe_bases] == UPPER_CASE[target_bases]
