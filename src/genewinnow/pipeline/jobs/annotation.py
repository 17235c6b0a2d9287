from pathlib import Path
from typing import Any

from genewinnow.config.cohort import Layout
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.jobs.inputs import Json, OwnCohort
from genewinnow.prepare import annotation as names
from genewinnow.prepare.annotation_sources import copy_layouts, fetch_sources
from genewinnow.prepare.chips.sources import shapes


def fetch_annotation(
    cohort: OwnCohort,
    layouts: dict[str, str | Layout],
    genes: Any,
    mirror: str | None,
    cache: Path,
    sources: Path,
) -> None:
    write_json(fetch_sources(cohort.summary, layouts, genes, mirror, cache), sources)


def fetch_layouts(cohort: OwnCohort, layouts: dict[str, str | Layout], cache: Path, folder: Path) -> None:
    copy_layouts(shapes(cohort.chips), layouts, cache, folder)


def annotate(cohort: OwnCohort, sources: Json, probe_sets: bool, annotation: Path) -> None:
    write_tsv(names.annotate(cohort, sources, probe_sets), annotation)
