"""Who trains the final models, under either design."""

from collections.abc import Sequence

import pandas as pd

from genewinnow.config.evaluate import Limits, Split
from genewinnow.data.cohort import Cohort
from genewinnow.errors import GenewinnowError
from genewinnow.evaluate.folds import train_on_everyone
from genewinnow.evaluate.split import Patients, draw_split, mostly_unused, too_small


def final_split(
    cohort: Cohort, limits: Limits, halves: Split | None, seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """The columns of split.tsv, and warnings. Without `halves`, as under `design: cv`, everyone trains."""
    doubts = heeded(cohort.summary.get("doubts", []), is_cv=halves is None)
    if halves is None:
        return train_on_everyone(cohort.patients(limits), cohort.samples["sample"]), doubts
    split = draw_split(Patients.of(cohort, limits, halves), halves.train_fraction, seed)
    return split, [*doubts, *filter(None, [too_small(split), mostly_unused(split)])]


def heeded(doubts: Sequence[str], is_cv: bool) -> list[str]:
    """A doubt about the input stops `design: cv`. Under `split` it warns, so that older configs still run."""
    if doubts and is_cv:
        raise GenewinnowError("\n".join(doubts))
    return list(doubts)
