"""The table of the patients that opens a paper."""

import math
from collections.abc import Iterator, Mapping

import pandas as pd

from genewinnow.stats.kaplan_meier import KaplanMeier, median_follow_up
from genewinnow.validation.patients import has_times, outcome_of

MOST_LEVELS = 10


def characteristics(
    unseen: pd.DataFrame, training: pd.DataFrame | None, clinical: pd.DataFrame, classes: Mapping[str, str]
) -> pd.DataFrame:
    """variable, level, and a column of text for each set of patients and for the unseen ones' risk groups."""
    groups = {"all": unseen} if training is None else {"training": training, "held_out": unseen}
    groups |= {f"{risk}_risk": unseen[unseen["risk"] == risk] for risk in ("low", "high")}
    everyone = pd.concat([unseen, training]).set_index("sample")
    columns = [("study", everyone["cohort"])] * (everyone["cohort"].nunique() > 1)
    if "batch" in everyone:
        columns.append(("batch", everyone["batch"].astype(object)))
    if "entry" in everyone:
        columns.append(("years to entry", everyone["entry"]))
    if not has_times(unseen):
        columns.append(("class", everyone["label"].map({1: classes["poor"], 0: classes["good"]})))
    columns += clinical.reindex(everyone.index).items()
    cells = {}
    for title, patients in groups.items():
        rows = [("patients", "", f"{len(patients):,}"), *(_follow_up(patients) if has_times(unseen) else ())]
        for name, column in columns:
            rows += [(name, *row) for row in _summary(column, patients["sample"])]
        variables, levels, cells[title] = zip(*rows, strict=True)
    return pd.DataFrame({"variable": variables, "level": levels, **cells})


def _follow_up(patients: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    yield "events", "", _share(patients["event"] == 1)
    if "competing" in patients:
        yield "competing events", "", _share(patients["competing"] == 1)
    outcome = outcome_of(patients)
    medians = {
        "years to the event": KaplanMeier(outcome).median,
        "years of follow-up": median_follow_up(outcome),
    }
    for name, median in medians.items():
        yield (
            name,
            "median",
            "" if patients.empty else "not reached" if math.isinf(median) else _number(median),
        )


def _summary(column: pd.Series, samples: pd.Series) -> Iterator[tuple[str, str]]:
    """The rows are those of the whole column, so that they are the same for every group."""
    own = column.loc[samples]
    if pd.api.types.is_numeric_dtype(column):
        quartiles = map(_number, own.quantile([0.5, 0.25, 0.75]))
        yield "median (quartiles)", "{} ({} to {})".format(*quartiles) if own.count() else ""
    else:
        levels = sorted(column.value_counts().index[:MOST_LEVELS])
        yield from ((level, _share(own == level)) for level in levels)
        if column.nunique() > len(levels):
            yield "(other)", _share(own.notna() & ~own.isin(levels))
    if column.isna().any():
        yield "(missing)", _share(own.isna())


def _share(has: pd.Series) -> str:
    return f"{has.sum():,} ({has.mean():.0%})" if len(has) else ""


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
