from pathlib import Path
from typing import Any

from genewinnow.report import page as report
from genewinnow.report.results import Results
from genewinnow.report.supplement import write_supplement


def write_report(
    results: list[Path], quality: list[Path], config: dict[str, Any], page: Path, workbook: Path
) -> None:
    run = Results(page.parent, results + quality)
    write_supplement(run, workbook)
    report.write_report(run, config, page)
