from pathlib import Path

from genewinnow.config.chips import ReferenceRules
from genewinnow.pipeline.inputs import Json, Layouts, OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.sources import build_reference


@job
def reference(
    cohort: OwnCohort,
    split: Path | None,
    downloads: Json,
    rules: ReferenceRules,
    probe_sets: bool,
    layouts: Layouts,
    folder: Path,
    threads: int,
) -> None:
    training, others = cohort.training_samples(split), list(map(Path, downloads or []))
    build_reference(cohort.chips, training, rules, folder, threads, others, layouts if probe_sets else None)
