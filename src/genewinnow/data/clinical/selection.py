"""The patients whom the config leaves out: by `exclude`, and by `subset`."""

import re
from pathlib import Path

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.events import is_one_of
from genewinnow.data.sources.own_files import exclusion_files
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import find_column, read_table

ID_HEADER = re.compile(r"(?i)(sample|patient|case|subject|excluded?)?s?[ _.]?(id|name|barcode|accession)?s?")


def excluded_ids(cohort: Source) -> list[str]:
    files = exclusion_files(cohort)
    return [own for name in cohort.exclude for own in (_ids_in(files[name]) if name in files else [name])]


def in_subset(table: pd.DataFrame, ids: pd.Series, cohort: Source) -> pd.Series:
    """The `ids` of patients who have, in some row, one of the values of each column."""
    fits = pd.Series(True, table.index)
    for name, values in cohort.subset.items():
        column = table[find_column(table, name, "cohort.subset")]
        found = [is_one_of(column, [value], f"cohort.subset.{name}") for value in values]
        fits &= pd.concat(found, axis=1).any(axis=1)
    kept = ids[ids.isin(ids[fits[ids.index]])]
    if cohort.subset and kept.empty:
        raise GenewinnowError(
            f"{table.attrs['source']}: no patient has all the values of cohort.subset. Remove a column."
        )
    return kept


def _ids_in(path: Path) -> list[str]:
    """The column under a header of ids; else the first column, or the only row."""
    if not path.stat().st_size:
        return []
    table = read_table(path, header=False, keep_text=True)
    for name, cell in table.iloc[0].dropna().items():
        if ID_HEADER.fullmatch(cell):
            return table[name].iloc[1:].dropna().tolist()
    return (table.iloc[0] if len(table) == 1 else table.iloc[:, 0]).dropna().tolist()
