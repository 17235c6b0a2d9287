"""A cohort as one set of training patients prepares it, and what a search may learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genewinnow.config.search import Learning
from genewinnow.data.arms import Arms
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.prepare.covariates import Encoder
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Preparer
from genewinnow.search.objective import Objective
from genewinnow.search.training import Training
from genewinnow.stats.outcome import Outcome
from genewinnow.training.setup import Setup


@dataclass(frozen=True)
class Fold:
    """`patients` has the columns of split.tsv. Whoever is not in the set `train` is tested."""

    patients: pd.DataFrame
    seed: int

    @property
    def training(self) -> pd.DataFrame:
        return self.patients[self.patients["set"] == "train"]


@dataclass(frozen=True)
class Prepared:
    fold: Fold
    features: FeatureMatrix  # of all samples
    clinical: pd.DataFrame  # by sample
    learning: Learning
    candidates: Sequence[str] | None = None
    preparer: Preparer | None = None  # that made the features; it was fitted to the training patients
    arms: Arms | None = None
    prior: pd.Series | None = None

    @classmethod
    def of(cls, setup: Setup, fold: Fold, features: FeatureMatrix | None = None) -> Self:
        """The workflow has stored the final models' `features` already."""
        cohort, method, preparer = setup.cohort, setup.method, None
        if features is None:
            preparer = fit_preparer(cohort, fold.training["sample"].tolist(), method.chips, setup.work)
            features = preparer.transform(cohort.measurements, setup.work)
        clinical = cohort.covariates(method.learning.clinical)
        return cls(
            fold, features, clinical, method.learning, setup.candidates, preparer, setup.arms, setup.prior
        )

    @cached_property
    def trained_on(self) -> pd.DataFrame:
        training = self.fold.training
        return training if self.learning.objective == "survival" else training.dropna(subset="label")

    @cached_property
    def columns(self) -> np.ndarray:
        """Their places among all samples."""
        return self.features.samples.get_indexer(self.trained_on["sample"])

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome.of(self.trained_on)

    @cached_property
    def encoding(self) -> tuple[Encoder, list[str]]:
        """With sentences on how the clinical columns become numbers."""
        clinical = self.clinical.reindex(self.features.samples)
        return Encoder.fit(clinical, self.trained_on["sample"], self.fold.patients)

    @cached_property
    def encoded(self) -> pd.DataFrame:
        """The clinical terms of all samples."""
        return self.encoding[0].transform(self.clinical.reindex(self.features.samples.rename("sample")))

    @cached_property
    def covariates(self) -> np.ndarray:
        """Terms × all samples."""
        return self.encoded.to_numpy(float).T

    @cached_property
    def objective(self) -> Objective:
        if self.learning.adjust and not len(self.covariates):
            raise GenewinnowError("gp.adjust needs clinical columns. Name some in evaluate.clinical.")
        adjusted_for = self.covariates[:, self.columns] if self.learning.adjust else None
        return Objective.of(self.outcome, self.learning.objective, adjusted_for, self.prior)

    @cached_property
    def searched(self) -> FeatureMatrix:
        """The features that models may use."""
        names = self.features.features
        return self.features.select(None if self.candidates is None else names[names.isin(self.candidates)])

    @cached_property
    def training(self) -> Training:
        return Training(self.searched.select(samples=self.trained_on["sample"]), self.outcome, self.objective)

    def curve(
        self, scores: np.ndarray, inner: np.ndarray | None = None, is_clinical: bool = False
    ) -> SurvivalCurve | None:
        """From a model's `scores` of all samples, and the `inner` scores of the patients who shaped it.

        The clear outcomes alone do not stand for a cohort. Where only they may train, there is no curve.
        """
        patients, training = self.fold.patients, self.fold.training
        followed = patients[patients["sample"].isin(self.features.samples)].dropna(subset=["time", "event"])
        if not self.learning.every_patient_trains and followed["label"].isna().any():
            return None
        scale = Scale.of(scores[self.columns])
        unseen = scale(scores)
        if inner is not None:
            unseen[self.columns] = inner
        places = self.features.samples.get_indexer(training["sample"])
        terms = self.covariates[:, places] if is_clinical else None
        return fit_curve(Outcome.of(training), scale, unseen[places], terms)
