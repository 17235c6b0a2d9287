"""What was understood of a cohort, in a few lines for `init` and `check`."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import stats

from genewinnow.config.evaluate import Limits
from genewinnow.data.cohort import Cohort
from genewinnow.data.patients import by_reason
from genewinnow.formats.tables import listed
from genewinnow.wording import counted


def cohort_overview(cohort: Cohort) -> list[str]:
    reasons = cohort.patients(Limits()).set_index("sample")["reason"]
    copies = dict.fromkeys(reasons.index[reasons.str.startswith("duplicate of")], "a copy of another sample")
    left_out = cohort.summary["left_out"] | copies
    return overview(cohort.clinical, cohort.samples["sample"], left_out, cohort.summary.get("class_names"))


def overview(
    clinical: pd.DataFrame,
    samples: Iterable[str],
    left_out: Mapping[str, str],
    class_names: Mapping[str, str] | None = None,
) -> list[str]:
    """Patients, events and median follow-up, then who is left out and why. `samples` are those with data."""
    samples, rows = set(samples) - left_out.keys(), set(clinical["sample"]) - left_out.keys()
    known = with_outcome(clinical, samples)
    lines = [counted(len(known), "patient")]
    if "label" in known:
        names = class_names or {"poor": "poor", "good": "good"}
        lines += [f"{(known['label'] == 1).sum():,} {names['poor']} (the poor class)"]
        lines += [f"{(known['label'] == 0).sum():,} {names['good']}"]
    timed = known.reindex(columns=["time", "event"]).dropna().astype(float)
    if len(timed):
        lines += [counted(timed["event"].sum(), "event"), _follow_up(timed["time"], timed["event"])]
    reasons = by_reason(left_out) | {
        "outcome unknown": sorted(samples & rows - set(known["sample"])),
        "no clinical row": sorted(samples - rows),
        "no expression data": sorted(rows - samples),
    }
    return [
        ", ".join(lines) + ".",
        *(
            f"{len(names):,} left out, {reason}: {listed(names, 3)}."
            for reason, names in reasons.items()
            if names
        ),
    ]


def with_outcome(clinical: pd.DataFrame, samples: Iterable[str]) -> pd.DataFrame:
    roles = ["label"] if "label" in clinical else [role for role in ("time", "event") if role in clinical]
    return clinical[clinical["sample"].isin(set(samples))].dropna(subset=roles)


def _follow_up(time: pd.Series, event: pd.Series) -> str:
    """By the reverse Kaplan-Meier curve, in which an event censors the follow-up."""
    followed = stats.ecdf(stats.CensoredData.right_censored(time, event == 1)).sf
    halved = np.flatnonzero(followed.probabilities <= 0.5 + 1e-9)
    if not halved.size:
        return f"median follow-up not reached, longest time {time.max():.3g} years"
    return f"median follow-up {followed.quantiles[halved[0]]:.3g} years"
