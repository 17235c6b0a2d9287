from pathlib import Path

from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Json, OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare import annotation as names


@job
def annotate(cohort: OwnCohort, sources: Json, probe_sets: bool, annotation: Path) -> None:
    write_tsv(names.annotate(cohort, sources, probe_sets), annotation)
