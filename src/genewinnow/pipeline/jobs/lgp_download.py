from pathlib import Path

from genewinnow.studies.lgp.download import download_table


def lgp_download(problem: str, address: str, cache: str, table: Path) -> None:
    download_table(problem, address, cache, table)
