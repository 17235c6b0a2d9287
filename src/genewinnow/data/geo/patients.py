"""Finds a GEO series' clinical table, and the patient behind each of its samples."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.table import Clinical, patient_ids, read_clinical
from genewinnow.data.samples.matching import clinical_names
from genewinnow.data.samples.patients import Patients, choose_samples
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.soft import Series, characteristics
from genewinnow.formats.tables.reader import listed, matching_columns


def series_tables(series: Series) -> list[pd.DataFrame]:
    """Where a series may keep its outcomes: its tables of patients, of chips, then the characteristics."""
    own = sorted(series.tables, key=lambda table: _accession_column(table, series) is not None)
    return [*own, characteristics(series.samples, series.source)]


def series_patients(series: Series, cohort: Source) -> tuple[Clinical, dict[str, str]]:
    """The clinical table, and for each GSM accession its patient's id (itself, if unknown or left out)."""
    patients = join_series(series, cohort)
    assert patients.clinical
    return patients.clinical, {gsm: patients.samples.get(gsm, gsm) for gsm in series.samples}


def join_series(series: Series, cohort: Source) -> Patients:
    tables = series_tables(series)
    table = read_clinical(cohort.clinical) if cohort.clinical else _table_with_columns(tables, series, cohort)
    ids = patient_ids(table, cohort)
    patients = _patients(table, ids, tables, series)
    if not patients:
        raise GenewinnowError(
            f"{table.attrs['source']}: none of its ids ({listed(ids.dropna().unique(), 3)}) is a "
            f"sample of the series ({listed(list(series.samples), 3)}), or stands beside one in its tables, "
            "titles or characteristics. Set cohort.columns.sample, or add a column of GSM accessions."
        )
    joined = {accession: patients.get(accession, accession) for accession in series.samples}
    return choose_samples(table, joined, cohort, one_row_a_chip=_accession_column(table, series) is not None)


def accessions(names: Sequence[str], series: Series) -> dict[str, str]:
    """For the columns of a supplementary file, which go by a sample's accession, title or description."""
    best: dict[str, str] = {}
    for key in ("geo_accession", "title", "description"):
        texts = [
            (text.removeprefix("Library name: "), gsm)
            for gsm, entry in series.samples.items()
            for text in ([gsm] if key == "geo_accession" else entry.get(key, []))
        ]
        counts = Counter(text for text, _ in texts)
        known = {text: gsm for text, gsm in texts if counts[text] == 1}
        found = {name: known[text] for name, text in clinical_names(names, list(known)).items()}
        best = max(best, found, key=len)
    if not best:
        titles = [" ".join(entry.get("title", [])) for entry in series.samples.values()]
        raise GenewinnowError(
            f"cohort.supplement: none of its columns ({listed(names, 3)}) is the accession, title "
            f"({listed(titles, 3)}) or description of a sample. Give the file as cohort.counts, and a table "
            "with these names as cohort.clinical."
        )
    return best


def _table_with_columns(tables: list[pd.DataFrame], series: Series, cohort: Source) -> pd.DataFrame:
    names = list(cohort.columns.named.values())
    for table in tables:
        fits = all(matching_columns(table, name) for name in names)
        # With no column to go by, a table must at least be about the samples.
        if fits and (names or _patients(table, table.iloc[:, 0], tables, series)):
            return table
    lacking = min(
        ([name for name in names if not matching_columns(table, name)] for table in tables), key=len
    )
    offers = "".join(f"\n  {table.attrs['source']}: {listed(list(table.columns), 40)}" for table in tables)
    raise GenewinnowError(
        f"The series has no table with all of cohort.columns; the closest lacks {listed(lacking)}. Choose "
        f"from the columns of one of these, or give your own table as cohort.clinical:{offers}"
    )


def _accession_column(table: pd.DataFrame, series: Series) -> str | None:
    counts = table.isin(series.samples.keys()).sum()
    return counts.idxmax() if counts.max() else None


def _patients(
    table: pd.DataFrame, ids: pd.Series, tables: list[pd.DataFrame], series: Series
) -> dict[str, str]:
    """From the column of accessions, beside a column of these ids, that accounts for most samples."""
    known = set(ids.dropna())
    pairings = [(table, ids)] + [(other, other[name]) for other in tables for name in other.columns]
    columns = {id(other): _accession_column(other, series) for other in (table, *tables)}
    best: dict[str, str] = {}
    for other, column in pairings:
        if name := columns[id(other)]:
            pairs = zip(other[name], column, strict=True)
            found = {gsm: patient for gsm, patient in pairs if gsm in series.samples and patient in known}
            # Ids such as 1 and 2 also stand in a column of grades, but that one names few patients.
            if (len(set(found.values())), len(found)) > (len(set(best.values())), len(best)):
                best = found
    return best
