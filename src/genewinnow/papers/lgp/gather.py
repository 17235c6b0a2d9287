"""Joins the problems' tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genewinnow.formats.output import read_tsv, write_tsv

COUNTS = ("population", "fewest_hits", "most_hits")  # read as text, so that a blank makes no float of them


def join_tables(parts: Sequence[Path], path: Path) -> None:
    write_tsv(pd.concat(read_tsv(part, text=COUNTS) for part in parts), path)
