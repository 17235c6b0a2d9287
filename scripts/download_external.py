from pathlib import Path

from genewinnow.config.cohort import Source
from genewinnow.data.geo.studies import download_study
from genewinnow.formats.output import write_json
from genewinnow.pipeline.job import job


@job
def download_external(source: Source, cache: Path, files: Path) -> None:
    write_json(download_study(source, cache), files)
