from pathlib import Path

from genewinnow.formats.output import write_tsv
from genewinnow.genes import sets
from genewinnow.genes.identity import identify
from genewinnow.pipeline.inputs import Hgnc, Matrix, Table
from genewinnow.pipeline.job import job


@job
def resolve_gene_sets(
    given: str | dict[str, list[str]], features: Matrix, annotation: Table, table: Hgnc, resolved: Path
) -> None:
    write_tsv(sets.resolve_gene_sets(given, identify(features.features, annotation, table), table), resolved)
