"""Whether a treatment's effect changes with a score. `treated` is 1 or 0, and `known` is terms × patients."""

import numpy as np

from genewinnow.stats.cox import Regression
from genewinnow.stats.likelihood import fit, loss_of, score_test
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import reassign
from genewinnow.stats.risk_sets import sum_by

RIDGE = 0.1  # as a prior's precision: it only keeps the weights finite


def within_strata(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Less each stratum's mean, so that a treatment that works better in one batch is no interaction."""
    stratum = np.unique(outcome.stratum, return_inverse=True)[1]
    return values - (sum_by(stratum, values) / np.bincount(stratum))[..., stratum]


def interaction_terms(
    outcome: Outcome, treated: np.ndarray, scores: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """The known terms, the treatment, the scores and last their products with it."""
    scores, arm = within_strata(np.atleast_2d(scores), outcome), treated - treated.mean()
    return np.vstack([known, arm, scores, scores * arm])


def interaction(outcome: Outcome, treated: np.ndarray, score: np.ndarray, known: np.ndarray) -> Regression:
    """Its last term is the product."""
    return Regression(outcome, interaction_terms(outcome, treated, score, known))


def benefit_z(outcome: Outcome, treated: np.ndarray, score: np.ndarray, known: np.ndarray) -> float:
    """The score test of the product. Above 0, the treatment does more good at a higher score."""
    terms = interaction_terms(outcome, treated, score, known)
    return -score_test(outcome, terms[:-1], terms[-1])


def fitted_residuals(outcome: Outcome, terms: np.ndarray) -> np.ndarray:
    """Events seen less those that a regression on the terms expects."""
    loss = loss_of(outcome)
    return loss.residuals(fit(terms, loss, RIDGE / len(outcome)).weights @ terms)


def reassign_arms(
    outcome: Outcome, treated: np.ndarray, known: np.ndarray, group: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Arms that are as likely as the true ones if the treatment has the same effect in everyone.

    Under that Cox model, the log odds of having been treated are linear in the event and in the patient's
    cumulative hazard. Arms swap at those odds, so the prognosis and the treatment's main effect both stay.
    """
    expected = outcome.event - fitted_residuals(outcome, known)
    terms = np.vstack([known, outcome.event, expected])
    arms = Outcome(treated == 1, None, treated, outcome.stratum)
    log_odds = fit(terms, loss_of(arms), RIDGE / len(arms)).weights @ terms
    return treated[reassign(arms, group, log_odds.round(6), random)]
