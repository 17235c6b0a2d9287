"""Late entry: patients who had to survive until some time to be in the cohort at all."""

import re
from collections.abc import Mapping

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical import times
from genewinnow.data.clinical.column_names import says, stated_units, words
from genewinnow.data.clinical.events import about
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed

ENTRY = r"entry\w*|enter(ed)?|truncat\w*|enroll?(ment|ed)|recruit\w*|inclusion|sequenc(ing|ed)|cpt (seq|rep)"
INTERVAL_START = re.compile(
    r"(t|time)? ?start ?(time|years?|months?|days?)?"
)  # as in Surv(start, stop, event)
NO_TIME = r"age|id|no|number|order|depth|batch|run|lane|centre|center|site|score|stage|grade|(at|since) entry"


def entry_years(column: pd.Series, given: Mapping[str, pd.Series], cohort: Source) -> pd.Series:
    """`given` are the columns by role. Who was observed before time began is at risk from its start."""
    if "start" in given and times.holds_dates(column):
        ends = [given[role] for role in ("time", "follow_up") if role in given]
        entry = times.since(given["start"], [column, *ends], cohort)[0]  # all dates share one order
    else:
        unit = next(iter(stated_units(str(column.name))), cohort.time_unit)
        entry = times.duration(column, cohort.model_copy(update={"time_unit": unit}), Remarks())
    return entry.clip(lower=0).round(10)


def never_at_risk(column: pd.Series, entry: pd.Series, time: pd.Series) -> dict[str, str]:
    """Why, by id. Too many of them show a wrong column or unit."""
    reasons = dict.fromkeys(time.index[entry.isna() & time.notna()], "entry unknown")
    reasons |= dict.fromkeys(time.index[entry >= time], "no follow-up after entry")
    if len(reasons) > max(1, times.FEW * time.count()):
        raise GenewinnowError(
            f"{about(column)}: {len(reasons)} of {time.count()} patients have no entry before their time, "
            f"such as {listed(list(reasons), 3)}. cohort.columns.entry must have the origin and unit of "
            "cohort.columns.time, and be 0 for those observed from the start."
        )
    return reasons


def entry_column(
    columns: Mapping[str, pd.Series], given: Mapping[str, pd.Series], time: pd.Series, cohort: Source
) -> str | None:
    """An unused one that is named as an entry, and nearly always lies between 0 and the patient's time."""
    used = {column.name for column in given.values()}
    for name, column in columns.items():
        if name in used or not _is_named_entry(name):
            continue
        try:
            entry = entry_years(column, given, cohort)
        except GenewinnowError:
            continue
        late = (entry > 0) & time.notna()
        if entry[late].nunique() > 2 and late.mean() > 0.05 and (entry <= time)[late].mean() >= 0.9:
            return name
    return None


def _is_named_entry(name: str) -> bool:
    return bool(INTERVAL_START.fullmatch(" ".join(words(name)))) or (
        says(name, ENTRY) and not says(name, NO_TIME)
    )
