"""Reads the expression values that a cohort names, unless they are chips."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data import scale
from genewinnow.data.clinical.selection import excluded_ids
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.counts import read_counts
from genewinnow.formats.matrices.reader import Hints, Matrix, as_matrix, open_sheet, samples_table
from genewinnow.formats.names import rough_key, rough_keys
from genewinnow.formats.tables.reader import listed


@dataclass(frozen=True)
class Expression:
    matrix: FeatureMatrix
    kind: str = "matrix"  # names its preparer
    notes: list[str] = field(default_factory=list)  # already logged
    warnings: list[str] = field(default_factory=list)  # for the terminal and the report
    errors: list[str] = field(default_factory=list)


def read_expression(cohort: Source, sample_ids: Sequence[str] | None) -> Expression:
    """`sample_ids` are the clinical table's, and tell the orientation."""
    path = Path(str(cohort.counts or cohort.matrix)).expanduser()
    hints = Hints(cohort.samples_in, sample_ids, id_column=cohort.columns.sample)
    read = read_counts(path, hints) if cohort.counts else as_matrix(open_sheet(path, hints), path, hints)
    return checked_expression(read, path, cohort)


def checked_expression(read: Matrix, path: Path, cohort: Source) -> Expression:
    if cohort.counts:
        _check_counts(read, path)
    notes = [f"{path.name}: {note}" for note in read.notes]
    kind = "counts" if cohort.counts else "matrix"
    return Expression(
        FeatureMatrix.of(read), kind, notes, errors=_mixed_scales(read, path, excluded_ids(cohort))
    )


def enclosed_table(cohort: Source) -> pd.DataFrame | None:
    """The table of samples that the matrix's own file holds, as `read_table` gives one with `keep_text`."""
    name = cohort.counts or cohort.matrix
    return samples_table(path) if name and (path := Path(name).expanduser()).is_file() else None


def _check_counts(read: Matrix, path: Path) -> None:
    if cause := scale.why_not_counts(read.values):
        raise GenewinnowError(
            f"{path} does not hold raw counts: {cause}. Give values that are already normalised as "
            "cohort.matrix."
        )
    read.values[:, ~(np.fmax.reduce(read.values, axis=0) > 0)] = np.nan  # no reads, so nothing was measured
    if scale.looks_per_million(read.values):
        raise GenewinnowError(
            f"Each sample of {path} adds up to a million, as TPM and CPM do. Give such values as "
            "cohort.matrix, and keep cohort.counts for raw counts."
        )


def _mixed_scales(read: Matrix, path: Path, excluded: Sequence[str]) -> list[str]:
    used = ~read.samples.map(rough_key).isin(rough_keys(excluded))
    if (logged := scale.logged_among_linear(scale.some_rows(read.values)[:, used])) is None:
        return []
    few, state = (logged, "are") if logged.mean() <= 0.5 else (~logged, "are not")
    return [
        f"In {path.name}, {few.sum()} of the {len(few)} samples {state} on a log scale, unlike the others: "
        f"{listed(list(read.samples[used][few]), 20)}. Bring all to one scale, or leave these out with "
        "cohort.exclude."
    ]
