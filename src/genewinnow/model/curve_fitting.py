"""Fits a model's survival curve. Scoring needs none of this, nor SciPy."""

import numpy as np

from genewinnow.model.curve import Competing, Errors, Scale, SurvivalCurve
from genewinnow.stats.absolute_risk import breslow
from genewinnow.stats.likelihood import CoxLoss, LogisticLoss, fit, loss_of
from genewinnow.stats.outcome import Outcome

MOST_STEPS = 400  # of a stored curve
SLOPE_RIDGE = 1e-3  # keeps the slope finite where a score parts the outcomes completely


def fit_curve(
    outcome: Outcome, scale: Scale, out_of_fold: np.ndarray, terms: np.ndarray | None = None
) -> SurvivalCurve:
    """`out_of_fold` comes from `cross_fit`. `terms` (× patients) are the model's clinical ones, if any.

    A slope below 0 is chance, and would turn the order round.
    """
    slope = rounded(max(fit(out_of_fold[None], loss_of(outcome), SLOPE_RIDGE).weights[0], 0.0))
    score = slope * out_of_fold
    if outcome.time is None:
        odds = LogisticLoss(Outcome.classes(outcome.event)).log_odds(score)
        return SurvivalCurve(scale, slope, rounded(np.mean(odds - score).round(9)))
    steps = np.unique(outcome.time[outcome.ended])
    times = np.union1d(steps[:: max(1, -(-len(steps) // MOST_STEPS))], [outcome.time.max()])
    hazards, errors = _baseline(outcome, score, out_of_fold, times, SLOPE_RIDGE * len(outcome))
    competing = None
    if outcome.competing is not None:
        terms = np.zeros((0, len(outcome))) if terms is None else terms
        competing = _competing(outcome.of_competing(), out_of_fold, terms, times)
    return SurvivalCurve(scale, slope, 0.0, tuple(times.tolist()), hazards, errors, competing)


def _competing(outcome: Outcome, scaled: np.ndarray, terms: np.ndarray, times: np.ndarray) -> Competing:
    """`outcome` has the competing events as its events. The ridge is a prior SD of 1 for each weight."""
    columns = np.vstack([scaled, terms])
    slope, *weights = _stored(fit(columns, CoxLoss(outcome), 1 / len(outcome)).weights.round(9))
    log_hazard = np.array([slope, *weights]) @ columns
    hazards, errors = _baseline(outcome, log_hazard, log_hazard if weights else scaled, times, 1.0)
    return Competing(slope, hazards, tuple(weights), errors)


def _baseline(
    outcome: Outcome, log_hazard: np.ndarray, covariate: np.ndarray, times: np.ndarray, ridge: float
) -> tuple[tuple[float, ...], Errors]:
    found = breslow(outcome, log_hazard, covariate, times)
    information = len(outcome) * CoxLoss(outcome).curvature(log_hazard, covariate[None]).item() + ridge
    errors = Errors(rounded(1 / information), _stored(found.variances), _stored(found.drifts.round(9)))
    return _stored(found.hazards), errors


def _stored(values: np.ndarray) -> tuple[float, ...]:
    return tuple(map(rounded, values))


def rounded(value: float) -> float:
    """So that the last bits of a processor's exp and log do not reach a model's file."""
    return float(f"{value:.8g}") + 0.0
