"""The training patients: all that a search ever sees."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from genewinnow.config.search import Gp, ModelRules, Plan
from genewinnow.data.files import MatrixFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.outcome import Outcome
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.search.objective import Objective
from genewinnow.search.sizing import fitted_budget


@dataclass(frozen=True)
class Training:
    features: FeatureMatrix
    outcome: Outcome
    objective: Objective

    def plan(self, gp: Gp, models: ModelRules, seed: int) -> Plan:
        """Sizes that `gp` does not give are chosen from the data's."""
        return Plan.of(gp, fitted_budget(gp, *self.features.values.shape), models, seed)

    def save(self, matrix: MatrixFiles, labels: Path) -> None:
        self.features.save(matrix)
        outcome = self.outcome
        table = pd.DataFrame({"sample": self.features.samples, "label": outcome.label, "time": outcome.time})
        table = table.assign(
            event=outcome.event.astype(int), cohort=outcome.study, offset=self.objective.offset
        )
        write_tsv(table.astype({"label": "Int64"}), labels)

    @classmethod
    def open(cls, matrix: MatrixFiles, labels: Path, kind: str) -> Self:
        table = read_tsv(labels)
        outcome = Outcome.of(table)
        offset = table["offset"].to_numpy() if table["offset"].notna().all() else None
        return cls(FeatureMatrix.open(matrix), outcome, replace(Objective.of(outcome, kind), offset=offset))
