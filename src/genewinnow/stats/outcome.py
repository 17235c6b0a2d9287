"""What happened to some patients, and all that makes them comparable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genewinnow.stats.risk_sets import RiskSets

# Of a table of patients. It has those after `event`, and `batch`, only where they are configured.
OUTCOME_COLUMNS = ("label", "time", "event", "entry", "competing")
STRATUM_COLUMNS = ("cohort", "batch")


@dataclass(frozen=True)
class Outcome:
    """One value for each patient, none unknown."""

    event: np.ndarray  # whether the event was seen; with no times, whether the class is poor
    time: np.ndarray | None  # in years
    label: np.ndarray  # 1 for a clearly poor outcome, 0 for a clearly good one, else NaN
    stratum: np.ndarray  # study × batch, numbered from 0; each has a baseline hazard of its own
    entry: np.ndarray | None = None  # the time from which a patient is at risk, if not 0 for all
    competing: np.ndarray | None = None  # whether follow-up ended in an event that rules out the one studied

    @classmethod
    def classes(cls, poor: ArrayLike) -> Self:
        event = np.asarray(poor, dtype=bool)
        return cls(event, None, event.astype(float), np.zeros(len(event), int))

    @classmethod
    def survival(
        cls,
        time: ArrayLike,
        event: ArrayLike,
        entry: ArrayLike | None = None,
        competing: ArrayLike | None = None,
    ) -> Self:
        seen = np.asarray(event, dtype=bool)
        return cls(
            seen,
            np.asarray(time, dtype=float),
            np.full(len(seen), np.nan),
            np.zeros(len(seen), int),
            None if entry is None else np.nan_to_num(np.asarray(entry, dtype=float)),
            None if competing is None else (np.asarray(competing, dtype=float) == 1) & ~seen,
        )

    @classmethod
    def of(cls, patients: pd.DataFrame, needs_event: bool = True) -> Self:
        """From a table of patients. Times count only if everyone has one, and by default someone an event."""
        table = patients.reindex(columns=list(OUTCOME_COLUMNS)).astype(float)
        if table[["time", "event"]].notna().all(axis=None) and (table["event"].any() or not needs_event):
            extra = (table[name] if table[name].notna().any() else None for name in ("entry", "competing"))
            outcome = cls.survival(table["time"], table["event"], *extra)
        else:
            outcome = cls.classes(table["label"] == 1)
        return replace(outcome, label=table["label"].to_numpy(), stratum=strata_of(patients))

    def table(self) -> pd.DataFrame:
        """What `of` makes this outcome from."""
        columns = {"label": self.label, "time": self.time, "event": self.event, "cohort": self.stratum}
        table = pd.DataFrame(columns).astype({"label": "Int64", "event": int})
        extra = {"entry": self.entry, "competing": self.competing}
        return table.assign(**{name: 1 * values for name, values in extra.items() if values is not None})

    def __len__(self) -> int:
        return len(self.event)

    def __getitem__(self, who: np.ndarray | Sequence[int]) -> Self:
        time, entry, competing = (
            None if values is None else values[who] for values in (self.time, self.entry, self.competing)
        )
        return type(self)(self.event[who], time, self.label[who], self.stratum[who], entry, competing)

    @property
    def ended(self) -> np.ndarray:
        """Whether follow-up ended in an event of either kind."""
        return self.event if self.competing is None else self.event | self.competing

    def as_classes(self) -> Self:
        """The labels alone. Everyone must have one."""
        return replace(self, event=self.label == 1, time=None, entry=None, competing=None)

    def of_competing(self) -> Self:
        """The same patients, with the competing events as the ones studied."""
        assert self.competing is not None
        return replace(self, event=self.competing, competing=self.event)

    def pooled(self) -> Self:
        """In one stratum."""
        return replace(self, stratum=np.zeros(len(self), int))

    def strata(self) -> list[np.ndarray]:
        """The places of each stratum's patients."""
        return [np.flatnonzero(self.stratum == number) for number in np.unique(self.stratum)]

    def risk_sets(self) -> RiskSets:
        """A competing event ends follow-up as a censoring does, so the hazard is the cause-specific one."""
        assert self.time is not None
        return RiskSets(self.time, self.event, self.entry, self.stratum)

    def assign_folds(self, folds: int, random: np.random.Generator) -> np.ndarray:
        """Each patient's fold, from 0. Folds differ by one patient at most, by stratum and outcome too."""
        kind = self.event if self.competing is None else 2 * self.event + self.competing
        order = np.lexsort((random.random(len(self)), kind, self.stratum))
        assigned = np.empty(len(self), int)
        assigned[order] = np.arange(len(self)) % folds
        return assigned


def strata_of(patients: pd.DataFrame) -> np.ndarray:
    """A number for each pair of study and batch. Patients with no batch are one more."""
    codes = np.zeros(len(patients), int)
    for name in filter(patients.__contains__, STRATUM_COLUMNS):
        codes = codes * (len(patients) + 1) + pd.factorize(patients[name], sort=True)[0] + 1
    return np.unique(codes, return_inverse=True)[1]


def with_known_outcome(patients: pd.DataFrame) -> pd.DataFrame:
    """Those with a time and an event; or, if nobody has these, with a class."""
    followed = patients[["time", "event"]].notna().all(axis=1)
    return patients[followed if followed.any() else patients["label"].notna()]
