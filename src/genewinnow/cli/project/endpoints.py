"""Finds a clinical table's survival endpoints: for each, the columns of its event and its time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical import events as outcomes
from genewinnow.data.clinical.column_names import says, stated_coding, stated_meanings, stated_units, words
from genewinnow.data.clinical.times import FEW, holds_dates
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.quantities import is_quantity, to_quantities

OVERALL, SPECIFIC = "overall survival", "disease-specific survival"
ENDING = "(time|status|event|ind|cens\\w*|months?|days?|years?)?"
KINDS = {  # the first that fits a name is taken
    SPECIFIC: rf"(dss|css|bcss){ENDING}|specific",
    "metastasis-free survival": rf"(dmfs|mfs|drfs|tdm){ENDING}|metasta\w*|distant",
    "progression-free survival": rf"(pfs|pfi|ttp){ENDING}|progress\w*",
    "disease-free survival": rf"(dfs|dfi){ENDING}|disease free",
    "relapse-free survival": rf"(rfs|rfi|bcr){ENDING}|relaps\w*|recur\w*|new tumou?r",
    "event-free survival": rf"efs{ENDING}|event free",
    OVERALL: rf"os{ENDING}|overall|death|dead|died|deceased|vital|alive|dod",
}
EVENT_NAMES = {
    SPECIFIC: "death from the disease",
    "metastasis-free survival": "metastasis",
    "progression-free survival": "progression",
    "disease-free survival": "recurrence",
    "relapse-free survival": "relapse",
    OVERALL: "death",
}
OTHER_CAUSE = r"others?|unrelated|competing|non ?(cancer|disease|relapse)|intercurrent|doc"
FOLLOW_UP = r"follow\w*|fup?|futime|last|contact|seen|censor\w*"
TIME = rf"\w*time|surv\w*|duration|{FOLLOW_UP}"
EVENT = r"\w*event|\w*cens(or\w*)?|cnsr"
STATUS = r"(fu|surv\w*)?stat(us)?|surv\w*|outcome"
PLAIN = (
    rf"{TIME}|{EVENT}|{STATUS}|patient|up|at|to|of|in|or|code|flag|indicator|[ymd]|days?|weeks?|mo\w*|y\w*s?"
)
START = r"diagnos\w*|dx|surgery|operation|op|resection|randomi\w*|enrol\w*|entry|start|baseline|inclusion"


@dataclass(frozen=True)
class Endpoint:
    kind: str | None  # None if the names do not tell
    columns: dict[str, str]  # time, event, and perhaps follow_up and start
    is_plain: bool  # whether the names leave no doubt that these columns go together


class Merits(NamedTuple):
    """Of a time and an event as a pair, the weightiest first."""

    covers_most: bool
    is_named: bool
    is_overall: bool
    may_be_overall: bool
    of_one_kind: bool
    is_understood: bool
    is_to_the_event: bool
    both_are_general: bool
    in_one_column: bool
    is_no_censoring_flag: bool
    shared_words: int
    patients: int


def find_endpoints(columns: Mapping[str, pd.Series]) -> list[Endpoint]:
    """The best of each kind, overall survival first. Missing cells are NaN."""
    dates = {
        name: column
        for name, column in columns.items()
        if (_kind(name) or says(name, f"{FOLLOW_UP}|{START}|end")) and holds_dates(column)
    }
    start = next((name for name in dates if says(name, START) and not _kind(name)), None)
    times = {name: column for name, column in dates.items() if start and not says(name, START)}
    times |= {
        name: own for name in columns if name not in dates and (own := _times(columns[name])) is not None
    }
    events = {name: own for name, column in columns.items() if (own := _events(column)) is not None}
    pairs = []
    for event_name, event in events.items():
        for time_name in (name for name in times if name != event_name):
            alike = {name: times[name] for name in times if (name in dates) == (time_name in dates)}
            begins = {"start": str(start)} if time_name in dates else {}
            if pair := _pair(columns[event_name], event, time_name, alike, begins):
                pairs.append(pair)
    best: dict[str | None, Endpoint] = {}
    for merits, endpoint in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if not best or (merits.covers_most and (merits.of_one_kind or merits.is_overall)):
            best.setdefault(endpoint.kind, endpoint)
    return list(best.values())


def _pair(
    given: pd.Series, event: pd.Series, name: str, times: Mapping[str, pd.Series], start: dict[str, str]
) -> tuple[Merits, Endpoint] | None:
    """`given` is the event's own text, and `name` the time's column."""
    own, theirs = _event_kind(given), _kind(name)
    if has_causes := bool(causes(given)):  # deaths of either cause have the time of overall survival
        own, theirs = own if own not in (None, OVERALL) else SPECIFIC, None if theirs == OVERALL else theirs
    if own and theirs and not _alike(own, theirs):
        return None
    roles, time = {"time": name, "event": str(given.name)} | start, times[name]
    if follow_up := _follow_up(name, event, times):
        roles["follow_up"], time = follow_up, time.fillna(times[follow_up])
    is_last_contact = not theirs and says(name, "last|contact|seen")
    merits = Merits(
        covers_most=time[event.notna()].notna().mean() > 0.5,
        is_named=bool(own) or theirs == OVERALL
        if theirs or (has_causes and _kind(name))
        else _is_plain(name) or says(name, FOLLOW_UP),
        is_overall=own == OVERALL and (theirs == OVERALL or says(name, rf"{FOLLOW_UP}|surv\w*")),
        may_be_overall=(own or theirs) in (None, OVERALL),
        of_one_kind=bool(own and theirs),
        is_understood=event.min() == 0,
        is_to_the_event=bool(theirs) or not says(name, FOLLOW_UP),
        both_are_general=own == theirs,
        in_one_column=not follow_up,
        is_no_censoring_flag=not outcomes.may_be_reversed(given),
        shared_words=len(set(words(name)) & set(words(str(given.name)))),
        patients=(time.notna() & event.notna()).sum(),
    )
    is_plain = bool(theirs) or (merits.is_named and (merits.may_be_overall or not is_last_contact))
    return merits, Endpoint(theirs or own, roles, is_plain)


def numbers(column: pd.Series) -> pd.Series | None:
    """Despite a few bad cells, which reading the cohort will name."""
    cells = column.dropna().unique()
    odd = [cell for cell in cells if not is_quantity(cell)]
    try:
        values = to_quantities(
            column.mask(column.isin(odd)) if 0 < 5 * len(odd) <= len(cells) else column
        ).values
    except GenewinnowError:
        return None
    return values if values.notna().any() else None


def needs_event_value(column: pd.Series) -> bool:
    """As R's coding does, with 1 for censored and 2 for dead."""
    values = numbers(column)
    return values is not None and set(values.dropna()) == {1, 2} and not stated_coding(str(column.name))


def causes(column: pd.Series) -> dict[str, list[str]]:
    """event_value and competing_value, for a status of three kinds: none, another cause, and one more."""
    name, cells = str(column.name), sorted(column.dropna().unique()[:9])
    if not 3 <= len(cells) <= 8 or not (_kind(name) or says(name, f"{EVENT}|{STATUS}|cause")):
        return {}
    meanings = {cell: stated_meanings(name).get(cell, cell) for cell in cells}
    others = [cell for cell in cells if says(meanings[cell], OTHER_CAUSE)]
    own = [cell for cell in cells if cell not in others and not outcomes.is_plainly_none(meanings[cell])]
    is_plain = others and len({cell.casefold() for cell in own}) == 1 and len(others + own) < len(cells)
    return {"event_value": own[:1], "competing_value": others} if is_plain else {}


def _kind(name: str) -> str | None:
    """What stands in brackets counts only if the rest tells nothing."""
    parts = (name.partition("(")[0], name)
    return next((kind for part in parts for kind, pattern in KINDS.items() if says(part, pattern)), None)


def _alike(kind: str, other: str) -> bool:
    return kind == other or {kind, other} == {"disease-free survival", "relapse-free survival"}


def _event_kind(column: pd.Series) -> str | None:
    return _kind(str(column.name)) or _kind(" ".join(column.dropna().unique()))


def _is_plain(name: str) -> bool:
    return all(re.fullmatch(PLAIN, word) for word in words(name.partition("(")[0]))


def _times(column: pd.Series) -> pd.Series | None:
    name = str(column.name)
    if says(name, "age|birth") or not (_kind(name) or says(name, TIME) or stated_units(name)):
        return None
    if (values := numbers(column)) is None:
        return None
    is_calendar_year = values.min() > 1900 and values.max() < 2100 and says(name, "year")
    is_varied = values.nunique() > 1 and not set(values.dropna()) <= {0, 1, 2}
    return (
        values
        if is_varied and (values < 0).sum() <= max(1, FEW * values.count()) and not is_calendar_year
        else None
    )


def _events(column: pd.Series) -> pd.Series | None:
    """`ER status` is no event, whatever its codes."""
    name = str(column.name)
    if not 2 <= column.nunique() <= 8:
        return None
    if values := causes(column):
        return outcomes.is_one_of(column, values["event_value"], "").astype(float).where(column.notna())
    if not (
        _kind(name) or says(name, EVENT) or (says(name, STATUS) and (_is_plain(name) or _event_kind(column)))
    ):
        return None
    try:
        event = outcomes.statuses(
            column, Source(event_value=[2] if needs_event_value(column) else None), Remarks()
        )
    except GenewinnowError:  # still proposed, so that the user is told which code is not clear
        is_named = says(name, f"{EVENT}|{STATUS}") or len(words(name)) == 1
        codes = column.map({cell: code for code, cell in enumerate(column.dropna().unique(), 1)})
        return (
            codes
            if is_named and (_kind(name) or _is_plain(name)) and column.nunique() < column.count()
            else None
        )
    return event if event.nunique() == 2 else None


def _follow_up(name: str, event: pd.Series, times: Mapping[str, pd.Series]) -> str | None:
    """The last contact, for a time that most patients of one outcome lack."""
    lacking = times[name].isna() & event.notna()
    if lacking.groupby(event).mean().max() <= 0.5:
        return None
    filled = {
        other: times[other][lacking].count()
        for other in times
        if other != name and says(other, FOLLOW_UP) and _kind(other) in (None, OVERALL, _kind(name))
    }
    usable = [other for other, count in filled.items() if count > lacking.sum() / 2]
    return max(usable, key=lambda other: (_kind(other) != OVERALL, filled[other]), default=None)
