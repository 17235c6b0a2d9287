"""The search for who benefits from a treatment.

It rewards the product of each patient's residual and their centred treatment (Tian et al. 2014), once the
prognosis is out of the residual. An interaction takes four times the events that a main effect does, so a
vote of programs or a ridge would mostly follow noise. This search takes one gene at a time, while one stands
out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from genewinnow.config.search import BENEFIT
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.formula import to_text
from genewinnow.model.signature import Signature
from genewinnow.search.gp.simplify import round_constants, weighted_sum
from genewinnow.search.objective import Objective
from genewinnow.search.ridge import STANDOUT_VARIANCE, fit_ridge, log_bayes_factors
from genewinnow.search.screen import associations, largest, spreads_of, standardise
from genewinnow.search.space import QUICK_RIDGE, Space
from genewinnow.stats.interaction import fitted_residuals, interaction_terms, within_strata
from genewinnow.stats.likelihood import fit, loss_of
from genewinnow.stats.outcome import Outcome

VARIANCE = 0.25  # the prior's, of the change in the treatment's log hazard ratio for each deviation of a gene
LEAST_CHANCE = 0.4  # that a further gene is real, for it to be taken
SHORTLIST = 300
EXPECTED_PROGNOSTIC, CLEAR_CHANCE, MOST_CLEAR = 6, 0.8, 8
FEWEST_FEATURES = 100  # among fewer, a gene is still no likelier to matter
FEWEST_PROGNOSTIC = 20  # that share the prior's half for prognostic genes


def prognosis(features: FeatureMatrix, training: FeatureMatrix, outcome: Outcome) -> np.ndarray:
    """Each sample's log hazard by a ridge on the `training` ones, as if it had not seen the sample itself."""
    objective = Objective(outcome)
    space = Space(training, QUICK_RIDGE)
    screen = space.screen(next(space.likeliest([objective.residuals])))
    ridge, means = fit_ridge(space, screen, objective), training.values[screen.rows].mean(axis=1, dtype=float)
    values = features.select(training.features[screen.rows]).values
    scores = ridge.weights / screen.spreads @ (values - means[:, None])
    scores[features.samples.get_indexer(training.samples)] = ridge.left_out_scores
    return scores.round(4)  # so that no last bit of a library decides a gene


@dataclass(frozen=True)
class BenefitSearch:
    """All that does not depend on the arms, and so serves any number of permutations."""

    training: FeatureMatrix
    outcome: Outcome
    known: np.ndarray  # terms × patients that predict the outcome in both arms
    most_inputs: int

    def model(self, treated: np.ndarray) -> Signature:
        """The score is the log ratio by which the treatment does better than in the average patient."""
        residuals, weight, contrast = self._fit(treated, np.zeros((0, len(treated))))
        slopes = associations(self.training.values, self._spreads, residuals * contrast).astype(float)
        odds = log_bayes_factors(slopes, weight @ contrast**2, VARIANCE) + self._log_prior
        listed = np.sort(largest((odds - odds.min() + 1) * (self._spreads > 0), SHORTLIST))
        genes, spreads = standardise(self.training.values[listed])
        chosen = self._choose(treated, within_strata(genes, self.outcome), self._log_prior[listed])

        terms = interaction_terms(self.outcome, treated, genes[chosen], self._known)
        weights = -fit(terms, loss_of(self.outcome), 1 / VARIANCE / len(treated)).weights[-len(chosen) :]
        names, weights = self.training.features[listed[chosen]], weights / spreads[chosen]
        formula = to_text(round_constants(weighted_sum(dict(zip(names, weights.tolist(), strict=True))), 3))
        median = np.median(Signature(BENEFIT, [formula]).score(self.training))
        return Signature(BENEFIT, [formula], round(float(median), 4) + 0.0)

    def _choose(self, treated: np.ndarray, genes: np.ndarray, log_prior: np.ndarray) -> list[int]:
        """The likeliest gene, and more while they are likely. Each that is found raises the hope of more."""
        chosen: list[int] = []
        kept, debt = 0, 0.0  # a gene that falls short stays if the next makes up for it
        while len(chosen) < min(self.most_inputs, len(genes), kept + 2):
            residuals, weight, contrast = self._fit(treated, genes[chosen])
            products, taken = genes * contrast, np.vstack([contrast, genes[chosen] * contrast])
            shared = products @ (taken * weight).T
            gram = (taken * weight) @ taken.T + 1e-6 * np.eye(len(taken))
            information = products**2 @ weight - np.vecdot(shared, np.linalg.solve(gram, shared.T).T)
            odds = log_bayes_factors(products @ residuals, information.clip(1e-9), VARIANCE) + log_prior
            odds[chosen] = -np.inf
            best = int(odds.astype(np.float32).argmax())
            chosen.append(best)
            debt += logit(LEAST_CHANCE) - odds[best] - np.log(len(chosen))
            if debt <= 0:
                kept, debt = len(chosen), 0.0
        return chosen[: max(kept, 1)]

    def _fit(self, treated: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With these genes' interactions: each patient's residual, information and centred treatment.

        It is centred by the information. The better arm has fewer events, so with a plain mean every
        prognostic gene would seem to tell the benefit.
        """
        residuals = fitted_residuals(
            self.outcome, interaction_terms(self.outcome, treated, genes, self._known)
        )
        weight, strata = self._information(residuals), self.outcome.stratum
        columns = np.vstack([self.known, strata == np.unique(strata)[:, None]])
        gram = (columns * weight) @ columns.T + 1e-3 * np.eye(len(columns))
        return residuals, weight, treated - np.linalg.solve(gram, (columns * weight) @ treated) @ columns

    def _information(self, residuals: np.ndarray) -> np.ndarray:
        expected = (self.outcome.event - residuals).clip(0)
        return expected if self.outcome.time is not None else expected * (1 - expected).clip(0)

    @cached_property
    def _spreads(self) -> np.ndarray:
        return spreads_of(self.training.values)

    @cached_property
    def _prognostic(self) -> tuple[np.ndarray, np.ndarray]:
        """The genes that are clearly prognostic, standardised; and beside those, each gene's chance of it."""
        values, clear = self.training.values, list[int]()
        while True:
            genes = standardise(values[clear])[0]
            residuals = fitted_residuals(self.outcome, genes)
            slopes = associations(values, self._spreads, residuals).astype(float)
            odds = log_bayes_factors(slopes, self._information(residuals).sum(), STANDOUT_VARIANCE)
            chances = expit(odds + np.log(EXPECTED_PROGNOSTIC / max(len(values), FEWEST_FEATURES)))
            best = int(odds.astype(np.float32).argmax())
            if chances[best] < CLEAR_CHANCE or len(clear) == MOST_CLEAR or best in clear:
                chances[clear] = 1
                return genes, chances
            clear.append(best)

    @cached_property
    def _known(self) -> np.ndarray:
        """A ridge shrinks the clear genes too much."""
        return np.vstack([self.known, self._prognostic[0]])

    @cached_property
    def _log_prior(self) -> np.ndarray:
        """A gene that acts in one arm alone looks prognostic in both together, so such genes get half."""
        chances = self._prognostic[1]
        return np.log(
            0.5 / max(len(chances), FEWEST_FEATURES) + 0.5 * chances / max(chances.sum(), FEWEST_PROGNOSTIC)
        )
