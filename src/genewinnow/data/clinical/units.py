"""Units that a table does not state: of ages, and of times that are too long to be years."""

from collections.abc import Mapping

import pandas as pd

from genewinnow.data.clinical.column_names import stated_units
from genewinnow.data.clinical.events import about
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.quantities import PER_YEAR, to_quantities
from genewinnow.formats.tables.reader import listed

OLDEST = 130
LONG = 0.9  # the quantile that stands for a study's length: its longest time may be a stray
LONGEST_STUDY = 22  # years. METABRIC has 19.5, and a two-year study in months has 24
MUCH_LONGER = 6  # months make a study 12 times as long


def age_years(column: pd.Series, remarks: Remarks) -> pd.Series:
    """The GDC gives ages in days, and days_to_birth is negative."""
    values, unit, rewritten = to_quantities(column)
    if rewritten:
        remarks.notes.append(f"Ages such as {listed(rewritten[:2])} were read as numbers.")
    if values.isna().all():
        return values
    values = -values if values.max() <= 0 else values
    named = unit if unit in PER_YEAR else next(iter(stated_units(str(column.name))), None)
    if not named and values.median() > OLDEST and values.max() <= OLDEST * PER_YEAR["months"]:
        raise GenewinnowError(
            f"{about(column)}: the median age is {values.median():g}, which could be months or days. Put the "
            "unit in the column's name, or check cohort.columns.age."
        )
    if (unit := named or ("days" if values.median() > OLDEST else "years")) == "years":
        return values
    remarks.notes.append(f"{about(column)}: ages in {unit} were converted to years.")
    return (values / PER_YEAR[unit]).round(4)


def require_plausible_years(column: pd.Series, time: pd.Series, remarks: Remarks) -> None:
    """For times whose unit nothing states."""
    if (length := time.quantile(LONG)) > LONGEST_STUDY:
        remarks.errors.append(
            f"{about(column)}: nothing states its unit, and a tenth of the times exceed {length:.3g}, which "
            "suggests months. Set cohort.time_unit to months, or to years if they are."
        )


def require_like_units(tables: Mapping[str, pd.DataFrame]) -> None:
    """Standard tables, by what a message calls them. A short study in months shows only beside another."""
    lengths = {name: table["time"].quantile(LONG) for name, table in tables.items() if "time" in table}
    for name, length in lengths.items():
        shortest = min(lengths, key=lengths.__getitem__)
        if tables[name].attrs.get("unit_is_assumed") and length > MUCH_LONGER * lengths[shortest]:
            raise GenewinnowError(
                f"Nothing states the unit of the times of {name}. As years, a tenth of them exceed "
                f"{length:.3g}, against {lengths[shortest]:.3g} in {shortest}. Set its time_unit to months, "
                "or to years if they are."
            )
