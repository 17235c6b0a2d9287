"""What was understood of a cohort, in a few lines for `init` and `check`."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd

from genewinnow.config.evaluate import Limits
from genewinnow.data.cohort import Cohort
from genewinnow.data.samples.patients import by_reason, with_outcome
from genewinnow.formats.tables.reader import listed
from genewinnow.stats.kaplan_meier import median_follow_up
from genewinnow.stats.outcome import Outcome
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
        lines += [counted(timed["event"].sum(), "event"), _follow_up(known.loc[timed.index])]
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


def _follow_up(patients: pd.DataFrame) -> str:
    if math.isinf(median := median_follow_up(Outcome.of(patients, needs_event=False))):
        return f"median follow-up not reached, longest time {patients['time'].max():.3g} years"
    return f"median follow-up {median:.3g} years"
