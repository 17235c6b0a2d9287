"""Annotations that open a job's input files."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import PlainValidator

from genewinnow.data.cohort import StoredCohort
from genewinnow.data.files import CohortFiles, MatrixFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.genes.hgnc import GeneTable

TEXT = (
    "sample",
    "feature",
    "model",
    "variant",
    "formula",
    "note",
    "fold",
    "cohort",
    "probe_set",
    "probe_number",
    "gene",
)


def read_tables(files: str | list[str]) -> pd.DataFrame:
    """One file, or several below each other."""
    return pd.concat(
        [read_tsv(Path(file), TEXT) for file in ([files] if isinstance(files, str) else files)],
        ignore_index=True,
    )


Table = Annotated[pd.DataFrame, PlainValidator(read_tables)]
Json = Annotated[Any, PlainValidator(lambda file: read_json(Path(file)) if file else None)]
Matrix = Annotated[
    FeatureMatrix, PlainValidator(lambda files: FeatureMatrix.open(MatrixFiles(*map(Path, files))))
]
OwnCohort = Annotated[
    StoredCohort, PlainValidator(lambda files: StoredCohort(CohortFiles(*map(Path, files))))
]
Genes = Annotated[
    pd.Series,
    PlainValidator(lambda file: read_tables(file).drop_duplicates("feature").set_index("feature")["gene"]),
]
Layouts = Annotated[
    dict[str, Path],
    PlainValidator(lambda folder: {file.name: file for file in Path(folder).glob("[!.]*")} if folder else {}),
]
Hgnc = Annotated[GeneTable, PlainValidator(lambda file: GeneTable.load(Path(file)) if file else GeneTable())]
Given = Annotated[
    dict[str, Any], PlainValidator(lambda file: read_json(Path(file))["models"] if file else {})
]
Absent = Annotated[  # the features that each external cohort lacks
    dict[str, list[str]],
    PlainValidator(
        lambda folders: {
            Path(folder).parent.name: read_json(Path(folder, "overlap.json"))["absent"] for folder in folders
        }
    ),
]
PriorRows = Annotated[  # those of genes/prior.tsv
    pd.DataFrame | None,
    PlainValidator(lambda file: read_tsv(Path(file), ("feature", "name")) if file else None),
]
Candidates = Annotated[
    list[str] | None,
    PlainValidator(lambda file: read_tables(file)["feature"].dropna().tolist() if file else None),
]
