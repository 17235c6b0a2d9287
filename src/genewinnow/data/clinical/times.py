"""Each patient's time in years, from one or two columns of durations or of dates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.column_names import says, stated_units
from genewinnow.data.clinical.events import about
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.dates import evident_order, from_serials, is_date, to_dates
from genewinnow.formats.tables.numbers import MISSING_NUMBERS
from genewinnow.formats.tables.quantities import PER_YEAR, to_quantities
from genewinnow.formats.tables.reader import listed, place
from genewinnow.wording import counted

FEW = 0.25  # with a larger share of negative times, the column is the wrong one


def years(columns: Mapping[str, pd.Series], cohort: Source, remarks: Remarks) -> pd.Series:
    """`columns` are by role. Times are negative only with `negative_times: exclude`."""
    ends = [columns[role] for role in ("time", "follow_up") if role in columns]
    if "start" in columns:
        spans = since(columns["start"], ends, cohort)
    else:
        spans = [duration(column, cohort, remarks) for column in ends]
    time = spans[0].fillna(spans[-1])
    if taken := time.count() - spans[0].count():
        remarks.notes.append(f"{about(ends[-1])} gives the time of {counted(taken, 'patient')}.")
    negative = time < 0
    if negative.any() and (cohort.negative_times == "stop" or negative.sum() > max(1, FEW * time.count())):
        position = negative.argmax()
        column = ends[0 if spans[0].iloc[position] < 0 else -1]
        raise GenewinnowError(
            f"{place(column, position)}: '{column.iloc[position]}' gives a negative time, as "
            f"{negative.sum()} of {time.count()} rows do. Correct it, or check cohort.columns.time. If they "
            "are few, set cohort.negative_times to exclude, which leaves those patients out."
        )
    return time.round(10)  # so that 117.6 months are 9.8 years


def is_unit_assumed(columns: Mapping[str, pd.Series], cohort: Source) -> bool:
    """Whether the times count as years though no setting, name or cell says so."""
    if "time" not in columns or "start" in columns or cohort.time_unit != "auto":
        return False
    return not stated_units(str(columns["time"].name)) and not to_quantities(columns["time"]).unit


def remark_on_gaps(
    column: pd.Series, time: pd.Series, event: pd.Series, cohort: Source, remarks: Remarks
) -> None:
    """Times that are missing according to the outcome bias every estimate."""
    lacking = time.isna().groupby(event).agg(["sum", "size", "mean"])
    if len(lacking) < 2:
        return
    least, most = sorted(lacking["mean"])
    pooled = lacking["sum"].sum() / lacking["size"].sum()
    noise = np.sqrt(pooled * (1 - pooled) * (1 / lacking["size"]).sum())
    is_uneven = most > 0.1 + 2 * least and most - least > 2.5 * noise and lacking["sum"].max() >= 5
    if not is_uneven and not (most > 0.5 and least < 0.1):
        return
    bias = (
        f"{about(column)}: {lacking.at[1, 'sum']} of {lacking.at[1, 'size']} patients with the event have no "
        f"time, and {lacking.at[0, 'sum']} of {lacking.at[0, 'size']} without it. Leaving them out biases "
        "the result."
    )
    if cohort.missing_times == "exclude":
        remarks.warnings.append(bias)
    else:
        remarks.errors.append(
            f"{bias} Set cohort.columns.time to the time of the event, and cohort.columns.follow_up to that "
            "of the last contact. If the times are lost, set cohort.missing_times to exclude."
        )


def holds_dates(column: pd.Series) -> bool:
    """Five-digit numbers are Excel's dates, unless the name speaks of an age or a unit."""
    cells, name = _filled(column)[:20], str(column.name)
    if not says(name, "age|birth") and not stated_units(name):
        cells = from_serials(cells)
    return 2 * sum(map(is_date, cells)) > len(cells)


def _filled(column: pd.Series) -> pd.Series:
    return column[column.notna() & ~column.map(str.lower, na_action="ignore").isin(MISSING_NUMBERS)]


def since(start: pd.Series, ends: list[pd.Series], cohort: Source) -> list[pd.Series]:
    filled = [from_serials(_filled(column)) for column in (start, *ends)]
    order = evident_order({cell for column in filled for cell in column}) or cohort.date_order
    first, *last = (
        pd.Series(to_dates(column, order, "cohort.date_order", in_sequence=False), column.index)
        for column in filled
    )
    spans = [(dates - first).dt.days.reindex(start.index) / PER_YEAR["days"] for dates in last]
    for column, span in zip(ends, spans, strict=True):
        for position in np.flatnonzero(span > cohort.longest_time)[:1]:
            raise GenewinnowError(
                f"{place(column, position)}: '{column.iloc[position]}' is {span.iloc[position]:.0f} years "
                f"after '{start.iloc[position]}'. Check it and cohort.columns.start, or raise "
                "cohort.longest_time."
            )
    return spans


def duration(column: pd.Series, cohort: Source, remarks: Remarks) -> pd.Series:
    if holds_dates(column):
        raise GenewinnowError(
            f"{about(column)} holds dates. Set cohort.columns.start to the date that time is counted from, "
            "such as that of diagnosis."
        )
    unit = "years" if cohort.time_unit == "auto" else cohort.time_unit
    times, _, rewritten = to_quantities(column, unit)
    if rewritten:
        remarks.notes.append(f"{about(column)}: cells such as {listed(rewritten[:2])} were read as numbers.")
    if times.notna().any():
        _require_fitting_unit(column, times, unit, cohort.longest_time)
    return times / PER_YEAR[unit]


def _require_fitting_unit(column: pd.Series, times: pd.Series, unit: str, longest: float) -> None:
    named = stated_units(str(column.name))
    most, where = times.max(), place(column, times.argmax())
    if named and unit not in named:
        raise GenewinnowError(
            f"{where}: the column's name says {named[0]}, but cohort.time_unit is {unit}. "
            f"Set `time_unit: {named[0]}`, or rename the column."
        )
    if most / PER_YEAR[unit] > longest:
        raise GenewinnowError(
            f"{where}: {most:g} {unit} is too long a follow-up. Set cohort.time_unit to the column's unit "
            f"(years, months, weeks or days), or raise cohort.longest_time from {longest:g} years if it is "
            "right."
        )
    if unit == "days" and most < 50 and (times % 1 > 0).mean() > 0.5:
        raise GenewinnowError(
            f"{where}: the longest time is {most:g} and most have fractions, so they are hardly days. "
            "Set cohort.time_unit to years or months."
        )
