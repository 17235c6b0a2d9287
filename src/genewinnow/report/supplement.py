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

from genewinnow.evaluate.prepared import COMBINED, COMBINED_ALIAS
from genewinnow.export.measured import as_measured
from genewinnow.formats.output import atomic
from genewinnow.report.results import Results
from genewinnow.search.model_file import load_signature

MOST_ROWS = 100_000  # of a sheet; more take minutes to write, and belong in the TSV
MOST_MEASURED = 200  # rows, for a column's width
# Sheet: its files, and what they hold. The folder that a * stands for becomes the first column.
SHEETS = {
    "patients": ("evaluate/patients.tsv", "The patients' characteristics"),
    "metrics": ("evaluate/metrics.tsv", "Every metric of every model, with 95% intervals"),
    "cox": ("evaluate/cox.tsv", "Hazard ratios (odds ratios, with two classes), together and alone"),
    "baselines": ("evaluate/comparisons.tsv", "The headline model's C-index less each baseline's"),
    "studies": ("evaluate/cohorts.tsv", "Each study's C-index, and the pooled one"),
    "permutation test": ("evaluate/permutation_test.tsv", "The search on shuffled outcomes"),
    "stability": ("evaluate/stability.tsv", "How often each feature was selected"),
    "repeats": ("evaluate/repeats_summary.tsv", "The results on fresh splits"),
    "calibration": ("evaluate/calibration.tsv", "Predicted and observed risks of groups of patients"),
    "decision curve": ("evaluate/decision_curve.tsv", "The net benefit at each threshold"),
    "roc": ("evaluate/roc.tsv", "The ROC curves at each horizon"),
    "nomogram": ("evaluate/nomogram.tsv", "The points of each of its ticks"),
    "risk scores": ("evaluate/risk_scores.tsv", "The unseen patients by score, with the standardised inputs"),
    "outcomes": ("split/split.tsv", "Each patient's outcome and set"),
    "balance": ("split/balance.tsv", "How even the two halves are"),
    "folds": ("split/folds.tsv", "The fold that tests each patient"),
    "out of fold": ("evaluate/out_of_fold.tsv", "Each patient's scores by the models that did not see them"),
    "predictions": ("evaluate/predictions.tsv", "The final models' scores, of their training patients too"),
    "external metrics": ("external/*/metrics.tsv", "The metrics in each external cohort"),
    "external baselines": ("external/*/comparisons.tsv", "The comparisons with the baselines there"),
    "external calibration": ("external/*/calibration.tsv", "The calibration there"),
    "external predictions": ("external/*/predictions.tsv", "The scores there"),
    "triplets": ("la/*/triplets.tsv", "The strongest triplets of each Liquid Association scan"),
    "samples": ("qc/samples.tsv", "The quality of each sample"),
    "chips": ("qc/chips.tsv", "The quality of each chip"),
}


def write_supplement(run: Results, path: Path) -> None:
    sheets = list(_sheets(run))
    contents = [
        (name, about + f"; only the first {MOST_ROWS:,} rows" * (len(table) > MOST_ROWS), files)
        for name, table, about, files in sheets
    ]
    if run.json("evaluate/verdict.json")["simulated"]:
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


def _sheets(run: Results) -> Iterator[tuple[str, pd.DataFrame, str, str]]:
    verdict = run.json("evaluate/verdict.json")
    added = [verdict["added_value"]["reason"]] if verdict["added_value"] else []
    sentences = [verdict["reason"], *added, verdict["baselines_reason"], *verdict["warnings"]]
    yield "verdict", pd.DataFrame({"verdict": sentences}), "The verdict in words", "evaluate/verdict.json"

    models = [load_signature(run.folder / file) for file in run.matching("model/*.json")]
    formulas = [(model.name, model.threshold, *as_measured(model).split("\n", 1)) for model in models]
    table = pd.DataFrame(formulas, columns=["model", "threshold", "score", "use"])
    yield "models", table, "Each model on values as measured", "model/*.json"
    inputs = [(model.name, name) for model in models if not model.is_vote for name in model.inputs]
    table = pd.DataFrame(inputs, columns=["model", "feature"]).join(run.annotation, on="feature")
    yield "genes", table, "The formulas' inputs", "features/annotation.tsv"

    # A baseline's score of each patient would make up most of the file.
    ours = [*(model.name for model in models), "clinical", COMBINED, COMBINED_ALIAS]
    for name, (pattern, about) in SHEETS.items():
        if tables := {file.split("/")[1]: run.table(file) for file in run.matching(pattern)}:
            table = pd.concat(tables, names=["name", None])
            table = table.reset_index(level=0, drop="*" not in pattern)
            yield (
                name,
                table[table["model"].isin(ours)] if "score" in table and "model" in table else table,
                about,
                pattern,
            )
    if run.exists(file := f"evaluate/curves/{verdict['model']}_held_out.tsv"):
        yield "curves", run.table(file), "The headline model's Kaplan-Meier curves, or its ROC curve", file
