"""Data frames, brought to the form in which files are read, so that the same checks apply."""

from pathlib import Path

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.sources.expression import checked_expression
from genewinnow.data.sources.reader import Given, possible_ids
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.frames import frame_sheet
from genewinnow.formats.matrices.reader import Hints, as_matrix
from genewinnow.formats.names import rough_keys
from genewinnow.formats.tables.frames import frame_table

EXPRESSION, CLINICAL = "the expression data frame", "the clinical data frame"


def given_frames(expression: pd.DataFrame, clinical: pd.DataFrame, source: Source) -> Given:
    for name, frame in (("expression", expression), ("clinical", clinical)):
        if not isinstance(frame, pd.DataFrame):
            raise GenewinnowError(f"`{name}` must be a pandas DataFrame, whose index names the samples.")
    table, path = frame_table(clinical, CLINICAL), Path(EXPRESSION)
    sheet, ids = frame_sheet(expression, EXPRESSION), possible_ids(table, source)
    has_samples_in_rows = bool(rough_keys(sheet.rows) & rough_keys(ids))
    hints = Hints(source.samples_in or ("rows" if has_samples_in_rows else None), ids)
    found = checked_expression(as_matrix(sheet, path, hints), path, source)
    return Given(path, table, found.matrix.samples.tolist(), found)
