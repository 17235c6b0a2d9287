"""A chip's layout: a CDF file as text or binary, or Bioconductor's package or .rda, told by content."""

from pathlib import Path

import pandas as pd

from genewinnow.formats.affymetrix import cdf_binary, cdf_text
from genewinnow.formats.affymetrix.binary import Damaged, opened, read_rest
from genewinnow.formats.affymetrix.cdf_probes import Probes

MAX_HEADER_BYTES = 1 << 20
MAX_BYTES_PER_CELL = 400  # text takes about 100, and a custom layout may use a cell several times
MAX_BYTES = 400_000_000


def read_cdf(path: Path | str, columns: int, rows: int) -> pd.DataFrame:
    """x, y, probe_set, probe_number and probe_type (pm or mm) of the probes on a chip of this size.

    Coordinates count from 0 and probe numbers from 1. Control cells outside probe sets have no row.
    """
    probes = Probes(columns, rows)
    with opened(Path(path), "layout") as stream:
        start = stream.read(MAX_HEADER_BYTES)
        kind = next((kind for kind in (cdf_text, cdf_binary) if kind.recognises(start)), None)
        if kind is None:
            from genewinnow.formats.affymetrix import cdf_bioconductor  # rdata is slow to import

            cdf_bioconductor.read(Path(path), probes)
        elif (size := kind.size(start)) != (columns, rows):
            raise Damaged(
                f"it is for chips of {size[0]} × {size[1]} cells, and these have {columns} × {rows}"
            )
        else:
            limit = min(MAX_BYTES, MAX_HEADER_BYTES + MAX_BYTES_PER_CELL * columns * rows)
            kind.read(read_rest(stream, limit, start), probes)
        return probes.table()
