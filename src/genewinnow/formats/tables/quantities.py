"""Clinical numbers that carry a unit, as in 12 mm, or a bound, as in >89."""

import re
from typing import NamedTuple

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import place, to_numbers

PER_YEAR = {"years": 1.0, "months": 12.0, "weeks": 365.25 / 7, "days": 365.25}
TIME_UNITS = {
    "years": "years?|yrs?",
    "months": "months?|mn?ths?|mos?",
    "weeks": "weeks?|wks?",
    "days": "days?",
}
SCALES = (PER_YEAR, {"cm": 1.0, "mm": 10.0}, {"kg": 1.0, "g": 1000.0})  # how many make the largest
SPELLINGS = TIME_UNITS | {"years": TIME_UNITS["years"] + "|y|yo|years old", "days": "days?|d"}
# A letter alone is no unit: 1c is a stage.
UNIT = "|".join([*SPELLINGS.values(), r"[cm]m[23²³]?|[kmµ]?g|ml|gy|%|[a-zµμ]+/[a-zµμ]+\d?"])
QUANTITY = re.compile(rf"([<>]=?|[≤≥~])?\s*(-?[\d.,]*\d)(\+)?\s*({UNIT})?\.?", re.IGNORECASE)


class Quantities(NamedTuple):
    values: pd.Series
    unit: str | None
    rewritten: list[str]  # the cells that had a unit or a bound


def is_quantity(cell: str) -> bool:
    return QUANTITY.fullmatch(cell) is not None


def to_quantities(column: pd.Series, unit: str | None = None) -> Quantities:
    """Numbers in `unit`, by default the commonest. A bounded number counts as its bound."""
    parts = {cell: QUANTITY.fullmatch(cell) for cell in column.dropna().unique()}
    marked = {cell: found for cell, found in parts.items() if found and found[2] != cell}
    values = to_numbers(column.map(lambda cell: marked[cell][2] if cell in marked else cell), unit == "days")
    units = column.map({cell: _unit(found[4]) for cell, found in marked.items() if found[4]})
    if units.isna().all():
        return Quantities(values, unit, list(marked))
    unit = unit or str(units.mode()[0])
    scale = next((scale for scale in SCALES if unit in scale), {unit: 1.0})
    unclear = (units.notna() & ~units.isin(list(scale))) | (
        units.isna() & values.notna() & (values != 0) & (unit not in set(units) or units.nunique() > 1)
    )
    if unclear.any():
        raise GenewinnowError(
            f"{place(column, unclear.argmax())}: '{column[unclear].iloc[0]}' is not clearly in {unit}, as "
            f"the column has cells in {' and '.join(units.dropna().unique())}. Use one unit throughout."
        )
    return Quantities(values * (scale[unit] / units.fillna(unit).map(scale)), unit, list(marked))


def _unit(spelling: str) -> str:
    spelling = spelling.lower()
    return next((unit for unit, forms in SPELLINGS.items() if re.fullmatch(forms, spelling)), spelling)
