from pathlib import Path

from genewinnow.pipeline.job import job
from genewinnow.pipeline.results import SoFar
from genewinnow.report.supplement import write_supplement


@job
def write_workbook(run: SoFar, workbook: Path) -> None:
    write_supplement(run.result, workbook)
