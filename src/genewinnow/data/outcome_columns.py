"""Events and classes from a clinical table's text. What could be misread is refused, or doubted."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.column_names import means_no_event, stated_coding
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.numbers import MISSING_NUMBERS
from genewinnow.formats.tables import listed, place

EVENTS = frozenset(
    {"dead", "deceased", "died", "death", "event", "relapse", "relapsed", "recurrence", "recurred"}
    | {"progression", "progressed", "recurred/progressed", "metastasis"}
)
YES = EVENTS | {"1", "t", "y"}
NO = frozenset(
    {"0", "f", "n", "alive", "living", "censored", "diseasefree", "disease free"}
    | {f"{negation} {event}" for event in EVENTS for negation in ("no", "not", "non")}
)
CODED = re.compile(r"([01]) ?: ?(\D+)")  # cBioPortal's 1:DECEASED


def events(column: pd.Series, cohort: Source, remarks: Remarks) -> pd.Series:
    """1 for the event, 0 for none."""
    column = _without_placeholders(column)
    if cohort.event_value:
        event = _is_one_of(column, cohort.event_value, "cohort.event_value")
        if len(others := column[event == 0].groupby(column.map(_word, na_action="ignore")).first()) > 1:
            remarks.warnings.append(
                f"{about(column)}: {listed(others.tolist())} all count as no event, as cohort.event_value "
                "does not name them. Blank any that means unknown."
            )
        return event
    codes, coding = column.map(_word, na_action="ignore"), stated_coding(str(column.name))
    if coding and column.dropna().str.fullmatch(r"[\d.,]+").all() and codes.dropna().isin(list(coding)).all():
        if not coding.get("1") or "2" in coding:
            remarks.notes.append(f"{about(column)}: the event is coded as the column's name says.")
        return codes.map(coding).astype(float)
    remedy = "Set cohort.event_value to the value that means the event, or check cohort.columns.event."
    return _yes_or_no(column, YES, NO, remedy)


def may_be_reversed(column: pd.Series) -> bool:
    """Whether only its name tells what a column of 0 and 1 means, and speaks of no event."""
    is_bare = all(
        _word(cell) in ("0", "1", "t", "f", "y", "n") for cell in _without_placeholders(column).dropna()
    )
    return is_bare and means_no_event(str(column.name)) and not stated_coding(str(column.name))


def both_readings(column: pd.Series, time: pd.Series) -> str:
    """For a column of two codes. Events tend to come sooner than the end of follow-up."""
    column = _without_placeholders(column)
    return "; ".join(
        f"with `event_value: {column[own.index[0]]}`, {len(own)} of {column.count()} patients have the "
        f"event, at a median time of {own.median():.3g} years"
        for _, own in time.groupby(column.map(_word, na_action="ignore"))
    )


def classes(column: pd.Series, cohort: Source) -> pd.Series:
    """1 for poor, 0 for good."""
    column = _without_placeholders(column)
    if not cohort.poor_label:
        remedy = "Set cohort.poor_label to the value that means the poor class."
        return _yes_or_no(column, YES | {"poor"}, NO | {"good"}, remedy)
    poor = _is_one_of(column, cohort.poor_label, "cohort.poor_label")
    if not cohort.good_label:
        return poor
    good = _is_one_of(column, cohort.good_label, "cohort.good_label")
    if (poor + good == 2).any():
        raise GenewinnowError("cohort.poor_label and cohort.good_label share a value. Remove it from one.")
    return poor.where(poor + good == 1)


def class_names(column: pd.Series, label: pd.Series) -> dict[str, str]:
    """The user's own words for the classes. A bare code is put after its column's name."""
    names = {}
    for name, code in (("poor", 1), ("good", 0)):
        own = column[label == code]
        spellings = own.groupby(own.map(_word)).first()
        is_bare = all(len(word) == 1 for word in spellings.index)
        names[name] = f"{column.name} " * is_bare + " or ".join(spellings[:4]) if len(own) else name
    return names


def about(column: pd.Series) -> str:
    return f"{column.attrs.get('source', 'The table')}, column '{column.name}'"


def _without_placeholders(column: pd.Series) -> pd.Series:
    placeholders = MISSING_NUMBERS - {"none"} - ({"-"} if column.isin(["+"]).any() else set())
    return column.mask(column.map(str.lower, na_action="ignore").isin(placeholders))


def _word(value: object) -> str:
    """The same for 1, 1.0, True and yes, since YAML reads an unquoted yes as true."""
    word = re.sub(r"^(\d+)[.,]0*$", r"\1", str(value).strip().casefold())
    word = re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", word)
    return {"true": "1", "yes": "1", "false": "0", "no": "0"}.get(word, word)


def _is_one_of(column: pd.Series, wanted: Sequence[object], setting: str) -> pd.Series:
    def spellings(cell: str) -> set[str]:
        coded = CODED.fullmatch(cell)
        return set(map(_word, [cell, *(coded.groups() if coded else ())]))

    named = set(map(_word, wanted))
    found = column.isin([cell for cell in column.dropna().unique() if spellings(cell) & named])
    if not found.any():
        raise GenewinnowError(
            f"{about(column)}: no patient has the value {' or '.join(map(str, wanted))}. "
            f"Set {setting} to one of: {listed(column.dropna().unique())}."
        )
    return found.astype(float).where(column.notna())


def _yes_or_no(column: pd.Series, yes: frozenset[str], no: frozenset[str], remedy: str) -> pd.Series:
    codes = column.map(
        lambda cell: coded[1] if (coded := CODED.fullmatch(cell)) else _word(cell), na_action="ignore"
    )
    for position in np.flatnonzero(column.notna() & ~codes.isin(yes | no))[:1]:
        raise GenewinnowError(
            f"{place(column, position)}: the meaning of '{column.iloc[position]}' is not clear; the column "
            f"holds {listed(sorted(column.dropna().unique()))}. {remedy}"
        )
    return codes.isin(yes).astype(float).where(column.notna())
