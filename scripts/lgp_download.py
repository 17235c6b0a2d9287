from pathlib import Path

from genewinnow.papers.lgp.download import download_table
from genewinnow.pipeline.job import job


@job
def lgp_download(problem: str, address: str, cache: str, table: Path) -> None:
    download_table(problem, address, cache, table)
