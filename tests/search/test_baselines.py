"""The baselines equal their peers, find a planted feature, and never see held-out patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import inner_folds
from genewinnow.search.baselines import penalised, solver, training
from genewinnow.search.baselines.fitting import fit_baselines
from genewinnow.search.baselines.random_signatures import random_scores
from genewinnow.search.objective import Objective
from genewinnow.stats.outcome import Outcome
from support.survival_cohorts import cohort

pytestmark = pytest.mark.filterwarnings("error")

MATRIX, SPLIT = cohort(features=400, effect=2.0)
MATRIX.values[1:10] += MATRIX.values[0]
AGE = pd.DataFrame({"age": MATRIX.values[1] / 2**0.5}, index=MATRIX.samples, dtype=float)
EVERYONE = Outcome.survival(np.ceil(SPLIT["time"]), SPLIT["event"])
TRAINING, HELD_OUT = np.arange(159, 69, -1), np.arange(70)
TIMES, CLASSES = EVERYONE[TRAINING], Outcome.classes(EVERYONE.event[TRAINING])
VALUES = training.Standardised.of(MATRIX.values, TRAINING).training
X, Y = VALUES.T.astype(float), Surv.from_arrays(TIMES.event, TIMES.time)
MASKS = inner_folds(TIMES, 1)


def fitted(outcome, matrix=MATRIX, columns=TRAINING, covariates=AGE, size=4):
    objective = Objective.of(outcome, "labels" if outcome.time is None else "survival")
    return {one.model: one for one in fit_baselines(matrix, columns, outcome, objective, covariates, size, 1)}


def c_index(outcome, score):
    return concordance_index_censored(outcome.event, outcome.time, score)[0]


def coxnet(l1_ratio, penalty, who=slice(None)):
    peer = CoxnetSurvivalAnalysis(l1_ratio=l1_ratio, alphas=[penalty], tol=1e-12)
    return peer.fit(X[who], Y[who]).coef_[:, 0]


@pytest.mark.parametrize("screen", [2, 100])
def test_elastic_net_equals_coxnet_however_narrow_the_screen(screen, monkeypatch):
    monkeypatch.setattr(solver, "FEWEST_JOINING", screen)
    net = penalised.elastic_net(VALUES, TIMES, MASKS)
    assert np.count_nonzero(net.weights) > 10
    assert net.weights == pytest.approx(coxnet(0.1, net.penalty), abs=1e-4)
    assert net.inner_scores[2] == pytest.approx(X @ coxnet(0.1, net.penalty, MASKS[2]), abs=1e-3)


@pytest.mark.parametrize("most_components", [0, 2000])
def test_ridge_equals_its_peers_with_or_without_components(most_components, monkeypatch):
    monkeypatch.setattr(penalised, "MOST_COMPONENTS", most_components)
    ridge = penalised.ridge(VALUES[:100], TIMES, MASKS)
    cox = CoxPHSurvivalAnalysis(alpha=ridge.penalty * 90).fit(X[:, :100], Y)
    assert ridge.weights == pytest.approx(cox.coef_, abs=1e-4)
    ridge = penalised.ridge(VALUES, CLASSES, MASKS)
    logistic = LogisticRegression(C=1 / (ridge.penalty * 90), tol=1e-10).fit(X, CLASSES.event)
    assert ridge.weights == pytest.approx(logistic.coef_[0], abs=1e-4)


@pytest.mark.parametrize("size", [1, 8, 20])
def test_lasso_equals_coxnet_at_the_size_asked(size):
    lasso = penalised.lasso(VALUES, TIMES, MASKS, size)
    assert np.count_nonzero(lasso.weights) == size
    assert lasso.weights == pytest.approx(coxnet(1.0, lasso.penalty), abs=1e-3)


def test_lasso_is_not_empty_when_the_best_feature_has_a_twin():
    assert np.flatnonzero(penalised.lasso(VALUES[[0, 0, 50]], TIMES, MASKS, 1).weights).tolist() == [0]


def test_tuning_shrinks_noise_harder_than_signal_but_never_to_nothing():
    for fit in (penalised.elastic_net, penalised.ridge):
        noise, signal = fit(VALUES[10:60], TIMES, MASKS), fit(VALUES[:50], TIMES, MASKS)
        assert 0 < np.std(noise.weights @ VALUES[10:60]) < np.std(signal.weights @ VALUES[:50]) / 3


def test_classifiers_equal_their_peers():
    found, poor = fitted(CLASSES), CLASSES.event
    best = np.argsort(-np.abs(ttest_ind(X[poor], X[~poor]).statistic))[:50]
    values = MATRIX.values[best].T.astype(float)
    values = (values - values[TRAINING].mean(axis=0)) / values[TRAINING].std(axis=0)
    known = values[TRAINING]
    machine = SVC(kernel="linear", class_weight="balanced", tol=1e-8).fit(known, poor)
    assert found["svm"].score == pytest.approx(machine.decision_function(values), abs=1e-3)
    votes = KNeighborsClassifier(5).fit(known, poor).predict_proba(values)[:, 1]
    assert found["knn"].score == pytest.approx(votes)
    within = poor.mean() * known[poor].var(axis=0) + (1 - poor.mean()) * known[~poor].var(axis=0)
    expected = values @ ((known[poor].mean(axis=0) - known[~poor].mean(axis=0)) / within)
    assert found["dlda_50"].score == pytest.approx(expected, abs=1e-6)
    midway = (expected[TRAINING][poor].mean() + expected[TRAINING][~poor].mean()) / 2
    assert found["dlda_50"].threshold == pytest.approx(midway, abs=1e-6)


def test_baselines_find_a_planted_feature():
    found = fitted(TIMES)
    assert " ".join(found) == "majority clinical elastic_net ridge lasso best_probe dlda_8 dlda_50 knn svm"
    assert np.ptp(found.pop("majority").score) == 0
    for baseline in found.values():
        assert c_index(EVERYONE[HELD_OUT], baseline.score[HELD_OUT]) > 0.65, baseline.model
        assert c_index(TIMES, baseline.out_of_fold) > 0.65, baseline.model
        assert 0.2 < np.mean(baseline.score >= baseline.threshold) < 0.8, baseline.model
    assert found["best_probe"].description.startswith("g0,")
    assert found["lasso"].inputs == 4


def test_out_of_fold_scores_of_noise_are_guesses():
    found = fitted(TIMES, MATRIX.select(MATRIX.features[10:]))
    for model in ("ridge", "dlda_50", "svm"):
        assert (
            c_index(TIMES, found[model].out_of_fold)
            < 0.62
            < 0.75
            < c_index(TIMES, found[model].score[TRAINING])
        )


@pytest.mark.parametrize(("poor", "high"), [(30, False), (45, False), (46, True)])
def test_majority_calls_everyone_the_commoner_class(poor, high):
    majority = fitted(Outcome.classes(np.arange(90) < poor), MATRIX.select(["g0"]))["majority"]
    assert set(majority.score >= majority.threshold) == {high}


def test_descriptions_count_one_feature_in_the_singular():
    found = fitted(TIMES, MATRIX.select(["g0"]))
    assert found["ridge"].description.startswith("Weights 1 of 1 feature.")
    assert found["svm"].description.endswith("on the 1 feature with the largest t statistic.")


def test_held_out_patients_shape_no_baseline():
    values = MATRIX.values.copy()
    values[:, HELD_OUT] = 100 * values[::-1, HELD_OUT]
    after = fitted(TIMES, FeatureMatrix(values, MATRIX.features, MATRIX.samples))
    for model, before in fitted(TIMES).items():
        assert (before.score[TRAINING] == after[model].score[TRAINING]).all()
        assert (before.out_of_fold == after[model].out_of_fold).all()
        assert before.threshold == after[model].threshold


@pytest.mark.parametrize(
    "outcome",
    [
        Outcome.classes([1, 0]),
        Outcome.classes([1, 1, 0, 0]),
        Outcome.classes([1, 0, 0, 0]),
        replace(Outcome.classes([1, 1, 0, 0]), stratum=np.array([0, 0, 1, 1])),
        Outcome.survival([1, 2, 3, 4], [0, 1, 0, 0]),
        Outcome.survival([1, 2, 3, 4], [0, 0, 0, 1]),
        Outcome.survival([2, 2, 2, 2], [1, 1, 1, 1]),
    ],
)
@pytest.mark.parametrize(("features", "constant"), [(6, 6), (2, 0), (60, 3)])
def test_degenerate_cohorts_give_finite_scores(outcome, features, constant):
    values = MATRIX.values[:features].copy()
    values[:constant] = 3.0
    matrix = FeatureMatrix(values, MATRIX.features[:features], MATRIX.samples)
    found = fitted(outcome, matrix, np.arange(len(outcome)), AGE[[]], size=8)
    assert "clinical" not in found
    for baseline in found.values():
        assert np.isfinite([*baseline.score, baseline.threshold, *baseline.out_of_fold]).all()


def test_random_signatures_weigh_features_by_their_classes_difference():
    values, poor = MATRIX.values[:3].astype(float), CLASSES.event
    difference = values[:, TRAINING[poor]].mean(axis=1) - values[:, TRAINING[~poor]].mean(axis=1)
    scores = random_scores(MATRIX.select(["g0", "g1", "g2"]), TRAINING, Objective(CLASSES), 5, 2, seed=1)
    assert scores == pytest.approx(np.array([difference @ values] * 2), abs=1e-5)


def test_random_signatures_of_noise_guess_and_follow_the_seed():
    noise = MATRIX.select(MATRIX.features[10:])
    first, again, other = (
        random_scores(noise, TRAINING, Objective(TIMES), 3, 100, seed) for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()
    found = [c_index(EVERYONE[HELD_OUT], score[HELD_OUT]) for score in first]
    assert np.mean(found) == pytest.approx(0.5, abs=0.03)
