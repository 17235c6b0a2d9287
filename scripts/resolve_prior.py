from pathlib import Path

from genewinnow.config.prior import Prior
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Hgnc, Matrix, OwnCohort, Table
from genewinnow.pipeline.job import job
from genewinnow.prior import matching


@job
def resolve_prior(
    given: Prior,
    cohort: OwnCohort,
    split: Table,
    features: Matrix,
    annotation: Table,
    table: Hgnc,
    resolved: Path,
) -> None:
    assert given.table
    found = matching.resolve_prior(given.table, given.column, cohort, features, split, annotation, table)
    write_tsv(found, resolved)
