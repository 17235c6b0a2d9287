"""A `Setup`, and the final models' data, from the files of a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from genewinnow.config.method import Method
from genewinnow.formats.output import scratch_beside
from genewinnow.pipeline.inputs import Candidates, Layouts, Matrix, OwnCohort, PriorRows, Table
from genewinnow.prepare.kinds import load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup, z_by_feature

Method.model_rebuild()  # once, in the server that the jobs are forked from


@dataclass
class FinalFold:
    """The fold of the final models, whose features the workflow has already stored."""

    cohort: OwnCohort
    split: Table
    features: Matrix
    candidates: Candidates
    prior: PriorRows
    method: Method
    seed: int
    threads: int

    @cached_property
    def setup(self) -> Setup:
        return Setup(
            self.cohort,
            self.method,
            self.candidates,
            Work(Path(), self.threads),
            prior=z_by_feature(self.prior),
        )

    @cached_property
    def data(self) -> Prepared:
        return Prepared.of(self.setup, Fold(self.split, self.seed), features=self.features)

    def data_with(self, preparer: PreparerFiles) -> Prepared:
        return replace(self.data, preparer=load_preparer(preparer))


@dataclass
class NewFold:
    """A fold whose features are prepared anew, from its own training samples."""

    cohort: OwnCohort
    reference: Path | None  # a fixed one
    layouts: Layouts
    candidates: Candidates
    prior: PriorRows
    method: Method
    device: str
    threads: int

    @contextmanager
    def setup(self, output: Path) -> Iterator[Setup]:
        """Features too large for the memory lie beside `output` meanwhile."""
        method = self.method.model_copy(update={"chips": self.method.chips.with_reference(self.reference)})
        with scratch_beside(output) as folder:
            work = Work(folder, self.threads, self.layouts, for_new_samples=False)
            yield Setup(self.cohort, method, self.candidates, work, self.device, z_by_feature(self.prior))
