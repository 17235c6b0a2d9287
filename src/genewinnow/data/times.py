"""Each patient's time in years, from one or two columns of durations or of dates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.column_names import stated_units
from genewinnow.data.outcome_columns import about
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.dates import evident_order, is_date, to_dates
from genewinnow.formats.numbers import MISSING_NUMBERS
from genewinnow.formats.quantities import PER_YEAR, to_quantities
from genewinnow.formats.tables import listed, place
from genewinnow.wording import counted

FEW = 0.25  # with a larger share of negative times, the column is the wrong one


def years(columns: Mapping[str, pd.Series], cohort: Source, remarks: Remarks) -> pd.Series:
    """`columns` are by role. Times are negative only with `negative_times: exclude`."""
    ends = [columns[role] for role in ("time", "follow_up") if role in columns]
    if "start" in columns:
        spans = _since(columns["start"], ends, cohort)
    else:
        spans = [_duration(column, cohort, remarks) for column in ends]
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


def is_one_sided(time: pd.Series, event: pd.Series) -> bool:
    """Whether nearly all with the event have a time and most others lack one, or the reverse."""
    lacking = time.isna().groupby(event).mean()
    return len(lacking) == 2 and lacking.max() > 0.5 and lacking.min() < 0.1


def remark_on_gaps(
    column: pd.Series, time: pd.Series, event: pd.Series, cohort: Source, remarks: Remarks
) -> None:
    """Times that are missing according to the outcome bias every estimate."""
    lacking = time.isna().groupby(event).agg(["sum", "size", "mean"])
    if len(lacking) < 2:
        return
    is_uneven = lacking["mean"].max() > 0.1 + 2 * lacking["mean"].min() and lacking["sum"].max() >= 5
    if (one_sided := is_one_sided(time, event)) or is_uneven:
        (remarks.doubts if one_sided and not cohort.columns.follow_up else remarks.warnings).append(
            f"{about(column)}: {lacking.at[1, 'sum']} of {lacking.at[1, 'size']} patients with the event "
            f"have no time, and {lacking.at[0, 'sum']} of {lacking.at[0, 'size']} without it. Leaving them "
            "out biases the result. Set cohort.columns.time to the time of the event, and "
            "cohort.columns.follow_up to that of the last contact."
        )


def holds_dates(column: pd.Series) -> bool:
    cells = _filled(column)[:20]
    return 2 * sum(map(is_date, cells)) > len(cells)


def _filled(column: pd.Series) -> pd.Series:
    return column[column.notna() & ~column.map(str.lower, na_action="ignore").isin(MISSING_NUMBERS)]


def _since(start: pd.Series, ends: list[pd.Series], cohort: Source) -> list[pd.Series]:
    filled = [_filled(column) for column in (start, *ends)]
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


def _duration(column: pd.Series, cohort: Source, remarks: Remarks) -> pd.Series:
    if holds_dates(column):
        raise GenewinnowError(
            f"{about(column)} holds dates. Set cohort.columns.start to the date that time is counted from, "
            "such as that of diagnosis."
        )
    times, _, rewritten = to_quantities(column, cohort.time_unit)
    if rewritten:
        remarks.notes.append(f"{about(column)}: cells such as {listed(rewritten[:2])} were read as numbers.")
    if times.notna().any():
        _require_fitting_unit(column, times, cohort.time_unit, cohort.longest_time)
    return times / PER_YEAR[cohort.time_unit]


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
