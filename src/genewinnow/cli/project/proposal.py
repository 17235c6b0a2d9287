"""Guesses which columns hold the id, the outcome and the predictors. The user has the last word."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from genewinnow.cli.project.endpoints import (
    EVENT_NAMES,
    Endpoint,
    causes,
    find_endpoints,
    needs_event_value,
    numbers,
)
from genewinnow.config.cohort import Source
from genewinnow.data.clinical import events as outcomes
from genewinnow.data.clinical.column_names import says, stated_units, words
from genewinnow.data.clinical.entry import entry_column
from genewinnow.data.clinical.leakage import is_named_as_outcome
from genewinnow.data.clinical.times import years
from genewinnow.data.clinical.units import LONG, LONGEST_STUDY
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.matching import ID_WORDS, clinical_names, id_columns
from genewinnow.data.samples.patients import patient_column, tissue_column
from genewinnow.errors import GenewinnowError
from genewinnow.formats.ids import barcode
from genewinnow.formats.tables.reader import listed, mask_missing

TNM = [rf"(patholog\w*|path|clinical) {part}|[cp]?{part} ?stage|^[cp]{part}$" for part in "tnm"]
PREDICTORS = (  # one column is taken for each
    r"\w*grade|gleason",
    r"er|o?estrogen",
    r"pr|pgr|progesterone",
    r"her|erbb",
    r"size",
    r"node|nodes|nodal",
    r"sex|gender",
    r"residual",
    r"ecog|ipi",
)
# Known only later, or not about the patient
NO_PREDICTOR = (
    r"death|last|follow\w*|relapse|recur\w*|new|treatments|edition|version|other|examined|assessment|category"
)
LABELS = r"label|class|outcome|pcr|prognosis|event|dead|death|vital|(respon|sensitiv|resist|relaps|recur)\w*"
GROUPS = r"group|status|condition|phenotype|diagnosis|disease|type|target"
POOR_WORDS = (
    r"non\w*|not?|poor|bad|resist\w*|insensitive|refractory|rd|pd|progress\w*|tumou?r|cancer|case|high|dead"
)


@dataclass
class Proposal:
    columns: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # other keys of `cohort`
    clinical: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def propose(table: pd.DataFrame, names: Sequence[str] = ()) -> Proposal:
    """`table` is text, read with `keep_text`. `names` are the samples' own, if they are known."""
    sample = _sample_column(table, names)
    proposal = Proposal({"sample": sample})
    others = {name: own for name in table if name != sample and (own := mask_missing(table[name])).count()}
    if endpoints := find_endpoints(others):
        _add_survival(proposal, endpoints, others)
    else:
        _add_label(proposal, others)
    if not any(map(barcode, table[sample].dropna())):
        rows = table.drop_duplicates(sample)
        found = {"patient": patient_column(rows), "tissue": tissue_column(rows) if endpoints else None}
        proposal.columns |= {role: name for role, name in found.items() if name}
    unused = {
        name: column
        for name, column in others.items()
        if name not in proposal.columns.values()
        and not says(name, NO_PREDICTOR)
        and not is_named_as_outcome(name)
    }
    ages = {name: own for name in unused if says(name, "age") and (own := numbers(unused[name])) is not None}
    if ages:  # the GDC has one in years and one in days
        proposal.columns["age"] = max(
            ages, key=lambda name: (ages[name].max() < 130, ages[name].nunique() > 5)
        )
    proposal.clinical = _predictors(unused, table[sample])
    return proposal


def describe(column: pd.Series) -> str:
    """One line that lets a user recognise a column."""
    column = mask_missing(column)
    levels = sorted(column.dropna().unique())
    summary = listed([level[:30] + "..." * (len(level) > 30) for level in levels], 4) or "empty"
    if len(levels) > 4 and (values := numbers(column)) is not None:
        summary = f"{values.min():g} to {values.max():g}"
    return summary + (f"; {missing} missing" if (missing := column.isna().sum()) else "")


def _sample_column(table: pd.DataFrame, names: Sequence[str]) -> str:
    def rank(name: str) -> tuple[int, bool, bool, bool]:
        cells = table[name].dropna()
        is_whole = len(cells) > 0.9 * len(table)
        joined = len(clinical_names(names, cells.tolist()))
        has_barcodes = is_whole and all(map(barcode, cells)) and name in possible
        return joined * (name in possible), has_barcodes, is_whole and cells.is_unique, says(name, ID_WORDS)

    possible = id_columns(table)
    return max(table.columns, key=rank)


def _add_survival(proposal: Proposal, endpoints: list[Endpoint], columns: Mapping[str, pd.Series]) -> None:
    chosen, *others = endpoints
    proposal.columns |= chosen.columns
    given = {role: columns[name] for role, name in chosen.columns.items()}
    time, event = chosen.columns["time"], chosen.columns["event"]
    if others:
        offers = [f"{own.kind} ({', '.join(f'{r}: {n}' for r, n in own.columns.items())})" for own in others]
        proposal.notes.append(f"The endpoint is {chosen.kind or repr(time)}. Others: {'; '.join(offers)}.")
    if not chosen.is_plain:
        proposal.questions.append(f"Is '{time}' the time to '{event}'? Their names do not tell.")
    _add_causes(proposal, chosen, columns)
    if "start" not in given:
        _add_unit(proposal, [given[role] for role in ("time", "follow_up") if role in given], columns)
    try:
        read = years(given, source := Source(**proposal.settings, negative_times="exclude"), Remarks())
    except GenewinnowError:
        return  # reading the whole cohort tells the user
    if entry := entry_column(columns, given, read, source):
        proposal.columns["entry"] = entry
        proposal.questions.append(f"Did patients come under observation only at '{entry}'? If not, set none.")
    if negative := (read < 0).sum():
        proposal.settings["negative_times"] = "exclude"
        proposal.notes.append(
            f"{negative} of the times are negative: `negative_times: exclude` leaves those patients out."
        )
    if needs_event_value(given["event"]):
        proposal.settings["event_value"] = 2
        readings = outcomes.both_readings(given["event"], read)
        proposal.questions.append(
            f"Does 2 in '{event}' mean that the event happened? The readings: {readings}."
        )


def _add_causes(proposal: Proposal, chosen: Endpoint, columns: Mapping[str, pd.Series]) -> None:
    if chosen.kind in EVENT_NAMES:
        proposal.settings["endpoint"] = EVENT_NAMES[chosen.kind]
    for name, column in columns.items():
        if not (values := causes(column)):
            continue
        settings = " and ".join(f"`{key}: {json.dumps(own)}`" for key, own in values.items())
        if name == chosen.columns["event"]:
            proposal.settings |= values
            proposal.questions.append(f"'{name}' has competing events. Are {settings} right?")
        else:
            proposal.notes.append(f"To study one cause, set `event: {name}` with {settings}.")


def _add_unit(proposal: Proposal, times: list[pd.Series], columns: Mapping[str, pd.Series]) -> None:
    name = str(times[0].name)
    values = pd.concat(map(numbers, times))
    longest, could_be_years = values.max(), values.quantile(LONG) <= LONGEST_STUDY
    # Xena has OS.unit beside OS.time.
    stems = ({*words(name)} - {"time"} | {"unit"}, {*words(name), "unit"})
    beside = [
        cell for other in columns if set(words(other)) in stems for cell in columns[other].dropna().unique()
    ]
    in_cells = re.sub(r"\d", " ", " ".join(times[0].dropna().unique()))
    texts = [*(str(own.name) for own in times), *beside, in_cells]
    stated = [unit for text in texts for unit in stated_units(text)]
    guess = "years" if longest <= 30 and could_be_years else "months" if longest <= 360 else "days"
    proposal.settings["time_unit"] = next(iter(stated), guess)
    if not stated:
        proposal.questions.append(f"Is '{name}' in {guess}? Its largest value is {longest:g}.")


def _add_label(proposal: Proposal, columns: Mapping[str, pd.Series]) -> None:
    pairs = {
        name: levels
        for name, column in columns.items()
        if len(levels := column.groupby(column.dropna().str.casefold()).first().tolist()) == 2
        and not says(name, "|".join([*PREDICTORS, "stage|batch|fold|set|split"]))
    }
    named = [name for pattern in (LABELS, GROUPS) for name in pairs if says(name, pattern)]
    if not named and len(pairs) != 1:
        proposal.questions.append(
            "No outcome was recognised. Under cohort.columns, name time and event, or a two-class label"
            + (f" such as {listed(list(pairs))}." if pairs else ".")
        )
        return
    name = proposal.columns["label"] = next(iter(named or pairs))
    poor = _poor_class(columns[name], pairs[name])
    proposal.settings["poor_label"] = poor
    (good,) = (level for level in pairs[name] if level != poor)
    proposal.questions.append(
        f"No survival times were recognised. Is '{name}' the outcome, with '{poor}' as the poor class and "
        f"'{good}' as the good one?"
        + (f" Others with two values: {listed([n for n in pairs if n != name])}." * (len(pairs) > 1))
    )


def _poor_class(column: pd.Series, levels: list[str]) -> str:
    try:
        is_yes = outcomes.classes(column, Source()) == 1
    except GenewinnowError:
        return max(reversed(levels), key=lambda level: says(level, POOR_WORDS))
    yes = column[is_yes].str.casefold().tolist()
    is_good_news = says(str(column.name), r"respon\w*|pcr|sensitiv\w*") and "poor" not in yes
    return max(levels, key=lambda level: (level.casefold() in yes) != is_good_news)


def _predictors(columns: Mapping[str, pd.Series], ids: pd.Series) -> list[str]:
    """Those that most patients have. A pathologic stage goes before a clinical one, and T, N and M last."""

    def fullest(pattern: str, but: str = "$^") -> list[str]:
        shares = {
            name: column.groupby(ids).count().gt(0).mean()
            for name, column in columns.items()
            if says(name, pattern) and not says(name, but) and _is_usable(column)
        }
        usable = [name for name, share in shares.items() if share >= 0.6]
        return sorted(usable, key=lambda name: -shares[name] - 0.2 * says(name, r"path\w*"))[:1]

    stage = fullest(r"\w*stage|figo", "|".join(TNM)) or [name for part in TNM for name in fullest(part)]
    chosen = {*stage, *(name for pattern in PREDICTORS for name in fullest(pattern))}
    return [name for name in columns if name in chosen]


def _is_usable(column: pd.Series) -> bool:
    counts = column.dropna().str.casefold().value_counts()
    return counts[1:].sum() >= 0.02 * counts.sum() and (len(counts) <= 30 or numbers(column) is not None)
