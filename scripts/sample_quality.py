from pathlib import Path

from genewinnow.formats.output import write_json, write_tsv
from genewinnow.pipeline.inputs import Matrix, OwnCohort, Table
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.quality import judge_chips
from genewinnow.quality.survey import survey


@job
def sample_quality(
    cohort: OwnCohort, features: Matrix, batches: list[Path], annotation: Table, table: Path, summary: Path
) -> None:
    samples, found = survey(cohort, features, annotation, judge_chips(batches) if batches else None)
    write_tsv(samples, table)
    write_json(found, summary)
