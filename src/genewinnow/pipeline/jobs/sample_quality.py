from pathlib import Path

from genewinnow.formats.output import write_json, write_tsv
from genewinnow.formats.tables import listed
from genewinnow.pipeline.jobs.inputs import Matrix, OwnCohort, Table
from genewinnow.prepare.annotation import coverage_warning
from genewinnow.prepare.chips.quality import judge_chips
from genewinnow.progress import log
from genewinnow.quality.survey import survey


def sample_quality(
    cohort: OwnCohort, features: Matrix, batches: list[Path], annotation: Table, table: Path, summary: Path
) -> None:
    samples, found = survey(cohort, features, judge_chips(batches) if batches else None)
    if outliers := samples.query("outlier == 1")["sample"].tolist():
        log.warning(
            "Outliers: %s. %s says why, and cohort.exclude leaves samples out.", listed(outliers), table
        )
    for warning in found["warnings"]:
        log.warning("%s", warning)
    write_tsv(samples, table)
    write_json(found | {"annotation": coverage_warning(annotation, len(features.features))}, summary)
