from pathlib import Path

from genewinnow.config.evaluate import Design
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.validation.folds import design as designs


@job
def draw_folds(cohort: OwnCohort, design: Design, folds: Path) -> None:
    write_tsv(designs.draw_folds(cohort, design), folds)
