"""A data frame as the text that its file would hold."""

import csv
import io

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.cells import Row
from genewinnow.formats.tables.grid import Grid, tidy
from genewinnow.formats.tables.reader import as_table


def frame_grid(frame: pd.DataFrame, source: str) -> Grid:
    """The index is the first column, unless a column has its name."""
    require_plain(frame, source)
    text = frame.to_csv(index=frame.index.name not in frame.columns, index_label=frame.index.name or "index")
    names, *rows = csv.reader(io.StringIO(text, newline=""))
    return Grid(source, list(map(tidy, names)), (Row(*row) for row in enumerate(rows, start=1)), ".")


def frame_table(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """As `read_table` gives a file with `keep_text`. Messages count its rows from 1."""
    return as_table(frame_grid(frame, source), keep_text=True).rename(index="row {}".format)


def require_plain(frame: pd.DataFrame, source: str) -> None:
    if frame.empty:
        raise GenewinnowError(f"{source} is empty.")
    if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        raise GenewinnowError(f"{source} has a MultiIndex. Keep the one level that holds the names.")
