from pathlib import Path

from genewinnow.config.genes import TableSource
from genewinnow.genes import download
from genewinnow.pipeline.job import job


@job
def fetch_gene_table(source: TableSource, cache: Path, table: Path) -> None:
    download.fetch_gene_table(source, cache).save(table)
