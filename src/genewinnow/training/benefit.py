"""The model `benefit`, from one set of training patients."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.data.arms import Arms
from genewinnow.model.signature import Signature
from genewinnow.search.benefit import BenefitSearch, prognosis
from genewinnow.search.objective import clinical_weights
from genewinnow.training.prepared import Prepared


@dataclass(frozen=True)
class BenefitTraining:
    """The prognosis is learnt with no regard to the arms, so it serves any permutation of them."""

    data: Prepared
    most_inputs: int

    @property
    def arms(self) -> Arms:
        assert self.data.arms
        return self.data.arms

    @cached_property
    def known(self) -> pd.DataFrame:
        """By sample: the clinical terms, and the genes' prognosis."""
        data = self.data
        genes = prognosis(data.searched, data.training.features, data.objective.outcome)
        return pd.concat([self.arms.beside(data.encoded), pd.Series(genes, data.encoded.index)], axis=1)

    @cached_property
    def risk(self) -> pd.Series:
        """Those as one score, for a test fold with few events."""
        terms = self.known.to_numpy(float).T
        weights = clinical_weights(terms[:, self.data.columns], self.data.objective.outcome)
        return pd.Series(weights @ terms, self.known.index)

    def model(self, treated: pd.Series | None = None) -> Signature | None:
        """`treated` is by sample, and by default the true arms. None unless a stratum holds both."""
        search = self._search
        arms = (self.arms.treated if treated is None else treated)[search.training.samples].to_numpy()
        shared = {*search.outcome.stratum[arms == 0]} & {*search.outcome.stratum[arms == 1]}
        if not (shared and search.outcome.event.any()):
            return None
        return replace(search.model(arms), arms=self.arms.names)

    @cached_property
    def _search(self) -> BenefitSearch:
        training = self.data.training.features
        has_arm = ~np.isnan(self.arms.of_samples(training.samples))
        samples = training.samples[has_arm]
        return BenefitSearch(
            training if has_arm.all() else training.select(samples=samples),
            self.data.objective.outcome[has_arm],
            self.known.loc[samples].to_numpy(float).T,
            self.most_inputs,
        )
