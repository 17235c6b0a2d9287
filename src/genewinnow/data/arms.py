"""Who was treated, and what the two arms are called."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from genewinnow.data.clinical.table import kept_name
from genewinnow.data.cohort import Cohort
from genewinnow.errors import GenewinnowError
from genewinnow.stats.outcome import Outcome
from genewinnow.wording import counted

CONTROL, TREATED = "control", "treated"
FEWEST_PATIENTS, FEWEST_EVENTS = 10, 3  # in each arm
MOST_NAMED = 4
MIRRORING = 0.999  # a correlation


@dataclass(frozen=True)
class Arms:
    treated: pd.Series  # 1 or 0, by sample, of those who are in an arm
    names: dict[str, str]  # of `control` and `treated`, in the user's words
    column: str
    is_assumed: bool  # which is the control

    @classmethod
    def of(cls, cohort: Cohort) -> Self | None:
        """None with no treatment. Each of several studies has its own values."""
        parts = [own for own in cohort.studies.values() or [cohort] if own.summary.get("arms")]
        if not parts:
            return None
        column, found = cohort.summary["columns"]["treatment"], []
        for own in parts:
            arms, cells = own.summary["arms"], own.clinical[kept_name(own.summary["columns"]["treatment"])]
            codes = dict.fromkeys(arms[CONTROL], 0.0) | dict.fromkeys(arms[TREATED], 1.0)
            ids = own.clinical["sample"].map(getattr(own, "ids", str) if cohort.studies else str)
            found.append(cells.fillna("").map(codes).set_axis(ids).dropna().astype(float))
        control, treated = (
            [*dict.fromkeys(cell for own in parts for cell in own.summary["arms"][arm])]
            for arm in (CONTROL, TREATED)
        )
        for cell in sorted({*control} & {*treated}):
            raise GenewinnowError(
                f"The treatment '{cell}' is one study's control and another's treated arm. Set control_value "
                "and treated_value in each study."
            )
        names = {CONTROL: _name(column, control), TREATED: _name(column, treated)}
        return cls(pd.concat(found), names, column, any(own.summary["arms"]["is_assumed"] for own in parts))

    def of_samples(self, samples: Iterable[str]) -> np.ndarray:
        """NaN for those in neither arm."""
        return self.treated.reindex(samples).to_numpy()

    def beside(self, terms: pd.DataFrame) -> pd.DataFrame:
        """The clinical terms, by sample, without those of the treatment itself."""
        varied = terms.reindex(self.treated.index).dropna()
        varied = varied.loc[:, varied.nunique() > 1]
        mirrors = varied.corrwith(self.treated).abs() > MIRRORING
        return terms[[name for name in varied if name.split(" = ")[0] != self.column and not mirrors[name]]]

    def require_enough(self, patients: pd.DataFrame) -> None:
        """`patients` are rows of split.tsv."""
        outcome, treated = Outcome.of(patients), self.of_samples(patients["sample"])
        blanks = ' If a blank means untreated, set cohort.control_value to "".' * bool(
            np.isnan(treated).any()
        )
        for code, (arm, name) in enumerate(self.names.items()):
            size, events = (treated == code).sum(), outcome.event[treated == code].sum()
            rarer = min(events, size - events) if outcome.time is None else events
            if size < FEWEST_PATIENTS or rarer < FEWEST_EVENTS:
                noun = "poor outcome" if outcome.time is None else "event"
                raise GenewinnowError(
                    f"cohort.columns.treatment: the {arm} arm ({name}) has {counted(size, 'patient')} and "
                    f"{counted(events, noun)}. Each arm needs {FEWEST_PATIENTS} and {FEWEST_EVENTS}"
                    f"{', and as many good outcomes' * (outcome.time is None)}. Name another column, or "
                    f"remove the key.{blanks}"
                )
        if not {*outcome.stratum[treated == 0]} & {*outcome.stratum[treated == 1]}:
            raise GenewinnowError(
                f"cohort.columns.treatment: no study or batch holds both arms of '{self.column}', so the "
                "treatment's effect cannot be told from theirs. Remove the key."
            )


def _name(column: str, cells: list[str]) -> str:
    """A code, such as 1 or yes, says nothing without its column."""
    shown = " or ".join(
        [cell or "blank" for cell in cells[:MOST_NAMED]] + ["others"] * (len(cells) > MOST_NAMED)
    )
    is_code = all(len(cell) < 4 or cell.casefold() in ("true", "false", "none") for cell in cells)
    return (f"{column} = {shown}" if is_code else shown) if cells else f"no value of '{column}'"
