"""Opens the data of a scan or a plot: a results folder, or a user's matrix."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from genewinnow.association.variables import Variables
from genewinnow.data.cohort import Cohort, StoredCohort
from genewinnow.data.files import MatrixFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.reader import id_key
from genewinnow.formats.output import read_tsv
from genewinnow.formats.tables.reader import find_column, listed, mask_missing, read_table


@dataclass
class Source:
    variables: Variables
    samples: list[str]  # those scanned
    held_out: list[str] = field(default_factory=list)
    annotation_file: Path | None = None

    @property
    def who(self) -> str:
        return f"{len(self.samples):,} {'training patients' if self.held_out else 'samples'}"

    def annotation(self) -> pd.DataFrame:
        """probe_type and gene, for the features of which they are known."""
        if self.annotation_file is None:
            return pd.DataFrame(columns=["probe_type", "gene"])
        table = read_tsv(self.annotation_file, text=("feature", "probe_set", "probe_type", "gene"))
        return table.drop_duplicates("feature").set_index("feature")


def open_results(
    cohort: StoredCohort, features: MatrixFiles | None, annotation: Path | None, split: Path | None
) -> Source:
    """A matrix is read as it was given, with its gaps; other data are read as their prepared `features`."""
    matrix = FeatureMatrix.open(features or cohort.files.expression)
    clinical = pd.read_csv(
        cohort.files.clinical, sep="\t", dtype=str, keep_default_na=False, na_values=[""]
    ).set_index("sample")
    clinical.attrs["source"] = "The clinical table"
    aliases = {theirs: ours for ours, theirs in cohort.summary["columns"].items()}
    source = Source(Variables(matrix, clinical, aliases), list(matrix.samples), annotation_file=annotation)
    if split:
        source.samples, source.held_out = _training_and_held_out(read_tsv(split), cohort, matrix.samples)
    return source


def open_matrix(
    path: Path, clinical_file: Path | None, samples_in: str | None, id_column: str | None = None
) -> Source:
    if clinical_file is None:
        matrix = FeatureMatrix.read(path, samples_in=samples_in)
        return Source(Variables(matrix, pd.DataFrame(index=matrix.samples)), list(matrix.samples))
    table = read_table(clinical_file, keep_text=True)
    id_column = find_column(table, id_column or table.columns[0], "--sample-column")
    table = table.dropna(subset=id_column)
    ids = pd.Index(table.pop(id_column))
    keys = ids.map(id_key)
    if keys.has_duplicates:
        repeated = listed(list(ids[keys.duplicated()]))
        raise GenewinnowError(
            f"{clinical_file}, column '{id_column}', repeats the ids {repeated}. Give each sample one row, "
            "or name the column of ids with --sample-column."
        )
    matrix = FeatureMatrix.read(path, ids, samples_in)
    clinical = table.apply(mask_missing).set_axis(keys).reindex(matrix.samples.map(id_key))
    clinical.index, clinical.attrs = matrix.samples, table.attrs
    return Source(Variables(matrix, clinical), list(matrix.samples))


def _training_and_held_out(
    split: pd.DataFrame, cohort: Cohort, with_data: pd.Index
) -> tuple[list[str], list[str]]:
    split, samples = split.set_index("sample").reindex(with_data), cohort.samples.set_index("sample")
    original = samples["duplicate_of"].fillna(samples.index.to_series()).reindex(with_data)
    training = split["set"] == "train"
    known = split["label"].notna() | split[["time", "event"]].notna().all(axis=1)
    unseen = ~original.isin(original[training])  # a copy of a training patient's data is no check
    return list(with_data[training]), list(with_data[known & unseen])
