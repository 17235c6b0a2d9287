from pathlib import Path

from genewinnow.formats.output import write_json
from genewinnow.genes.identity import identify
from genewinnow.pipeline.inputs import Hgnc, Matrix, Table
from genewinnow.pipeline.job import job
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles
from genewinnow.training import given_names


@job
def resolve_given(
    given: dict[str, str | list[str]],
    features: Matrix,
    preparer: PreparerFiles,
    annotation: Table,
    table: Hgnc,
    resolved: Path,
) -> None:
    genes = identify(features.features, annotation, table)
    write_json(given_names.resolve_given(given, features, load_preparer(preparer), genes, table), resolved)
