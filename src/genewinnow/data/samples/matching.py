"""Joins the data's names to the clinical table's ids, and finds samples that are copies of each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import pandas as pd

from genewinnow.data.clinical.column_names import says
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.ids import barcode, r_key
from genewinnow.formats.matrices.reader import id_key
from genewinnow.formats.tables.reader import listed

ID_WORDS = r"\w*id|index|sample|patient|accession|gsm|name|barcode|case|subject|title|file\w*"


def clinical_names(names: Sequence[str], ids: Sequence[str]) -> dict[str, str]:
    """The id of each name that has one. A looser rule joins only what is left, and only one to one.

    Several barcodes may get the id of their patient.
    """
    found: dict[str, str] = {}
    ids = list(dict.fromkeys(ids))
    for key in (str, id_key, _accession, r_key):
        taken = set(found.values())
        left = _unique((key(name), name) for name in dict.fromkeys(names) if name not in found)
        right = _unique((key(patient), patient) for patient in ids if patient not in taken)
        found |= {left[shared]: right[shared] for shared in left.keys() & right.keys()}
    return _by_barcode([name for name in names if name not in found], ids) | found


def id_columns(table: pd.DataFrame) -> list[str]:
    """The first column, and others that could name samples: by their own names, or as distinct words."""

    def could_be(column: pd.Series) -> bool:
        cells = column.dropna().drop_duplicates()
        if len(cells) < min(column.count(), 2) or cells.empty:
            return False
        is_words = len(cells) > len(column) / 2 and pd.to_numeric(cells, errors="coerce").isna().all()
        return is_words or says(str(column.name), ID_WORDS)

    return [table.columns[0], *(name for name in table.columns[1:] if could_be(table[name]))]


def sample_column(table: pd.DataFrame, names: Sequence[str], remarks: Remarks) -> str:
    """The first column, unless the samples' names are only in another."""
    joins = {name: clinical_names(names, table[name].dropna().tolist()) for name in id_columns(table)}
    first, best = table.columns[0], max(joins, key=lambda name: len(joins[name]))
    source = table.attrs["source"]
    if joins[first] or not joins[best]:
        if len(joins[first]) < 0.9 * len(joins[best]):
            remarks.errors.append(
                f"{source}: the first column, '{first}', names {len(joins[first])} of the samples, but "
                f"'{best}' names {len(joins[best])}. Set cohort.columns.sample to the right one."
            )
        return first

    def agree(name: str, other: str) -> bool:
        pairs = set(zip(table[name], table[other], strict=True))
        return all(
            (joins[name][sample], joins[other][sample]) in pairs
            for sample in joins[name].keys() & joins[other]
        )

    if others := [
        name for name in joins if len(joins[name]) > len(joins[best]) / 2 and not agree(name, best)
    ]:
        raise GenewinnowError(
            f"{source}: the columns {listed([best, *others])} all hold names of samples, in different rows. "
            "Set cohort.columns.sample to the right one."
        )
    remarks.notes.append(f"{source}: the samples' names are in the column '{best}'.")
    return best


def originals(fingerprints: Iterable[tuple[str, Hashable]]) -> dict[str, str]:
    """For each sample that shares data with others, even through a third, the first of them by name."""
    holder: dict[Hashable, str] = {}
    parent: dict[str, str] = {}

    def root(sample: str) -> str:
        while sample in parent:
            sample = parent[sample]
        return sample

    for sample, fingerprint in fingerprints:
        first, last = sorted([root(holder.setdefault(fingerprint, sample)), root(sample)])
        if first != last:
            parent[last] = first
    return {sample: root(sample) for sample in parent}


def _by_barcode(names: Sequence[str], ids: Sequence[str]) -> dict[str, str]:
    """A sample takes the row of its own vial, else of its type, else of its patient."""
    rows = defaultdict(list)
    for patient in ids:
        if code := barcode(patient):
            rows[code.patient].append((code, patient))
    found = {}
    for name in names:
        if own := barcode(name):
            fitting = [
                (code != own, not code.sample_type, code, patient)
                for code, patient in rows[own.patient]
                if code.sample_type in (own.sample_type, "") or not own.sample_type
            ]
            if fitting:
                found[name] = min(fitting)[-1]
    return found


def _accession(name: str) -> str:
    """GEO names a chip GSM123_anything.CEL."""
    start = re.match(r"gsm\d+", name.casefold())
    return start[0] if start else name


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    pairs = list(pairs)
    counts = Counter(key for key, _ in pairs)
    return {key: name for key, name in pairs if counts[key] == 1}
