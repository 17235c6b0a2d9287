from pathlib import Path

from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Absent, Hgnc, Matrix, Table
from genewinnow.pipeline.job import job
from genewinnow.search import candidates as matching


@job
def match_candidates(
    names: str | list[str] | None,
    pm_only: bool,
    features: Matrix,
    annotation: Table,
    table: Hgnc,
    external: Absent,
    candidates: Path,
) -> None:
    found = matching.match_candidates(names, pm_only, features.features, annotation, table, external.values())
    write_tsv(found, candidates)
