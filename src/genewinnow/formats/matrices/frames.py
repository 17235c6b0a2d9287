"""A matrix in a data frame."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.formats.matrices.sheet import Sheet, check_size, read_sheet
from genewinnow.formats.tables.frames import frame_grid, require_plain
from genewinnow.formats.tables.grid import tidy


def frame_sheet(frame: pd.DataFrame, source: str) -> Sheet:
    """One that holds text is read as its file would be. The frame itself is never changed."""
    require_plain(frame, source)
    check_size(source, frame.size)
    if not all(map(pd.api.types.is_numeric_dtype, set(frame.dtypes))):
        return replace(read_sheet(frame_grid(frame, source)), samples_in="rows")
    rows, columns = ([tidy(str(name)) for name in names] for names in frame.axes)
    return Sheet(rows, columns, frame.to_numpy(np.float32, copy=True, na_value=np.nan), samples_in="rows")
