from pathlib import Path

from genewinnow.data.geo.series import download_chips
from genewinnow.formats.output import write_json
from genewinnow.pipeline.job import job


@job
def download_reference(series: list[str], mirror: str, cache: str, files: Path) -> None:
    write_json([file for accession in series for file in download_chips(accession, mirror, cache)], files)
