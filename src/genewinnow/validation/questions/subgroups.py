"""Does the one model hold within each level of some clinical columns, and do the levels differ?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from genewinnow.data.subgroups import levels_of
from genewinnow.stats.cox import Regression
from genewinnow.stats.intervals import Z, widened
from genewinnow.stats.permutation import LEVEL
from genewinnow.training.prepared import Prepared
from genewinnow.validation.patients import concordance, has_times, is_cross_validated, outcome_of
from genewinnow.validation.questions.answer import Answer
from genewinnow.validation.result import Result
from genewinnow.wording import counted, listed, p_value

FEWEST_PATIENTS, FEWEST_EVENTS = 10, 5
MOST_NAMED = 4
COLUMNS = ["column", "level", "patients", "events", "c_index", "hazard_ratio", "low", "high"]
MORE_COLUMNS = ["c_index_low", "c_index_high", "difference_p"]


def answer(result: Result, data: Prepared) -> Answer:
    patients, levels = result.evidence.once(), levels_of(result.cohort, result.settings.evaluate.subgroups)
    table = subgroups_table(patients, levels)
    tests = table.groupby("column", sort=False)["difference_p"].first()
    ratio = "hazard" if has_times(patients) else "odds"
    method = (
        f"Within each level of {listed(list(levels))}, a regression gave the {ratio} ratio for a standard "
        "deviation of the one model's score. Cochran's Q tested whether the levels' ratios differ"
        f"{', with a Holm correction for the number of columns' * int(tests.count() > 1)}."
    )
    facts = {"p": {name: None if np.isnan(p) else p for name, p in tests.items()}}
    return Answer(_sentence(table, tests), {"subgroups": table}, method, facts)


def subgroups_table(patients: pd.DataFrame, levels: pd.DataFrame) -> pd.DataFrame:
    """The ratios are per SD of the score among all `patients`, so that they can be compared."""
    patients = patients.assign(scaled_score=patients["scaled_score"] / (patients["scaled_score"].std() or 1))
    tables = []
    for name, column in levels.items():
        groups = patients.groupby(column.reindex(patients["sample"]).to_numpy())
        rows = [{"column": name, "level": level} | _within(own) for level, own in groups]
        own = pd.DataFrame(rows, columns=COLUMNS + MORE_COLUMNS)
        tables.append(own.assign(difference_p=_difference_p(own.dropna(subset="low"))))
    return pd.concat(tables, ignore_index=True)


def _within(patients: pd.DataFrame) -> dict[str, Any]:
    outcome = outcome_of(patients)
    found: dict[str, Any] = {"patients": len(outcome), "events": int(outcome.event.sum())}
    rarer = outcome.event.sum() if has_times(patients) else min(outcome.event.sum(), (~outcome.event).sum())
    if len(outcome) < FEWEST_PATIENTS or rarer < FEWEST_EVENTS:
        return found
    c_index = concordance(patients).estimate(patients["score"])
    ratio = Regression(outcome, patients[["scaled_score"]].to_numpy(float).T).ratio(0)
    ratio = widened(ratio, is_ratio=True) if is_cross_validated(patients) else ratio
    found |= {"c_index": c_index.value, "c_index_low": c_index.low, "c_index_high": c_index.high}
    return found | {"hazard_ratio": ratio.value, "low": ratio.low, "high": ratio.high}


def _difference_p(known: pd.DataFrame) -> float:
    if len(known) < 2:
        return np.nan
    slopes, weights = np.log(known["hazard_ratio"]), (2 * Z / np.log(known["high"] / known["low"])) ** 2
    return float(chdtrc(len(known) - 1, weights @ (slopes - np.average(slopes, weights=weights)) ** 2))


def _sentence(table: pd.DataFrame, tests: pd.Series) -> str:
    known, ordered = table.dropna(subset="low"), tests.dropna().sort_values()
    if known.empty:
        return f"No subgroup has the {FEWEST_PATIENTS} patients and {FEWEST_EVENTS} events that it takes."
    names = known["column"] + " " + known["level"]
    shown, unclear = list(names[known["low"] > 1]), list(names[known["low"] <= 1])
    if shown and unclear and len(known) <= MOST_NAMED:
        holds = f"The score is prognostic in {listed(shown)}, and not clearly so in {listed(unclear)}."
    else:
        holds = (
            f"The score is clearly prognostic in {len(shown) or 'none'} of {counted(len(known), 'subgroup')}."
        )
        if shown and 0 < len(unclear) <= MOST_NAMED:
            holds = f"{holds[:-1]}: all but {listed(unclear)}."
    is_clear = (ordered * np.arange(len(ordered), 0, -1) <= LEVEL).cummin()  # Holm's
    if differing := [f"{name} (p {p_value(p)})" for name, p in ordered[is_clear].items()]:
        return f"{holds} Its effect differs by {listed(differing)}."
    if ordered.empty:
        return holds
    lowest = f"{'lowest ' * (len(ordered) > 1)}p {p_value(ordered.iloc[0])}"
    return f"{holds} Its effect is not shown to differ by {listed(list(ordered.index))} ({lowest})."
