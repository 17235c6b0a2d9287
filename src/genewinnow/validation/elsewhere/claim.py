"""What a validation shows, in sentences that hold all that qualifies it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from genewinnow.stats.intervals import Estimate, interval
from genewinnow.validation.elsewhere.covariates import Covariates
from genewinnow.validation.elsewhere.scoring import Scoring
from genewinnow.validation.patients import has_times
from genewinnow.wording import counted, listed

MOST_NAMED = 8


def claim(
    name: str,
    scoring: Scoring,
    patients: pd.DataFrame,
    metrics: pd.DataFrame,
    columns: Covariates,
    unscored: int,
) -> str:
    """One sentence, so that no figure is quoted without the rest. `metrics` are the model's own."""
    model = scoring.model
    if patients.empty:
        return (
            f"The cohort {name} has no new patient with a score and a known outcome, so it validates nothing."
        )
    noun, column = ("event", "event") if has_times(patients) else ("poor outcome", "label")
    who = f"{counted(len(patients), 'patient')} ({counted(patients[column].sum(), noun)})"
    c_index = next(iter(_estimates(metrics, "c_index").values()))
    opening = (
        f"In {who} of the cohort {name}, the frozen {model.name} model's C-index was {interval(c_index)}"
    )
    opening += " within batches" * ("batch" in patients)
    parts = [opening + ", which is not clearly above the 0.5 of guessing" * bool(c_index.low <= 0.5)]
    if absent := scoring.absent:
        verb = "was" if len(absent) == 1 else "were"
        parts.append(
            f"{len(absent):,} of its {counted(len(model.inputs), 'input')} ({listed(absent, MOST_NAMED)}) "
            f"{verb} absent, "
            "and counted as average"
        )
    if scoring.spreads is not None:
        parts.append("its inputs were rescaled to their training means and spreads within this cohort")
    if columns.lacking:
        treated = ", which the model took as blank" if model.clinical else ""
        parts.append(f"the cohort lacks {listed(columns.lacking)}{treated}")
    parts += columns.unknown if model.clinical else []
    if unscored:
        parts.append(f"{counted(unscored, 'further patient')} got no score")
    return "; ".join([*parts, _risks(metrics)]) + "."


def with_lacks(added: Mapping[str, Any], columns: Covariates) -> dict[str, Any]:
    """The claim of added value, whose first sentence must say what it was not tested against."""
    lacking = [f"the cohort lacks {listed(columns.lacking)}, whose effect the genes may only mirror"]
    qualifiers = "".join(f"; {part}" for part in [*lacking * bool(columns.lacking), *columns.unknown])
    first, _, rest = added["reason"].rpartition(". With ")
    return {**added, "reason": f"{first}{qualifiers}. With {rest}", "lacking": columns.lacking}


def _risks(metrics: pd.DataFrame) -> str:
    ratios, slopes = (_estimates(metrics, name) for name in ("observed_over_expected", "calibration_slope"))
    if not (known := {when: own for when, own in ratios.items() if pd.notna(own.value)}):
        why = next((own.note for own in ratios.values()), "")
        return (
            f"its risks could not be judged ({why})" if why else "it gives no risks of this outcome to judge"
        )
    faults = {when: _faults(own, slopes[when]) for when, own in known.items()}
    when = max(known, key=lambda when: bool(faults[when]))
    figures = f"observed over expected {interval(known[when])}"
    figures += f", calibration slope {interval(slopes[when])}" * bool(pd.notna(slopes[when].value))
    state = f"off, {listed(faults[when])}" if faults[when] else "not shown to be off"
    return f"its risks{f' at year {when:g}' if when else ''} were {state}: {figures}"


def _faults(ratio: Estimate, slope: Estimate) -> list[str]:
    found = {
        "too low": ratio.low > 1,
        "too high": ratio.high < 1,
        "too far apart": slope.high < 1,
        "too close together": slope.low > 1,
    }
    return [fault for fault, holds in found.items() if holds]


def _estimates(metrics: pd.DataFrame, metric: str) -> dict[float, Estimate]:
    """By horizon, which is 0 where there is none."""
    rows = metrics[metrics["metric"] == metric]
    return {
        0.0 if pd.isna(when) else when: Estimate(*own)
        for when, *own in rows[["horizon", *Estimate._fields]].to_numpy()
    }
