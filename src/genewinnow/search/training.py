"""The training patients: all that a search ever sees."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from genewinnow.config.search import Gp, Models, Plan
from genewinnow.data.files import MatrixFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.search.objective import Objective
from genewinnow.search.sizing import fitted_budget
from genewinnow.stats.outcome import Outcome


@dataclass(frozen=True)
class Training:
    features: FeatureMatrix
    outcome: Outcome
    objective: Objective

    def plan(self, gp: Gp, models: Models, seed: int) -> Plan:
        """Sizes that `gp` does not give are chosen from the data's."""
        return Plan.of(gp, fitted_budget(gp, *self.features.values.shape), models, seed)

    def save(self, matrix: MatrixFiles, labels: Path) -> None:
        self.features.save(matrix)
        table = self.outcome.table().assign(offset=self.objective.offset)
        table.insert(0, "sample", self.features.samples)
        write_tsv(table, labels)

    @classmethod
    def open(cls, matrix: MatrixFiles, labels: Path, kind: str) -> Self:
        table = read_tsv(labels)
        outcome = Outcome.of(table)
        offset = table["offset"].to_numpy() if table["offset"].notna().all() else None
        return cls(FeatureMatrix.open(matrix), outcome, replace(Objective.of(outcome, kind), offset=offset))
