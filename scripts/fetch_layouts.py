from pathlib import Path

from genewinnow.config.cohort import Layout
from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare.annotation_sources import copy_layouts
from genewinnow.prepare.chips.sources import shapes


@job
def fetch_layouts(cohort: OwnCohort, layouts: dict[str, str | Layout], cache: Path, folder: Path) -> None:
    copy_layouts(shapes(cohort.chips), layouts, cache, folder)
