"""Clinical columns as numbers that a Cox model can use. The training patients set every fill and scale."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from genewinnow.formats.tables import listed
from genewinnow.wording import counted

log = logging.getLogger(__name__)

MOST_CATEGORIES, FEWEST_IN_SUB_STAGE = 10, 5
# Stage IIIC1, pT1b, 2a, N0 (i+)
STAGE = re.compile(
    r"((?:[a-z]+ )*(?:[cpy]{0,2}[tnm] ?)?(?:IV|I{1,3}|\d)) ?(?:[a-d]\d?|mic?)?(?: ?\(.*\))?", re.I
)


def encode(clinical: pd.DataFrame, training: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """A column for each number or category, and sentences on what was filled, merged or left out.

    `clinical` is indexed by sample. A blank takes the training median, or the commonest category.
    """
    columns: dict[str, pd.Series] = {}
    notes: list[str] = []
    for name, given in clinical.items():
        is_number = pd.api.types.is_numeric_dtype(given)
        column = given if is_number else _fewer_categories(given, training, notes)
        known = column.loc[training].dropna()
        kinds = _counts(known).index
        if len(kinds) < 2:
            notes.append(f"'{name}' is left out: it has {counted(len(kinds), 'distinct value')} in training.")
            log.warning("The clinical column %s", notes[-1])
            continue
        fill = known.median() if is_number else kinds[0]
        if blanks := column.isna().sum():
            rule = f"median, {fill:g}" if is_number else f"commonest value, {fill}"
            notes.append(
                f"'{name}' is blank for {counted(blanks, 'sample')}, filled with the training set's {rule}."
            )
        filled = column.fillna(fill)
        columns |= {name: filled} if is_number else {f"{name} = {kind}": filled == kind for kind in kinds[1:]}
    values = pd.DataFrame(columns, index=clinical.index, dtype=float)
    return (values - values.loc[training].mean()) / values.loc[training].std(ddof=0), notes


def _counts(column: pd.Series) -> pd.Series:
    return column.value_counts().sort_index().sort_values(ascending=False, kind="stable")


def _fewer_categories(column: pd.Series, training: Sequence[str], notes: list[str]) -> pd.Series:
    """Sub-stages that are too many or too rare join their stage; then the rarest categories are pooled."""
    counts = _counts(column.loc[training])
    stages = column.map(lambda kind: stage[1] if (stage := STAGE.fullmatch(str(kind))) else kind, "ignore")
    merged = _counts(stages.loc[training])
    if 2 <= len(merged) < len(counts) and (
        len(counts) > MOST_CATEGORIES or counts.min() < FEWEST_IN_SUB_STAGE
    ):
        notes.append(f"The sub-stages of '{column.name}' are merged into {listed(sorted(merged.index))}.")
        column, counts = stages, merged
    if len(counts) <= MOST_CATEGORIES:
        return column
    notes.append(
        f"The {len(counts) - MOST_CATEGORIES + 1} rarest categories of '{column.name}' count as one."
    )
    return column.where(column.isna() | column.isin(counts.index[: MOST_CATEGORIES - 1]), "(other)")
