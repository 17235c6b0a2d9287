"""A scorer as a workbook of plain formulas, with no macros."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet

from genewinnow.errors import GenewinnowError
from genewinnow.export.measured import Recipe, recipe_of
from genewinnow.export.scripts import description
from genewinnow.formats.output import atomic
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.gp.formula import Formula, Operation
from genewinnow.search.signature import MOST_MISSING, Signature

SAMPLES = 500
ROW = "{row}"  # in a formula that each sample's row repeats
HORIZONS = (1, 3, 5)
# A spreadsheet has no infinity and no signed zero. These stand in, far outside the range of float32.
ZERO, INFINITY = "1E-100", "1E+100"
TO_FILL = PatternFill("solid", fgColor="FFF2CC")
USAGE = (
    f"In the sheet `scores`, give each sample a row, up to {SAMPLES}, with its values under the shaded "
    "headings. A cell that holds no number is a missing value."
)
OTHER_TIMES = "For survival at other times, change the shaded years in the sheet `model`."


def write_workbook(signature: Signature, path: Path) -> None:
    if signature.is_vote:
        raise GenewinnowError(
            f"a spreadsheet cannot hold a vote of {len(signature.formulas):,} formulas, which needs their "
            "32-bit arithmetic and thousands of cells for each sample. Export it --to python or r, or export "
            "compact.json."
        )
    if unfit := [name for name in (signature.name, *signature.inputs) if ILLEGAL_CHARACTERS_RE.search(name)]:
        raise GenewinnowError(f"no cell can hold the name {unfit[0]!r}. Export it --to python or r.")
    recipe, book = recipe_of(signature), Workbook()
    if recipe.counts:
        raise GenewinnowError(
            "a row of a spreadsheet cannot hold the counts of all genes, from which a sample's size factor "
            "comes. Export it --to python or r."
        )
    if recipe.studies:
        raise GenewinnowError(
            f"a spreadsheet scores each sample alone. Add --study with one of {', '.join(recipe.studies)}."
        )
    book.remove(book.active)
    scores, about, model, steps = map(book.create_sheet, ("scores", "about", "model", "steps"))
    curve = signature.timed_curve
    _write_about(about, [USAGE, *description(signature), *[OTHER_TIMES] * bool(curve)])
    _write_model(model, recipe, signature.threshold, curve)
    working = _Steps(recipe, may_diverge=_divides(signature.trees[0]))
    results = _results(working.score(signature.trees[0]), len(signature.inputs), curve)
    _write_columns(steps, working.columns, first=1)
    _write_columns(scores, results, first=len(signature.inputs) + 2)
    for column, name in enumerate(["sample", *signature.inputs], start=1):
        _write_text(scores, 1, column, name)
        scores.cell(1, column).fill = TO_FILL
    scores.column_dimensions["A"].number_format = "@"  # a sample typed as 007 or SEPT2 stays so
    for cell in scores[1]:
        cell.font = Font(bold=True)
        scores.column_dimensions[cell.column_letter].width = 18
    scores.freeze_panes = "B2"
    with atomic(path) as partial:
        book.save(partial)


class _Steps:
    """The columns of the sheet `steps`: each input less its mean, and each operation that needs a cell."""

    def __init__(self, recipe: Recipe, may_diverge: bool) -> None:
        self.may_diverge = may_diverge
        self.columns: dict[str, str] = {}
        self.inputs: dict[str, str] = {}
        for number, name in enumerate(recipe.means.index, start=1):
            given = f"scores!{get_column_letter(number + 1)}{ROW}"
            value = f"LOG(MAX({given},1),2)" if recipe.log2 else given
            centred = self._add(f"input {number}", f"IF(ISNUMBER({given}),{value}-model!$B${number + 1},0)")
            self.inputs[name] = self._add(f"signed {number}", _in_range(centred)) if may_diverge else centred

    def score(self, formula: Formula) -> str:
        value = self._value(formula)
        return "steps!" + self._add(
            "score", f"IF(ABS({value})*1E+50<1,0,{value})" if self.may_diverge else value
        )

    def _value(self, formula: Formula) -> str:
        if isinstance(formula, str):
            return self.inputs[formula]
        if not isinstance(formula, Operation):
            return f"({formula or ZERO})" if self.may_diverge else f"({formula})"
        left, sign, right = self._value(formula.left), formula.operator, self._value(formula.right)
        result = f"({left}{sign}{right})"
        if not self.may_diverge:
            return result
        if sign in "+-":  # ∞ − ∞
            undefined = f"AND(ABS({left})>1E+50,{result}=0)"
        else:  # 0 × ∞, 0 / 0 and ∞ / ∞
            undefined = f"AND(ABS(LOG10(ABS({left})))>50,ABS(ABS({result})-1)<0.5)"
        return self._add(f"step {len(self.columns) + 1}", f"IF({undefined},NA(),{_in_range(result)})")

    def _add(self, heading: str, formula: str) -> str:
        self.columns[heading] = formula
        return f"{get_column_letter(len(self.columns))}{ROW}"


def _divides(formula: Formula) -> bool:
    return isinstance(formula, Operation) and (formula.operator == "/" or any(map(_divides, formula[1:])))


def _in_range(value: str) -> str:
    """Tiny numbers are scaled before a comparison, as some spreadsheets take them for 0."""
    size = f"ABS({value})"
    return f"SIGN(SIGN({value})+0.5)*IF({size}>3.4E+38,{INFINITY},IF({size}*1E+38<1.2,{ZERO},{size}))"


def _results(value: str, inputs: int, curve: SurvivalCurve | None) -> dict[str, str]:
    given, score = f"A{ROW}:{get_column_letter(inputs + 1)}{ROW}", f"{get_column_letter(inputs + 2)}{ROW}"
    lacking = f"{inputs}-COUNT({given})+COUNT(A{ROW})"
    results = {
        "score": f'IF({lacking}>{MOST_MISSING * inputs},"",IFERROR({value},""))',
        "risk": f'IF(ISNUMBER({score}),IF({score}>=threshold,"high","low"),"undefined")',
    }
    for number in range(1, len(HORIZONS) + 1) if curve else ():
        scaled = f"(MIN(MAX({score},score_low),score_high)-score_centre)/score_spread"
        survival = f"EXP(-hazard_{number}*EXP(cox_slope*{scaled}))"
        results[f'="survival_"&years_{number}'] = f'IF(ISNUMBER({score}),{survival},"")'
    results["missing"] = lacking
    return {heading: f'IF(COUNTA({given})=0,"",{formula})' for heading, formula in results.items()}


def _write_model(sheet: Worksheet, recipe: Recipe, threshold: float, curve: SurvivalCurve | None) -> None:
    """Side by side: the means, the named constants and the curve."""
    sheet.append(["input", "mean", None, "constant", "value", *([None, "time", "hazard"] if curve else [])])
    for row, (name, mean) in enumerate(recipe.means.items(), start=2):
        _write_text(sheet, row, 1, name)
        sheet.cell(row, 2, mean)
    constants: dict[str, float | str] = {"threshold": threshold}
    if curve:
        for row, step in enumerate(zip((0, *curve.times), (0, *curve.hazards), strict=True), start=2):
            sheet[f"G{row}"], sheet[f"H{row}"] = step
        constants |= {f"score_{name}": value for name, value in asdict(curve.scale).items()}
        constants["cox_slope"] = curve.slope
        for number, years in enumerate(HORIZONS, start=1):
            constants[f"years_{number}"] = years
            constants[f"hazard_{number}"] = f"=VLOOKUP(years_{number},G2:H{row},2,TRUE)"
    for row, (name, value) in enumerate(constants.items(), start=2):
        sheet[f"D{row}"], sheet[f"E{row}"] = name, value
        sheet.parent.defined_names[name] = DefinedName(name, attr_text=f"model!$E${row}")
        if name.startswith("years"):
            sheet[f"E{row}"].fill = TO_FILL
    for letter in "AD":
        sheet.column_dimensions[letter].width = 18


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
