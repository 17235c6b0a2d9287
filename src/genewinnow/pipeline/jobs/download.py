from pathlib import Path

from genewinnow.config.cohort import Source
from genewinnow.data import acquire
from genewinnow.data.geo.series import download_chips
from genewinnow.data.study_downloads import download_studies, download_study
from genewinnow.formats.output import write_json


def download_series(source: Source, studies: dict[str, Source], cache: Path, files: Path) -> None:
    write_json(download_studies(studies, cache) if studies else acquire.download_series(source, cache), files)


def download_external(source: Source, cache: Path, files: Path) -> None:
    write_json(download_study(source, cache), files)


def download_reference(series: list[str], mirror: str, cache: str, files: Path) -> None:
    write_json([file for accession in series for file in download_chips(accession, mirror, cache)], files)
