"""tables.xlsx: a run's result tables, a sheet for each."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from genewinnow.config.search import CLINICAL
from genewinnow.export.measured import as_measured
from genewinnow.formats.output import atomic
from genewinnow.validation.evidence.curves import outcome_table
from genewinnow.validation.external_result import ExternalResult
from genewinnow.validation.result import Result

MOST_ROWS = 100_000  # of a sheet; more take minutes to write, and belong in the TSV
MOST_MEASURED = 200  # rows, for a column's width
SHEET_NAMES = {
    "comparisons": "baselines",
    "split": "outcomes",
    "repeats_summary": "repeats",
}  # else the part's


def write_supplement(result: Result, path: Path) -> None:
    sheets = list(_sheets(result))
    contents = [
        (name, about + f"; only the first {MOST_ROWS:,} rows" * (len(table) > MOST_ROWS), files)
        for name, table, about, files in sheets
    ]
    if result.verdict["simulated"]:
        contents.insert(0, ("", "The data are simulated.", ""))
    book = Workbook(write_only=True)
    write_sheet(book, "contents", pd.DataFrame(contents, columns=["sheet", "content", "file"]))
    for name, table, *_ in sheets:
        write_sheet(book, name, table.head(MOST_ROWS))
    with atomic(path) as partial:
        book.save(partial)


def write_sheet(book: Workbook, name: str, table: pd.DataFrame) -> None:
    """Text is stored and formatted as text, so that it never becomes a formula, a number or a date."""
    sheet = book.create_sheet(name)
    sheet.freeze_panes = "A2"
    for place, (title, column) in enumerate(table.head(MOST_MEASURED).items(), start=1):
        widest = max([8, len(title), *(len(value) for value in column if isinstance(value, str))])
        sheet.column_dimensions[get_column_letter(place)].width = min(widest, 70) + 3

    def cell(value: Any, font: Font | None = None) -> Any:
        if pd.isna(value):
            return None
        if not isinstance(value, str) and math.isfinite(value):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type, text.number_format = "s", "@"
        if font:
            text.font = font
        return text

    sheet.append([cell(title, Font(bold=True)) for title in table.columns])
    for row in table.itertuples(index=False, name=None):
        sheet.append(list(map(cell, row)))


def _sheets(result: Result) -> Iterator[tuple[str, pd.DataFrame, str, str]]:
    """Each one's name, table, content and files."""
    yield "verdict", pd.DataFrame({"verdict": result.sentences}), "The verdict in words", Result.verdict.file
    models = [model for model in result.models.values() if not model.clinical]
    formulas = [(model.name, model.threshold, *as_measured(model).split("\n", 1)) for model in models]
    table = pd.DataFrame(formulas, columns=["model", "threshold", "score", "use"])
    yield "models", table, "Each model on values as measured", Result.models.file
    inputs = [(model.name, name) for model in models if not model.is_vote for name in model.inputs]
    table = pd.DataFrame(inputs, columns=["model", "feature"]).join(result.known_features, on="feature")
    yield "genes", table, "The formulas' inputs", Result.annotation.file

    parts = [("", part, getattr(result, part.name)) for part in Result.layout() if part.about]
    parts += [
        ("external ", part, {name: getattr(own, part.name) for name, own in result.external.items()})
        for part in ExternalResult.layout()
        if part.about
    ]
    lists = result.settings.evaluate.lists if result.settings else {}
    for prefix, part, table in parts:
        if isinstance(table, dict):
            table = pd.concat(table, names=["name", None]).reset_index(level=0) if table else None
        if table is None:
            continue
        if "score" in table and "model" in table:  # the others' scores would make up most of the file
            table = table[table["model"].isin({*result.models, CLINICAL} - set(lists))]
        file = Result.external.file.replace(ExternalResult.summary.file, part.file) if prefix else part.file
        yield prefix + SHEET_NAMES.get(part.name, part.name.replace("_", " ")), table, part.about, file
    yield (
        "curves",
        outcome_table(result.evidence.once()),
        "The headline model's Kaplan-Meier or ROC curves",
        "",
    )
