from pathlib import Path

from genewinnow.association.blocks import PlanFiles
from genewinnow.association.results import ScanResults, write_results
from genewinnow.config.association import Scan
from genewinnow.pipeline.job import job
from genewinnow.pipeline.scanned import Scanned


@job
def la_results(
    data: Scanned,
    work: PlanFiles,
    blocks: list[Path],
    settings: Scan,
    top: int,
    drawn: int,
    simulated: bool,
    files: ScanResults,
) -> None:
    write_results(settings, data.open(), work, blocks, files, top, drawn, simulated)
