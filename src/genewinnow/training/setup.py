"""What all folds of one cohort share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from genewinnow.backends import Backend, choose_backend
from genewinnow.config.method import Method
from genewinnow.data.arms import Arms
from genewinnow.data.cohort import Cohort
from genewinnow.prepare.preparer import Work
from genewinnow.search.gp.engine import DEVICE_CHECK


@dataclass(frozen=True)
class Setup:
    cohort: Cohort
    method: Method
    candidates: Sequence[str] | None = None  # the features that models may use, if not all
    work: Work = field(default_factory=lambda: Work(Path()))  # only chips use its folder
    device: str = "cpu"
    prior: pd.Series | None = None  # a z-score from other patients, by feature, for those that have one

    @cached_property
    def arms(self) -> Arms | None:
        return Arms.of(self.cohort)

    @cached_property
    def backend(self) -> Backend:
        return choose_backend(self.device, self.work.threads, DEVICE_CHECK)


def z_by_feature(prior: pd.DataFrame | None) -> pd.Series | None:
    """From the rows of genes/prior.tsv."""
    return None if prior is None else prior.set_index("feature")["z"].astype(float)
