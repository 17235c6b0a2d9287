from pathlib import Path

from genewinnow.config.cohort import Source
from genewinnow.data.geo import acquire
from genewinnow.data.geo.studies import download_studies
from genewinnow.formats.output import write_json
from genewinnow.pipeline.job import job


@job
def download_series(source: Source, studies: dict[str, Source], cache: Path, files: Path) -> None:
    write_json(download_studies(studies, cache) if studies else acquire.download_series(source, cache), files)
