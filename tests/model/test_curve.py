"""Survival curves, against lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from genewinnow.model.curve import Scale
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.stats.outcome import Outcome
from support.survival_cohorts import cohort

MATRIX, SPLIT = cohort(features=1, patients=300, effect=1.0)
SCORE, OUTCOME = MATRIX.values[0].astype(float), Outcome.of(SPLIT)


def curve_of(score, outcome=OUTCOME):
    return fit_curve(outcome, Scale.of(score), Scale.of(score)(score))


@pytest.mark.parametrize("years", [2, 6, 15])
def test_survival_at_each_horizon_is_a_cox_models(years):
    years = SPLIT["time"][SPLIT["time"] <= years].max()  # lifelines interpolates between the times
    table = SPLIT[["time", "event"]].assign(score=Scale.of(SCORE)(SCORE))
    expected = CoxPHFitter().fit(table, "time", "event").predict_survival_function(table, [years]).iloc[0]
    assert curve_of(SCORE).survival(SCORE, years) == pytest.approx(expected.to_numpy(), abs=0.005)


def test_a_divisor_near_zero_does_not_flatten_the_curve():
    training = SCORE.copy()
    training[:3] = -np.inf, np.nan, 1e30
    chances = curve_of(training).survival(pd.Series([-np.inf, -1.5, np.nan, 1.5, 1e20]), 10)
    assert chances[0] >= chances[1] > 0.8 > chances[2] > 0.3 > chances[3] >= chances[4] > 0


@pytest.mark.parametrize("score", [0 * SCORE, np.nan * SCORE, -SCORE])
def test_a_score_that_says_nothing_or_the_opposite_gives_the_training_share(score):
    poor = SCORE > 0.5
    assert curve_of(score, Outcome.classes(poor)).survival([1.0, 2.0], 0) == pytest.approx(1 - poor.mean())
