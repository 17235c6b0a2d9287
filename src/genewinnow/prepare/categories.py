"""Merges a clinical column's rare categories, whose effects a few patients would otherwise decide."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from genewinnow.formats.tables.reader import listed

MOST_CATEGORIES, OTHER = 10, "(other)"
# Stage IIIC1, pT1b, 2a, N0 (i+)
STAGE = re.compile(
    r"((?:[a-z]+ )*(?:[cpy]{0,2}[tnm] ?)?(?:IV|I{1,3}|\d)) ?(?:[a-d]\d?|mic?)?(?: ?\(.*\))?", re.I
)
NUMERAL = re.compile(r"(?:[a-z]+ )*(?:[cpy]{0,2}[tnmg] ?)?(IV|I{1,3}|\d+(?:\.0)?)", re.I)
ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4}


def fewest_patients(training: int) -> float:
    """That a category needs: 5% of the training patients, from 5 to 10, and less in a tiny cohort."""
    return min(int(np.clip(training / 20, 5, 10)), training / 5)


def by_size(column: pd.Series) -> pd.Series:
    return column.value_counts().sort_index().sort_values(ascending=False, kind="stable")


def merge_categories(known: pd.Series, fewest: float, notes: list[str]) -> pd.Series:
    """Sub-stages join their stage, a rare stage or grade its neighbour, and other rare ones each other."""

    def needs_merging(column: pd.Series) -> bool:
        return column.nunique() > MOST_CATEGORIES or (column.nunique() > 1 and by_size(column).min() < fewest)

    stages = known.map(_stage)
    if needs_merging(known) and 2 <= stages.nunique() < known.nunique():
        notes.append(f"The sub-stages of '{known.name}' are merged into {listed(sorted(set(stages)))}.")
        known = stages
    if not needs_merging(known):
        return known
    groups = _merged_groups(by_size(known), fewest)
    names: dict[str, str] = {}
    for group in groups:
        names |= dict.fromkeys(
            group, OTHER if len(group) > 3 and group is not groups[0] else " or ".join(group)
        )
    merged = "; ".join(listed(group) for group in groups if len(group) > 1)
    notes.append(f"Rare categories of '{known.name}' are merged, so that these count as one: {merged}.")
    return known.map(names)


def category_of(value: object, categories: Mapping[str, str]) -> str | None:
    """For a value that training lacked: that of its stage or the nearest one, or the pool of rare ones."""
    if pd.isna(value) or value in categories:
        return categories.get(str(value))
    places = {
        category: place for known, category in categories.items() if (place := _place(known)) is not None
    }
    same = (category for known, category in categories.items() if _stage(known) == _stage(value))
    if found := next(same, None):
        return found
    if places and (own := _place(str(value))) is not None:
        return min(places, key=lambda category: abs(places[category] - own))
    return OTHER if OTHER in categories.values() else None


def _merged_groups(sizes: pd.Series, fewest: float) -> list[list[str]]:
    """The largest first."""

    def size(group: list[str]) -> int:
        return sizes[group].sum()

    ordered = sorted(
        (name for name in sizes.index if _place(name) is not None), key=lambda name: _place(name) or 0
    )
    steps = [[name] for name in ordered] if len(ordered) > 1 else []
    others = [[name] for name in sizes.index if [name] not in steps]
    while len(steps) > 1 and (len(steps) > MOST_CATEGORIES - 1 or size(min(steps, key=size)) < fewest):
        at = steps.index(min(steps, key=size))
        beside = min(
            {max(at - 1, 0), min(at + 1, len(steps) - 1)} - {at},
            key=lambda other: (size(steps[other]), other),
        )
        first = min(at, beside)
        steps[first : first + 2] = [steps[first] + steps[first + 1]]
    groups = sorted(steps + others, key=size, reverse=True)
    kept = max(min(sum(size(group) >= fewest for group in groups), MOST_CATEGORIES - 1), 1)
    groups, rest = groups[:kept], [name for group in groups[kept:] for name in group]
    return [*groups, rest] if rest and size(rest) >= fewest else [groups[0] + rest, *groups[1:]]


def _stage(kind: object) -> str:
    return stage[1] if (stage := STAGE.fullmatch(str(kind))) else str(kind)


def _place(kind: str) -> float | None:
    """Of a stage, grade or count in its order."""
    numeral = NUMERAL.fullmatch(_stage(kind))
    return float(ROMAN.get(numeral[1].upper(), numeral[1])) if numeral else None
