"""The fold of the final models, whose features the workflow has already stored."""

from dataclasses import dataclass
from functools import cached_property

from genewinnow.config.search import Learning
from genewinnow.evaluate.folds import Fold
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.pipeline.jobs.inputs import Candidates, Matrix, OwnCohort, Table


@dataclass
class FinalFold:
    cohort: OwnCohort
    split: Table
    features: Matrix
    candidates: Candidates
    learning: Learning
    seed: int

    @cached_property
    def prepared(self) -> PreparedFold:
        clinical = self.cohort.covariates(self.learning.clinical)
        return PreparedFold(
            Fold(self.split, self.seed), self.features, clinical, self.learning, self.candidates
        )
