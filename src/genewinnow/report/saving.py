"""A result as the folder that the workflow would have written."""

import shutil
from pathlib import Path

from genewinnow.data.files import CohortFiles
from genewinnow.data.inventory import write_cohort
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic
from genewinnow.paths import SUMMARY
from genewinnow.report.figures.catalogue import drawings
from genewinnow.report.summary import write_summary
from genewinnow.report.supplement import write_supplement
from genewinnow.validation.result import REPORT, WORKBOOK, Result


def save_result(result: Result, folder: Path, overwrite: bool) -> None:
    """The folder is replaced whole, and only if it is empty or holds nothing but results."""
    folder = folder.resolve()
    present = {path.name for path in folder.glob("[!.]*")}
    ours = {part.file.split("/")[0] for part in Result.layout()} | {"cohort", REPORT, WORKBOOK, SUMMARY}
    if folder.is_file() or present - ours or (present and not overwrite) or any(folder.glob(".*")):
        raise GenewinnowError(
            f"{folder} is not empty. Name a new folder; overwrite=True replaces only one that `save` wrote."
        )
    with atomic(folder) as partial:
        if result.folder:
            shutil.copytree(result.folder.path, partial)
            return
        write_cohort(result.cohort, CohortFiles.under(partial / "cohort"))
        result.write_parts(partial)
        for drawing in drawings(result).values():
            drawing.save(partial, result.verdict["simulated"])
        saved = Result.load(partial)
        write_supplement(saved, partial / WORKBOOK)
        saved.report(partial / REPORT)
        write_summary(saved, partial / SUMMARY)
