"""What happened to some patients: times and events, or two classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Outcome:
    """One entry for each patient, none unknown."""

    event: np.ndarray  # whether the event was seen; with no times, whether the class is poor
    time: np.ndarray | None  # in years
    label: np.ndarray  # 1 for a clearly poor outcome, 0 for a clearly good one, else NaN
    study: np.ndarray  # numbered from 0; each study has a baseline hazard of its own

    @classmethod
    def classes(cls, poor: ArrayLike) -> Self:
        event = np.asarray(poor, dtype=bool)
        return cls(event, None, event.astype(float), np.zeros(len(event), int))

    @classmethod
    def survival(cls, time: ArrayLike, event: ArrayLike) -> Self:
        seen = np.asarray(event, dtype=bool)
        return cls(seen, np.asarray(time, dtype=float), np.full(len(seen), np.nan), np.zeros(len(seen), int))

    @classmethod
    def of(cls, patients: pd.DataFrame) -> Self:
        """From the columns label, time, event and cohort. Times count only if everyone has one."""
        table = patients.reindex(columns=["label", "time", "event"]).astype(float)
        timed = table[["time", "event"]].notna().all(axis=None) and table["event"].any()
        outcome = cls.survival(table["time"], table["event"]) if timed else cls.classes(table["label"] == 1)
        study = (
            pd.factorize(patients["cohort"], sort=True)[0].clip(0) if "cohort" in patients else outcome.study
        )
        return replace(outcome, label=table["label"].to_numpy(), study=study)

    def __len__(self) -> int:
        return len(self.event)

    def __getitem__(self, who: np.ndarray | Sequence[int]) -> Self:
        time = None if self.time is None else self.time[who]
        return type(self)(self.event[who], time, self.label[who], self.study[who])

    def as_classes(self) -> Self:
        """The labels alone. Everyone must have one."""
        return replace(self, event=self.label == 1, time=None)

    def studies(self) -> list[np.ndarray]:
        """The places of each study's patients."""
        return [np.flatnonzero(self.study == number) for number in np.unique(self.study)]

    def deal(self, folds: int, random: np.random.Generator) -> np.ndarray:
        """Each patient's fold, from 0. Folds differ by one patient at most, in each study and outcome too."""
        order = np.lexsort((random.random(len(self)), self.event, self.study))
        dealt = np.empty(len(self), int)
        dealt[order] = np.arange(len(self)) % folds
        return dealt
