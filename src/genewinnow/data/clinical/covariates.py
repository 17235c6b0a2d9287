"""A clinical table's further columns: tidied once, then read as numbers or categories when named."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import pandas as pd

from genewinnow.data.clinical.column_names import says, stated_units
from genewinnow.data.clinical.leakage import giveaway, is_named_as_outcome
from genewinnow.data.clinical.units import OLDEST, age_years
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.numbers import without_thousands_marks
from genewinnow.formats.tables.quantities import is_quantity, to_quantities
from genewinnow.formats.tables.reader import find_column, listed, to_numbers

ROLES = ("sample", "time", "event", "competing", "entry", "label", "age", "fold")  # clinical.tsv's own names
PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
FEW_LEVELS, MAX_LEVELS = 5, 100


def tidy_columns(
    columns: Mapping[str, pd.Series], remarks: Remarks
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """Plain numbers and one spelling for each category; and the error for each column with a bad number."""
    tidied, faults, numbers, categories = {}, {}, [], []
    for name, column in columns.items():
        tidied[name], cells = column, column.dropna().unique()
        has_thousands = without_thousands_marks(own := list(cells)) != own
        if all(map(PLAIN_NUMBER.fullmatch, cells)) and not has_thousands and not says(name, "age"):
            continue  # a table that is also the matrix has thousands of such columns
        # Among a few values, <=2 cm and >2 cm are groups.
        are_groups = len(cells) <= FEW_LEVELS and any(re.match(r"[<>≤≥]|.*\+", cell) for cell in cells)
        has_digits = any(re.match(r"\W*\d", cell) for cell in cells)
        try:
            quantities = None if are_groups or not has_digits else to_quantities(column)
        except GenewinnowError as error:
            quantities = None
            if len(cells) > FEW_LEVELS and sum(map(is_quantity, cells)) >= 0.8 * len(cells):
                faults[name] = str(error)
        if quantities is None:
            tidied[name] = _one_spelling(column) if len(cells) <= MAX_LEVELS else column
            categories += [name] * (tidied[name].nunique() < len(cells))
            continue
        values, unit, rewritten = quantities
        is_marked = any(not cell.isascii() or re.search(r"[, ']|^[-.]+$", cell) for cell in cells)
        if says(name, "age") and not stated_units(name) and values.median() > OLDEST * 12:
            values, is_marked = age_years(column, remarks), True
        if (
            rewritten or is_marked or has_thousands
        ) and values.notna().any():  # all else, 007 included, stays as it is
            tidied[name] = values.map("{:.15g}".format, na_action="ignore")
        if rewritten:
            numbers.append(f"'{name}' (such as '{rewritten[0]}'{f', in {unit}' if unit else ''})")
    if numbers:
        remarks.notes.append(f"Cells with a unit or a bound were read as numbers in {', '.join(numbers)}.")
    if categories:
        remarks.notes.append(f"Spellings that differ in case or spacing were merged in {listed(categories)}.")
    return tidied, faults


def read_covariates(
    clinical: pd.DataFrame, roles: Mapping[str, str], names: Sequence[str], setting: str = "split.balance"
) -> pd.DataFrame:
    """Age and the named columns, by sample: floats for numbers, text for categories."""
    as_given = {name: name.removesuffix(" (as given)") for name in clinical} | {
        "age": roles.get("age", "age")
    }
    table = clinical.drop(columns=[role for role in ROLES if role in clinical and role != "age"])
    table = table.rename(columns=as_given)
    covariates = {"age": clinical["age"]} if "age" in clinical else {}
    if "age" in clinical:
        _require_baseline(as_given["age"], clinical["age"], clinical, roles, "cohort.columns.age")
    for name in names:
        column = find_column(table, name, setting)
        if fault := clinical.attrs.get("faults", {}).get(column):
            raise GenewinnowError(f"{fault} Or remove the column from {setting}.")
        if column != roles.get("age"):
            covariates[column] = _typed(table[column], setting)
            _require_baseline(column, covariates[column], clinical, roles, setting)
    return pd.DataFrame(covariates, clinical.index).set_axis(clinical["sample"])


def _require_baseline(
    name: str, values: pd.Series, clinical: pd.DataFrame, roles: Mapping[str, str], setting: str
) -> None:
    """With such a predictor, the clinical model is near perfect, and no signature can add to it."""
    source = clinical.attrs.get("source", "The clinical table")
    if name == roles.get("follow_up") or is_named_as_outcome(name):
        raise GenewinnowError(
            f"{source}: by its name, '{name}' is known only after follow-up, and gives the outcome away. "
            f"Remove it from {setting}, or rename it if it was known at the start."
        )
    if how := giveaway(values, clinical):
        raise GenewinnowError(f"{source}: '{name}' gives the outcome away: {how}. Remove it from {setting}.")


def _one_spelling(column: pd.Series) -> pd.Series:
    """The commonest."""
    spellings: dict[str, str] = {}
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return column.map({cell: spellings.setdefault(_folded(cell), cell) for cell in counts.index})


def _folded(cell: str) -> str:
    return re.sub(r"[\s_]|\.$", "", unicodedata.normalize("NFKC", cell).casefold())  # Ⅱ is II


def _typed(column: pd.Series, setting: str) -> pd.Series:
    """Numbers with few values, such as grades, are categories."""
    values = column.dropna().unique()
    if len(values) > FEW_LEVELS and pd.to_numeric(pd.Series(values), errors="coerce").notna().mean() >= 0.8:
        return to_numbers(column)
    if len(values) > MAX_LEVELS:
        raise GenewinnowError(
            f"{setting}: the column '{column.name}' has {len(values)} different words, too many for "
            "categories. Remove it from the list, or group its values."
        )
    return column.astype(object)
