"""A fold with its features, and what a search may learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.config.search import Learning
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.outcome import Outcome
from genewinnow.errors import GenewinnowError
from genewinnow.evaluate.folds import Fold
from genewinnow.prepare.covariates import encode
from genewinnow.search.objective import Objective
from genewinnow.search.training import Training


@dataclass(frozen=True)
class FoldData:
    fold: Fold
    features: FeatureMatrix  # of all samples, from a preparer that was fitted to the fold's training ones
    clinical: pd.DataFrame  # by sample
    learning: Learning
    candidates: Sequence[str] | None = None

    @cached_property
    def trained_on(self) -> pd.DataFrame:
        training = self.fold.training
        return training if self.learning.objective == "survival" else training.dropna(subset="label")

    @cached_property
    def columns(self) -> np.ndarray:
        """The training patients' places among all samples."""
        return self.features.samples.get_indexer(self.trained_on["sample"])

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.of(self.trained_on)

    @cached_property
    def encoded(self) -> tuple[pd.DataFrame, list[str]]:
        """The clinical columns of all samples as numbers, and sentences on how they were made."""
        return encode(
            self.clinical.reindex(self.features.samples.rename("sample")), self.trained_on["sample"]
        )

    @cached_property
    def covariates(self) -> np.ndarray:
        """Terms × all samples."""
        return self.encoded[0].to_numpy(float).T

    @cached_property
    def objective(self) -> Objective:
        if self.learning.adjust and not len(self.covariates):
            raise GenewinnowError("gp.adjust needs clinical columns. Name some in evaluate.clinical.")
        adjusted_for = self.covariates[:, self.columns] if self.learning.adjust else None
        return Objective.of(self.outcome, self.learning.objective, adjusted_for)

    @cached_property
    def searched(self) -> FeatureMatrix:
        """The features that models may use."""
        names = self.features.features
        return self.features.select(None if self.candidates is None else names[names.isin(self.candidates)])

    @cached_property
    def training(self) -> Training:
        return Training(self.searched.select(samples=self.trained_on["sample"]), self.outcome, self.objective)
