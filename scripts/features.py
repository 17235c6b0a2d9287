from pathlib import Path

from genewinnow.config.chips import Chips
from genewinnow.data.files import MatrixFiles
from genewinnow.formats.output import read_json, scratch_beside
from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.progress import log


@job
def features(
    cohort: OwnCohort,
    split: Path | None,
    reference: Path | None,
    chips: Chips,
    matrix: MatrixFiles,
    preparer: PreparerFiles,
    threads: int,
) -> None:
    with scratch_beside(matrix.values) as folder:
        work = Work(folder, threads)
        fitted = fit_preparer(cohort, cohort.training_samples(split), chips.with_reference(reference), work)
        fitted.write(cohort.measurements, work, matrix)
        fitted.save(preparer)
    log.info("%s", " ".join(read_json(preparer.description)["notes"]))
