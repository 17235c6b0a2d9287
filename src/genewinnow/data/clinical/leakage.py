"""Whether a column gives the outcome away, by its name or by its values."""

import re

import numpy as np
import pandas as pd

from genewinnow.data.clinical.column_names import says, words
from genewinnow.formats.tables.quantities import PER_YEAR

ENDPOINT = r"os|dss|css|bcss|pfs|pfi|ttp|dfs|dfi|rfs|rfi|dmfs|drfs|mfs|efs"
LATER = (
    rf"({ENDPOINT})(time|status|event|months?|days?|years?)?|death|dead|died|deceased|alive|vital|surv(ival)?"
    r"|survtime|futime|fustat|censor(ed|ing|ship)?|follow ?up|last (contact|seen|visit|known|fu)"
    r"|relapsed?|recurrence|recurred|progression|progressed|new tumou?r event"
)
BEFOREHAND = (  # as in Oncotype's recurrence score
    r"scores?|risk|index|signature|predict\w*|expected|prior|previous|history|family|baseline|capacity|signs?"
    r"|cell death|at (diagnosis|entry|enrol\w*|inclusion|sampling|biopsy)"
)
QUALIFIER = (
    r"time|status|event|ind|flag|days?|weeks?|months?|years?|to|of|at|cause|overall|free|specific|disease"
    r"|date|age|distant|local|patient"
)
GENES = ("EFS", "TTP")  # symbols, and endpoints too
FEWEST = 10  # patients on each side, so that no rule is met by chance
CERTAIN = 0.97
FEW_VALUES = 5
EXPECTED_CENSORED = 7  # then none is censored in under 1 of 1,000 cohorts


def is_named_as_outcome(name: str) -> bool:
    """For a clinical column. With a number attached, as in OS9 and DSS1, the letters are a gene's."""
    return says(re.sub(r"[A-Za-z]+\d+\b", "", name), LATER) and not says(name, BEFOREHAND)


def is_only_an_outcome(name: str) -> bool:
    """For a feature, where a word such as death may as well describe a gene."""
    return (
        name.upper() not in GENES
        and not re.search(r"\d", name)
        and says(name, LATER)
        and bool(re.fullmatch(rf"(({LATER}|{QUALIFIER}) )+", " ".join(words(name)) + " "))
    )


def giveaway(column: pd.Series, outcome: pd.DataFrame) -> str | None:
    """How the values, numbers or categories, do. `outcome` has time and event, or label, in the same rows."""
    is_numeric = column.dtype != object
    for role, what in (("label", "the class"), ("event", "who had the event")):
        if role in outcome and (known := outcome[role].notna()).any():
            own, is_case = column[known], outcome[role][known] == 1
            if _separates(own.isna(), is_case):
                return f"its blanks tell {what}"
            if _ranks_apart(own, is_case) if is_numeric else _separates(own.fillna(""), is_case):
                return f"its values tell {what}"
    if "time" not in outcome:
        return None
    known = outcome["time"].notna() & outcome["event"].notna() & column.notna()
    own, time, event = column[known], outcome["time"][known], outcome["event"][known] == 1
    if is_numeric and repeats_the_time(own.to_numpy(float), time.to_numpy(float), event.to_numpy(bool)):
        return "its values repeat the time of the event or of the last contact"
    if own.nunique() <= FEW_VALUES and _has_a_level_of_events(own, time, event):
        return "one of its values occurs only after the event"
    return None


def repeats_the_time(values: np.ndarray, time: np.ndarray, event: np.ndarray) -> bool:
    """Censored times alone do not count: the year of diagnosis may fix them."""
    if len(np.unique(values)) < FEWEST:
        return False
    if event.sum() >= 2 * FEWEST and abs(rank_correlation(values[event], time[event])) > CERTAIN:
        return True
    for per_year in PER_YEAR.values():  # another endpoint's time is the same for many, and else on one side
        gap = values / per_year - time
        is_same = np.abs(gap) <= 0.005 * time + 0.003
        is_nested = max((is_same | (gap < 0)).mean(), (is_same | (gap > 0)).mean()) > CERTAIN
        if is_nested and is_same.mean() > 0.2 and len(np.unique(time[is_same])) >= FEWEST:
            return True
    return False


def rank_correlation(values: np.ndarray, time: np.ndarray) -> float:
    ours, theirs = (pd.Series(own).rank().to_numpy() - (len(own) + 1) / 2 for own in (values, time))
    return float(ours @ theirs / (np.sqrt((ours @ ours) * (theirs @ theirs)) or 1))


def _separates(levels: pd.Series, is_case: pd.Series) -> bool:
    """Each patient is judged by the others of their level, or a level for each would always do."""
    groups = is_case.groupby(levels)
    others = (groups.transform("sum") - is_case) / (groups.transform("size") - 1).replace(0, np.nan)
    is_right = (others > 0.5).where(is_case, others < 0.5).astype(float)
    return _has_both(is_case) and is_right.groupby(is_case).mean().mean() > CERTAIN


def _ranks_apart(values: pd.Series, is_case: pd.Series) -> bool:
    """By the area under the ROC curve."""
    ranks, is_case = values.dropna().rank(), is_case[values.notna()]
    return _has_both(is_case) and abs(ranks[is_case].mean() - ranks[~is_case].mean()) > 0.495 * len(ranks)


def _has_both(is_case: pd.Series) -> bool:
    return min(is_case.sum(), (~is_case).sum()) >= FEWEST


def _has_a_level_of_events(levels: pd.Series, time: pd.Series, event: pd.Series) -> bool:
    """As death from the disease is among deaths. Even the worst honest level loses patients to censoring."""
    order = np.lexsort((~event, time))
    censoring = pd.Series(
        np.cumsum(~event.to_numpy()[order] / np.arange(len(time), 0, -1)), time.index[order]
    )
    groups = pd.DataFrame({"event": event, "expected": censoring}).groupby(levels)
    is_pure = groups["event"].all() & (groups["event"].sum() > event.sum() / 3)
    return bool((is_pure & (groups["expected"].sum() > EXPECTED_CENSORED)).any())
