import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from genewinnow.search.objective import Objective
from genewinnow.search.ridge import DENSE_VARIANCE, fit_ridge
from genewinnow.search.space import FULL_RIDGE, Space
from genewinnow.stats.outcome import Outcome
from support.planted import as_matrix, shifted, survival


def ridge_of(values, outcome):
    space = Space(as_matrix(values), FULL_RIDGE)
    return fit_ridge(space, space.screen(space.rows), Objective(outcome))


@pytest.mark.parametrize("features", [80, 500])
def test_with_no_standout_it_is_scikit_learns_ridge(features, monkeypatch):
    monkeypatch.setattr("genewinnow.search.ridge.LEAST_CHANCE", 1)
    monkeypatch.setattr("genewinnow.search.ridge.LOG_FACTORS", np.zeros(1))
    values, poor = np.random.default_rng(0).uniform(size=(features, 120)), np.arange(120) % 3 == 0
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    peer = LogisticRegression(C=2 * DENSE_VARIANCE / features, tol=1e-10).fit(values.T, poor)
    assert ridge_of(values, Outcome.classes(poor)).weights == pytest.approx(peer.coef_[0], abs=1e-5)


def test_a_standout_is_spared_the_penalty():
    values = np.random.default_rng(0).standard_normal((2000, 300))
    weights = ridge_of(values, survival(0.8 * values[5])).weights
    assert 0.6 < weights[5] < 1.2  # a Cox weight grows somewhat beside terms that fit noise
    assert np.abs(np.delete(weights, 5)).max() < 0.1


def test_left_out_scores_are_near_those_of_refits():
    random = np.random.default_rng(0)
    hidden = random.standard_normal(60)
    values, outcome = random.standard_normal((400, 60)) + 0.3 * hidden, survival(hidden)
    ridge, refitted = ridge_of(values, outcome), []
    for others in ~np.eye(60, dtype=bool):
        refit = ridge_of(values[:, others], outcome[others])
        refitted.append(
            refit.weights / refit.screen.spreads @ (values[:, ~others][:, 0] - values.mean(axis=1))
        )
    assert np.corrcoef(ridge.left_out_scores, refitted)[0, 1] > 0.95
    assert np.corrcoef(ridge.scores, refitted)[0, 1] < 0.85


def test_genes_that_stand_out_together_share_the_weight():
    values, poor = shifted(5000, 100, planted=6, shift=1.6)
    weights = ridge_of(values, Outcome.classes(poor)).weights
    assert weights[:6].min() > max(weights[:6].max() / 4, np.abs(weights[6:]).max())


def test_the_penalty_grows_when_many_patients_show_that_most_features_are_idle():
    values = np.random.default_rng(0).standard_normal((300, 600))
    idle, active = (ridge_of(values, survival(effect * values.sum(axis=0))) for effect in (0, 0.08))
    assert np.abs(idle.weights).mean() < 0.02  # unpenalised, they would average 0.8 / √(300 events) or more
    assert active.weights.mean() > 2 * np.abs(idle.weights).mean()
