"""How the models of a fold, and their rivals, score all of its samples."""

from collections.abc import Container, Mapping

import numpy as np
import pandas as pd

from genewinnow.evaluate.fold_data import FoldData
from genewinnow.evaluate.scores import Scored, Scores
from genewinnow.search.baselines.random_signatures import random_scores
from genewinnow.search.baselines.rivals import Baseline, fit_baselines
from genewinnow.search.candidates import random_set_scores
from genewinnow.search.curve import SurvivalCurve, cross_fit
from genewinnow.search.objective import Objective, clinical_weights
from genewinnow.search.signature import Signature

COMBINED = "combined"
COMBINED_ALIAS = "clinical+score"  # where a model of evaluate.given has taken that name


def combined_among(models: Container[str]) -> str:
    """What the Cox model of the clinical columns and the headline score is called."""
    return COMBINED_ALIAS if COMBINED_ALIAS in models else COMBINED


class PreparedFold(FoldData):
    def scores(self, signatures: Mapping[str, Signature], headline: str, out_of_fold: np.ndarray) -> Scores:
        """Of all samples, by each signature and `combined`. `out_of_fold` is the headline's inner scores."""
        scored = {}
        for name, model in signatures.items():
            assert model.curve is not None
            scored[name] = Scored(
                model.score(self.features.padded(pd.Index(model.inputs))), model.threshold, model.curve
            )
        if len(self.covariates):
            name = COMBINED_ALIAS if COMBINED in scored else COMBINED
            scored[name] = self._combined(scored[headline], out_of_fold)
        return Scores.of(self.features.samples, scored)

    def baselines(self, size: int) -> tuple[Scores, list[Baseline]]:
        """`size` is the most features of the lasso. No baseline is adjusted for the clinical columns."""
        plain = Objective.of(self.outcome, self.learning.objective)
        found = fit_baselines(
            self.searched, self.columns, self.outcome, plain, self.encoded[0], size, self.fold.seed
        )
        scored = {
            rival.model: self._scored(rival.score, rival.threshold, rival.out_of_fold) for rival in found
        }
        return Scores.of(self.features.samples, scored), found

    def random_scores(self, size: int, count: int) -> np.ndarray:
        """Signatures × all samples. Against candidates, each comes from a random set of their size."""
        plain, seed = Objective.of(self.outcome, self.learning.objective), self.fold.seed
        if self.candidates is None or not self.learning.random_sets:
            return random_scores(self.searched, self.columns, plain, size, count, seed)
        return random_set_scores(
            self.features, self.columns, plain, (size, len(self.searched.features)), count, seed
        )

    def _combined(self, headline: Scored, out_of_fold: np.ndarray) -> Scored:
        """The score's weight is fitted to inner scores, as its own training scores would earn too much."""
        known = np.vstack([self.covariates[:, self.columns], out_of_fold])

        def weights(mask: np.ndarray) -> np.ndarray:
            found = clinical_weights(known[:, mask], self.outcome[mask])
            return (
                found
                if found[-1] > 0
                else np.append(clinical_weights(known[:-1, mask], self.outcome[mask]), 0)
            )

        final = weights(np.ones(len(out_of_fold), bool))
        score = final @ np.vstack([self.covariates, headline.curve.scale(headline.score)])
        inner = cross_fit(self.outcome, self.fold.seed, lambda mask: {COMBINED: weights(mask) @ known})
        return self._scored(score, float(np.median(final @ known)), inner.get(COMBINED, 0 * out_of_fold))

    def _scored(self, score: np.ndarray, threshold: float, out_of_fold: np.ndarray) -> Scored:
        return Scored(score, threshold, SurvivalCurve.fit(self.outcome, score[self.columns], out_of_fold))
