"""From measurements to the features that a search sees. There is one preparer for each kind of data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import pandas as pd

from genewinnow.data.files import MatrixFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.prepare.soundness import Depth, Panel

if TYPE_CHECKING:
    from genewinnow.config.chips import Chips
    from genewinnow.prepare.studies import Platform

Data = TypeVar("Data")


@dataclass(frozen=True)
class Work:
    """Room for what does not fit the memory. Results that lie there last as long as the folder."""

    folder: Path
    threads: int = 1
    layouts: Mapping[str, Path] = field(default_factory=dict)  # by chip type, to fit probe sets
    for_new_samples: bool = True  # a fold's models meet none, so they need not learn what a sound one is like


@dataclass(frozen=True)
class Inputs:
    """The features of a batch of new samples, and what a reader of their scores must know."""

    matrix: FeatureMatrix
    notes: list[str]  # how they were prepared
    warnings: list[str] = field(default_factory=list)  # about the batch
    gaps: FeatureMatrix | None = None  # true where the average stands in for a missing value
    sample_warnings: Mapping[str, str] = field(default_factory=dict)  # a short sentence, by sample
    faults: Mapping[str, str] = field(default_factory=dict)  # why a sample can have no score
    matched: bool = False  # whether the samples set their own scale


class Expected(NamedTuple):
    """What a new sample's values should be like. The fields are those of `Checks`."""

    training: pd.DataFrame  # by feature: mean and sd; and, if they are known, low, high and missing
    has_level: bool = False  # whether all its values may be shifted
    log2: bool = False
    lowest: float | None = None
    least: float | None = None
    panel: Panel | None = None
    depth: Depth | None = None


class PreparerFiles(NamedTuple):
    description: Path  # JSON, with the kind and notes for people
    table: Path  # a row for each feature, where the kind needs one


class Preparer(ABC, Generic[Data]):
    """All that it knows comes from the training samples, so each sample is transformed on its own."""

    kind: ClassVar[str]
    needs_batch: ClassVar[bool] = False  # whether new samples must set their own scale

    @classmethod
    @abstractmethod
    def fit(cls, data: Data, training: Sequence[str], rules: "Chips", work: Work) -> Self: ...

    @abstractmethod
    def transform(self, data: Data, work: Work) -> FeatureMatrix:
        """The features of samples that were measured as the training samples were."""

    def write(self, data: Data, work: Work, files: MatrixFiles) -> None:
        self.transform(data, work).save(files)

    @abstractmethod
    def adapt(self, data: Data, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        """The features of samples from elsewhere. Only the lack of a `needed` one is an error."""

    @abstractmethod
    def expected(self) -> Expected: ...

    def platform(self, study: str) -> "Platform":
        raise GenewinnowError("--study is for a model that was trained on several `cohorts`. Leave it out.")

    @abstractmethod
    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, Data]]:
        """Users' files of new samples, in batches, each with a name for messages."""

    @abstractmethod
    def select(self, inputs: Sequence[str]) -> Self:
        """A preparer of just these features."""

    @abstractmethod
    def record(self, folder: Path) -> dict[str, Any]:
        """What a model file in `folder` stores."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        """Raises pydantic's ValidationError for a damaged record."""

    @abstractmethod
    def save(self, files: PreparerFiles) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, files: PreparerFiles) -> Self: ...
