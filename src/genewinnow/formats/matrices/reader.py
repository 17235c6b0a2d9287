"""Reads an expression matrix of any format in either orientation, and keeps only its samples and features."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_ids import ENTREZ, NO_NAME
from genewinnow.formats.geo.series_matrix import is_series_matrix, open_values
from genewinnow.formats.matrices.gct import gct_samples, is_gct, read_gct
from genewinnow.formats.matrices.sheet import Sheet, check_size, read_sheet
from genewinnow.formats.names import (
    NOT_A_GENE,
    id_key,
    is_annotation,
    rough_key,
    rough_keys,
    sample_names,
    unversioned,
)
from genewinnow.formats.tables.grid import open_grid
from genewinnow.formats.tables.reader import as_table, listed
from genewinnow.formats.tables.text import estimated_cells, require_file
from genewinnow.wording import counted

__all__ = [
    "Hints",
    "Matrix",
    "as_matrix",
    "floored",
    "id_key",
    "lowest_of",
    "open_sheet",
    "read_matrix",
    "samples_table",
]

log = logging.getLogger(__name__)

HDF5, PARQUET = b"\x89HDF", b"PAR1"
BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray  # features × samples
    features: pd.Index
    samples: pd.Index
    notes: list[str]  # what was left out or changed; they are logged too
    ids: dict[str, str] = field(default_factory=dict)  # by feature: its other names in the file


@dataclass(frozen=True)
class Hints:
    """Where the samples are: the first of these that is given tells. Failing all, the format's custom."""

    samples_in: str | None = None  # columns or rows
    sample_ids: Sequence[str] | None = None
    features: Sequence[str] | None = None  # some that the matrix should have
    id_column: str | None = None  # names the samples, if the file has a table of them


def read_matrix(
    path: Path | str, sample_ids: Iterable[str] | None = None, samples_in: str | None = None
) -> Matrix:
    """Every sample of the file, as raw values with NaN where missing.

    Rows of the same name become one, and -Inf becomes the file's lowest value.
    """
    hints = Hints(samples_in, None if sample_ids is None else list(sample_ids))
    read = as_matrix(open_sheet(Path(path), hints), Path(path), hints)
    return replace(read, values=floored(read.values, lowest_of(read.values)))


def lowest_of(values: np.ndarray) -> float | None:
    """The lowest finite value, if there is one."""
    if (lowest := np.fmin.reduce(values, axis=None, initial=np.inf)) == -np.inf:
        lowest = values.min(where=np.isfinite(values), initial=np.inf)
    return float(lowest) if lowest < np.inf else None


def floored(values: np.ndarray, lowest: float | None) -> np.ndarray:
    """-Inf becomes `lowest`, or its own sample's lowest value where that is lower."""
    if not (below := values == -np.inf).any():
        return values
    floors = values.min(axis=0, where=np.isfinite(values), initial=np.inf if lowest is None else lowest)
    return np.where(below, np.where(floors < np.inf, floors, np.nan), values)


def open_sheet(path: Path, hints: Hints, counts: bool = False) -> Sheet:
    """The format is told by the content."""
    if (magic := _magic(path)) == HDF5:
        from genewinnow.formats.matrices.h5ad import read_h5ad  # slow to import, and seldom needed

        return read_h5ad(path, counts, hints.id_column)
    if magic == PARQUET:
        from genewinnow.formats.matrices.parquet import read_parquet

        return read_parquet(path)
    check_size(path, estimated_cells(path))
    if is_series_matrix(path):
        sheet = read_sheet(open_values(path))
        sheet.settled = True
        return sheet
    if is_gct(path):
        return read_gct(path)
    grid = open_grid(path)
    return read_sheet(grid.of_counts() if counts else grid)


def samples_table(path: Path) -> pd.DataFrame | None:
    """The table of samples in an .h5ad or GCT 1.3 file, as `read_table` gives one with `keep_text`."""
    if _magic(path) == HDF5:
        from genewinnow.formats.matrices.h5ad import h5ad_samples

        grid = h5ad_samples(path)
    else:
        grid = gct_samples(path) if is_gct(path) else None
    return as_table(grid, keep_text=True) if grid else None


def as_matrix(sheet: Sheet, path: Path, hints: Hints) -> Matrix:
    across = _samples_in(sheet, path, hints) == "columns"
    features, headings = (sheet.rows, sheet.columns) if across else (sheet.columns, sheet.rows)
    values, notes, ids = sheet.values if across else sheet.values.T, list(sheet.notes), hints.sample_ids or []
    others = sheet.ids if across and sheet.ids else [""] * len(features)
    features, nameless = _named(features, others, values, notes)
    tallies = [at for at, name in enumerate(features) if NOT_A_GENE.fullmatch(name)]
    annotations = _annotations(headings, values, rough_keys(ids))
    if tallies:
        notes.append(f"Left out {listed([features[at] for at in tallies])}: tallies of reads, not genes.")
    if annotations:
        notes.append(f"Left out {listed([headings[at] for at in annotations])}: annotation, not samples.")
    rows, columns = (
        np.delete(np.arange(len(features)), tallies + nameless),
        _used(headings, values.T, annotations),
    )
    if not len(rows) or not len(columns):
        raise GenewinnowError(f"{path} holds no values of samples. {' '.join(notes)} Is it the right file?")
    samples = sample_names([headings[at] for at in columns], ids)
    if repeated := [name for name, count in Counter(samples).items() if count > 1 or not name]:
        raise GenewinnowError(
            f"{path}: these sample names are repeated or blank: {listed(repeated)}. Give each sample its own "
            "name, or set cohort.samples_in if these are features."
        )
    values = _taken(values, rows, columns)
    notes += _note_infinities(values)
    values, names = _merged(values, [features[at] for at in rows.tolist()], notes)
    known: dict[str, set[str]] = {}
    for at in rows.tolist():
        if others[at]:
            known.setdefault(features[at], set()).add(others[at])
    for note in notes:
        log.warning("%s: %s", path, note)
    other_names = {name: "|".join(sorted(own)) for name, own in known.items()}
    return Matrix(values, pd.Index(names), pd.Index(samples), notes, other_names)


def is_container(path: Path) -> bool:
    return _magic(path) in (HDF5, PARQUET)


def _magic(path: Path) -> bytes:
    require_file(path)
    with path.open("rb") as file:
        return file.read(4)


def _samples_in(sheet: Sheet, path: Path, hints: Hints) -> str:
    if sheet.settled:
        return sheet.samples_in
    if hints.samples_in:
        return hints.samples_in
    if hints.sample_ids is not None:
        return _side_of_samples(sheet, path, hints.sample_ids)
    wanted = set(map(unversioned, hints.features or []))
    across, down = (len(wanted & set(map(unversioned, names))) for names in (sheet.columns, sheet.rows))
    if across == down == len(wanted) > 0:  # as when both are numbered
        raise GenewinnowError(
            f"{path}: both its rows and its columns are named like the model's inputs. Say which are the "
            "samples, with --samples-in columns or --samples-in rows."
        )
    return sheet.samples_in if across == down else "rows" if across > down else "columns"


def _side_of_samples(sheet: Sheet, path: Path, ids: Sequence[str]) -> str:
    wanted = rough_keys(ids)
    in_columns, in_rows = (
        len(
            wanted
            & rough_keys(sample_names([name for name in names if not is_annotation(name)] or names, ids))
        )
        for names in (sheet.columns, sheet.rows)
    )
    if in_columns == in_rows == 0:
        raise GenewinnowError(
            f"{path}: none of the sample ids ({listed(ids, 3)}) is among its column names "
            f"({listed(sheet.columns, 3)}) or row names ({listed(sheet.rows, 3)}). Set cohort.columns.sample "
            "to the clinical column that holds the matrix's ids."
        )
    if min(in_columns, in_rows) > max(in_columns, in_rows) / 2:
        raise GenewinnowError(
            f"{path}: the sample ids fit {in_columns} column names and {in_rows} row names. "
            "Set cohort.samples_in to columns or rows."
        )
    return "columns" if in_columns > in_rows else "rows"


def _annotations(headings: list[str], values: np.ndarray, patients: set[str]) -> list[int]:
    """Told by its name or, before the first sample, by numbers that are unlike the samples'."""
    found, leading = [], True
    for at, name in enumerate(headings):
        if rough_key(name) in patients and not (is_annotation(name) and len(name.split()) > 1):
            leading = False
        elif is_annotation(name) or (
            leading and _is_numbering(values[:2000, at], values[:2000, at + 1 :][:, -9:])
        ):
            found.append(at)
        elif name:
            leading = False
    return found


def _is_numbering(column: np.ndarray, samples: np.ndarray) -> bool:
    """Whole numbers beside fractions, or numbers that never repeat beside counts that often do."""
    column = column[~np.isnan(column)]
    if len(column) < 10 or samples.shape[1] < 2 or not ((column == np.rint(column)) & (column > 0)).all():
        return False
    distinct, known = len(np.unique(column)) / len(column), samples[np.isfinite(samples) & (samples != 0)]
    if known.size and np.mean(known == np.rint(known)) < 0.2:
        return distinct > 0.5
    repeating = all(len(np.unique(sample)) < 0.8 * len(sample) for sample in samples.T)
    return len(column) >= 50 and distinct > 0.98 and repeating


def _used(names: list[str], values: np.ndarray, left_out: list[int]) -> np.ndarray:
    empty = [at for at, name in enumerate(names) if not name and np.isnan(values[at]).all()]
    return np.delete(np.arange(len(names)), left_out + empty)


def _blocks(values: np.ndarray) -> list[slice]:
    step = max(1, BLOCK_VALUES // values.shape[1])
    return [slice(start, start + step) for start in range(0, len(values), step)]


def _taken(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """In row order, with one copy at most."""
    if values.shape == (len(rows), len(columns)):
        return np.ascontiguousarray(values)
    taken = np.empty((len(rows), len(columns)), np.float32)
    for block in _blocks(taken):
        taken[block] = values[rows[block]][:, columns]
    return taken


def _note_infinities(values: np.ndarray) -> list[str]:
    """-Inf stays, as only the training samples may say how low the lowest value is."""
    blocks = [values[block] for block in _blocks(values)]
    if not any(np.isinf(block).any() for block in blocks):
        return []
    below, above = (sum(int(test(block).sum()) for block in blocks) for test in (np.isneginf, np.isposinf))
    for block in blocks:
        block[np.isposinf(block)] = np.nan
    notes = {
        f"-Inf, the logarithm of 0, counts as the lowest value in {counted(below, 'cell')}.": below,
        f"Inf counts as missing in {counted(above, 'cell')}.": above,
    }
    return [note for note, cells in notes.items() if cells]


def _named(
    names: list[str], others: list[str], values: np.ndarray, notes: list[str]
) -> tuple[list[str], list[int]]:
    """A row with no name takes its id. With none, only its place could match it in another file."""
    names, blank = list(names), [at for at, name in enumerate(names) if NO_NAME.fullmatch(name)]
    if len(blank) == 1 and names[blank[0]] and not others[blank[0]]:  # a lone NA may be a name
        return names, []
    for at in blank:
        names[at] = others[at].partition("|")[0].removeprefix(ENTREZ)
    nameless = [at for at in blank if not names[at]]
    if count := len(blank) - len(nameless):
        notes.append(f"Named {counted(count, 'feature')} with no name by the id beside it.")
    if count := sum(not np.isnan(values[at]).all() for at in nameless):
        notes.append(f"Left out {counted(count, 'feature')} with no name.")
    return names, nameless


def _merged(values: np.ndarray, names: list[str], notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """The highest value depends on neither the rows' order, their scale nor another sample."""
    if len(set(names)) == len(names):
        return values, names
    rows: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        rows.setdefault(name, []).append(at)
    merged = values[[own[0] for own in rows.values()]]
    for at, own in enumerate(rows.values()):
        if len(own) > 1:  # an empty copy, as of a pseudoautosomal gene, hides no negative value
            highest = np.fmax.reduce(np.where(values[own] == 0, np.nan, values[own]))
            merged[at] = np.where(np.isnan(highest), np.fmax.reduce(values[own]), highest)
    repeated = listed([name for name, own in rows.items() if len(own) > 1])
    notes.append(f"It has duplicate feature names: {repeated}. Each sample's highest value is taken.")
    return merged, list(rows)
