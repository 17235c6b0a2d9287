from pathlib import Path
from typing import Any

from genewinnow.config.cohort import Layout
from genewinnow.formats.output import write_json
from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare.annotation_sources import fetch_sources


@job
def fetch_annotation(
    cohort: OwnCohort,
    layouts: dict[str, str | Layout],
    genes: Any,
    mirror: str | None,
    cache: Path,
    sources: Path,
) -> None:
    write_json(fetch_sources(cohort.summary, layouts, genes, mirror, cache), sources)
