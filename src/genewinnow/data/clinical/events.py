"""Events and classes from a clinical table's text. What could be misread is refused."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.column_names import means_no_event, says, stated_coding
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.numbers import MISSING_NUMBERS
from genewinnow.formats.tables.reader import listed, mask_missing, place
from genewinnow.wording import counted

EVENTS = frozenset(
    {"dead", "deceased", "died", "death", "event", "relapse", "relapsed", "recurrence", "recurred"}
    | {"progression", "progressed", "recurred/progressed", "metastasis"}
)
YES = EVENTS | {"1", "t", "y"}
NO = frozenset(
    {
        "0",
        "f",
        "n",
        "alive",
        "living",
        "censored",
        "diseasefree",
        "disease free",
        "none",
        "no evidence of disease",
    }
    | {"ned", "censor", "lost", "lost to follow up", "lost to followup", "ltfu", "event free", "relapse free"}
    | {f"{negation} {event}" for event in EVENTS for negation in ("no", "not", "non")}
)
CODED = re.compile(r"([01]) ?: ?(\D+)")  # cBioPortal's 1:DECEASED
OTHER_EVENT = r"(?<!no )(?<!not )(dead|death|died|deceased)|others?|unrelated|competing|transplant\w*|doc"

CENSORED, EVENT, COMPETING = 0.0, 1.0, 2.0
STATUS_KEYS = {
    "event_value": EVENT,
    "competing_value": COMPETING,
    "censored_value": CENSORED,
    "unknown_value": np.nan,
}


def statuses(cells: pd.Series, cohort: Source, remarks: Remarks) -> pd.Series:
    """CENSORED, EVENT or COMPETING. A placeholder is missing unless a setting names it."""
    status, named = pd.Series(np.nan, cells.index), pd.Series(False, cells.index)
    for key, code in STATUS_KEYS.items():
        if wanted := getattr(cohort, key):
            found = is_one_of(cells, wanted, f"cohort.{key}")
            for cell in cells[found & named].fillna("")[:1]:
                raise GenewinnowError(
                    f"cohort.{key} and another setting both name the status '{cell}'. Remove it from one."
                )
            status[found], named = code, named | found
    rest = _without_placeholders(cells).mask(named)
    return status.fillna(_censored(rest, cohort) if cohort.event_value else _plain_events(rest, remarks))


def remark_on_blanks(cells: pd.Series, status: pd.Series, cohort: Source, remarks: Remarks) -> None:
    """For patients with a time. A cause of death is often blank for the living, who would be left out."""
    blank = status.isna()
    if (
        blank.sum() >= max(5, 0.1 * len(status))
        and not (status == CENSORED).any()
        and not cohort.unknown_value
    ):
        usual = cells[blank.index[blank]].fillna("").mode()[0]
        remarks.errors.append(
            f"{about(cells)}: nobody is censored, and {blank.sum()} patients with a time have no status. If "
            f'they had no event, set `censored_value: "{usual}"`; else `unknown_value: "{usual}"`.'
        )
    elif blank.any() and cohort.competing_value:
        remarks.warnings.append(
            f"{about(cells)}: {counted(blank.sum(), 'patient')} of unknown status are left out. If they "
            "died of an unknown cause, absolute risks are too low; add their value to "
            "cohort.competing_value or cohort.event_value."
        )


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
    poor = is_one_of(column, cohort.poor_label, "cohort.poor_label").astype(float).where(column.notna())
    if not cohort.good_label:
        return poor
    good = is_one_of(column, cohort.good_label, "cohort.good_label")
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


def is_one_of(column: pd.Series, wanted: Sequence[object], setting: str) -> pd.Series:
    """Whatever the letter case or spacing. The empty text stands for a blank cell."""
    cells, named = column.fillna(""), set(map(_word, wanted))
    found = cells.isin([cell for cell in cells.unique() if _spellings(cell) & named])
    if not found.any():
        raise GenewinnowError(
            f"{about(column)}: no patient has the value {' or '.join(map(str, wanted))}. "
            f"Set {setting} to one of: {listed(column.dropna().unique())}."
        )
    return found


def is_plainly_none(cell: str) -> bool:
    return bool(_spellings(cell) & NO)


def about(column: pd.Series) -> str:
    return f"{column.attrs.get('source', 'The table')}, column '{column.name}'"


def _without_placeholders(column: pd.Series) -> pd.Series:
    column = mask_missing(column)
    placeholders = MISSING_NUMBERS - {"none"} - ({"-"} if column.isin(["+"]).any() else set())
    return column.mask(column.map(str.lower, na_action="ignore").isin(placeholders))


def _word(value: object) -> str:
    """The same for 1, 1.0, True and yes, since YAML reads an unquoted yes as true."""
    word = re.sub(r"^(\d+)[.,]0*$", r"\1", unicodedata.normalize("NFKC", str(value)).strip().casefold())
    word = re.sub(r"(?<=[a-z]{2})\.$", "", word)
    word = re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", word)
    return {"true": "1", "yes": "1", "false": "0", "no": "0"}.get(word, word)


def _spellings(cell: str) -> set[str]:
    coded = CODED.fullmatch(cell)
    return set(map(_word, [cell, *(coded.groups() if coded else ())]))


def _plain_events(column: pd.Series, remarks: Remarks) -> pd.Series:
    codes, coding = column.map(_word, na_action="ignore"), stated_coding(str(column.name))
    if coding and all(cell in coding for cell in codes.dropna()) and not _has_words(column):
        if not coding.get("1") or "2" in coding:
            remarks.notes.append(f"{about(column)}: the event is coded as the column's name says.")
        return codes.map(coding).astype(float)
    remedy = (
        "Set cohort.event_value to the value that means the event, and cohort.competing_value to any that "
        "rules it out; or check cohort.columns.event."
    )
    return _yes_or_no(column, YES, NO, remedy)


def _has_words(column: pd.Series) -> bool:
    return not all(re.fullmatch(r"[\d.,]+", cell) for cell in column.dropna())


def _censored(rest: pd.Series, cohort: Source) -> pd.Series:
    """The statuses that no setting names. A lone one, as 1 is beside 2, can only be the censoring."""
    cells = rest.dropna().unique()
    unclear = [cell for cell in cells if not is_plainly_none(cell)]
    is_lone = len(set(map(_word, cells))) == 1 and not cohort.censored_value
    if unclear and (not is_lone or says(unclear[0], OTHER_EVENT)):
        raise GenewinnowError(
            f"{about(rest)}: {listed(unclear)} ({counted(rest.isin(unclear).sum(), 'row')}) is neither "
            "the event nor plainly none. Name each in cohort.competing_value if it rules the event out, as "
            "death from another cause does; else in cohort.event_value, cohort.censored_value or "
            "cohort.unknown_value."
        )
    return pd.Series(CENSORED, rest.index).where(rest.notna())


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
