from pathlib import Path

from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.normalise import batch_of, normalise_batch
from genewinnow.prepare.chips.reference import Reference


@job
def normalise_chips(
    cohort: OwnCohort, reference: Path, number: int, batches: int, mask_radius: int, batch: Path, threads: int
) -> None:
    normalise_batch(
        batch_of(cohort.chips, number, batches), Reference.open(reference), mask_radius, batch, threads
    )
