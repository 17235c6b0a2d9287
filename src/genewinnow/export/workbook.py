"""A scorer as a workbook of plain formulas, with no macros."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet

from genewinnow.errors import GenewinnowError
from genewinnow.export.cells import BASELINE, Cells
from genewinnow.export.portable import portable
from genewinnow.export.scripts import description
from genewinnow.formats.output import atomic
from genewinnow.model.signature import Signature

SAMPLES = 500
HORIZONS = (1, 3, 5)
TO_FILL = PatternFill("solid", fgColor="FFF2CC")
USAGE = (
    f"In the sheet `scores`, give each sample a row, up to {SAMPLES}, with its values under the shaded "
    "headings. An input that is no number is missing."
)
OTHER_TIMES = "For survival at other times, change the shaded years in the sheet `model`."
OTHER_FORMS = "Export it --to html, python or r."


def write_workbook(signature: Signature, path: Path) -> None:
    if signature.is_vote:
        raise GenewinnowError(
            f"a spreadsheet cannot hold a vote of {len(signature.formulas):,} formulas, which needs their "
            f"32-bit arithmetic and thousands of cells for each sample. {OTHER_FORMS}"
        )
    model, book = portable(signature), Workbook()
    if model["checks"]["depth"]:
        raise GenewinnowError(
            "a row of a spreadsheet cannot hold the counts of all genes, from which a sample's size factor "
            f"comes. {OTHER_FORMS}"
        )
    cells, curve = Cells(model), model["curve"]
    results = cells.results(signature.trees[0], len(HORIZONS))
    if unfit := [name for name in (signature.name, *cells.texts) if ILLEGAL_CHARACTERS_RE.search(name)]:
        raise GenewinnowError(f"no cell can hold the name {unfit[0]!r}. {OTHER_FORMS}")
    book.remove(book.active)
    scores, about, constants, steps = map(book.create_sheet, ("scores", "about", "model", "steps"))
    _write_about(about, [USAGE, *description(signature), *[OTHER_TIMES] * bool(curve)])
    _write_model(constants, cells.texts, model["threshold"], curve)
    _write_columns(steps, cells.steps, first=1)
    _write_columns(scores, results, first=len(cells.given) + 2)
    for column, name in enumerate(["sample", *cells.given], start=1):
        _write_text(scores, 1, column, name)
        scores.cell(1, column).fill = TO_FILL
    scores.column_dimensions["A"].number_format = "@"  # a sample typed as 007 or SEPT2 stays so
    for cell in scores[1]:
        cell.font = Font(bold=True)
        scores.column_dimensions[cell.column_letter].width = 18
    scores.freeze_panes = "B2"
    with atomic(path) as partial:
        book.save(partial)


def _write_model(sheet: Worksheet, texts: Sequence[str], threshold: float, curve: Any) -> None:
    """Side by side: the names and messages, the named constants, and the curve."""
    sheet.append(["text", None, "constant", "value"])
    for row, text in enumerate(texts, start=2):
        _write_text(sheet, row, 1, text)
    constants: dict[str, float] = {"threshold": threshold}
    constants |= {f"years_{at}": own for at, own in enumerate(HORIZONS, 1) if curve}
    for row, (name, value) in enumerate(constants.items(), start=2):
        sheet[f"C{row}"], sheet[f"D{row}"] = name, value
        sheet.parent.defined_names[name] = DefinedName(name, attr_text=f"model!$D${row}")
        if name.startswith("years"):
            sheet[f"D{row}"].fill = TO_FILL
    for letter in "AC":
        sheet.column_dimensions[letter].width = 18
    if curve:
        columns = {"curve_times": curve["times"]}
        columns |= {f"{key}_{at}": own[key] for at, own in enumerate(curve["causes"], 1) for key in BASELINE}
        for column, (name, values) in enumerate(columns.items(), start=6):
            for row, cell in enumerate([name, 0, *values], start=1):
                sheet.cell(row, column, cell)
            letter = get_column_letter(column)
            for label, first, last in (
                (name, 3, row),
                (f"{name}_before", 2, row - 1),
                (f"{name}_all", 2, row),
            ):
                place = f"model!${letter}${first}:${letter}${last}"
                sheet.parent.defined_names[label] = DefinedName(label, attr_text=place)


def _write_about(sheet: Worksheet, paragraphs: Sequence[str]) -> None:
    sheet.column_dimensions["A"].width = 120
    for row, text in enumerate(paragraphs, start=1):
        _write_text(sheet, row, 1, text)
        sheet.cell(row, 1).alignment = Alignment(wrap_text=True)


def _write_columns(sheet: Worksheet, formulas: Mapping[str, str], first: int) -> None:
    for column, (heading, formula) in enumerate(formulas.items(), start=first):
        sheet.cell(1, column, heading)
        for row in range(2, SAMPLES + 2):
            sheet.cell(row, column, "=" + formula.format(row=row))


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    """Never a formula, number or date, even once it is edited."""
    cell = sheet.cell(row, column, text)
    cell.data_type, cell.quotePrefix = "s", True
