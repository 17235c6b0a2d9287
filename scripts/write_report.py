from pathlib import Path

from genewinnow.pipeline.job import job
from genewinnow.pipeline.outdated import remove_outdated_scans
from genewinnow.pipeline.results import SoFar
from genewinnow.report.summary import write_summary


@job
def write_report(run: SoFar, page: Path, summary: Path) -> None:
    run.result.settings = run.settings
    run.result.report(page)
    write_summary(run.result, summary)
    run.result.write_parts(run.outdir)
    remove_outdated_scans(run.settings)
