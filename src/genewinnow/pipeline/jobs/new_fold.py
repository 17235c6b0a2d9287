"""A fold whose features are prepared anew, from its own training samples."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from genewinnow.backends import Backend, choose_backend
from genewinnow.config.chips import Chips
from genewinnow.config.search import Learning
from genewinnow.evaluate.folds import Fold
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.formats.output import scratch_beside
from genewinnow.pipeline.jobs.inputs import Candidates, Layouts, OwnCohort
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Work
from genewinnow.progress import quiet
from genewinnow.search.gp.engine import DEVICE_CHECK


@dataclass
class NewFold:
    cohort: OwnCohort
    reference: Path | None  # a fixed one
    layouts: Layouts
    candidates: Candidates
    chips: Chips
    learning: Learning
    device: str
    threads: int

    def backend(self) -> Backend:
        return choose_backend(self.device, self.threads, DEVICE_CHECK)

    @contextmanager
    def prepared(self, fold: Fold, output: Path) -> Iterator[PreparedFold]:
        """Features too large for the memory lie beside `output` meanwhile."""
        with scratch_beside(output) as folder:
            work, rules = Work(folder, self.threads, self.layouts), self.chips.with_reference(self.reference)
            with quiet():  # the final fold gives the same warnings
                preparer = fit_preparer(self.cohort, fold.training["sample"].tolist(), rules, work)
                features = preparer.transform(self.cohort.measurements, work)
            yield PreparedFold(
                fold, features, self.cohort.covariates(self.learning.clinical), self.learning, self.candidates
            )
