import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import as_integrated_brier_score_scorer, concordance_index_censored
from sksurv.util import Surv

from genewinnow import GenewinnowError, WinnowClassifier, WinnowSelector, WinnowSurvival
from support.planted import shifted, survival

SMALL = {"grid": (64, 64), "tile": 16}
TINY = {"grid": (16, 16), "tile": 8, "generations": 2, "passes": [{"runs": 1, "top": 2}]}


def table(**planted):
    values, poor = shifted(features=200, patients=120, **planted)
    return pd.DataFrame(values.T + 8, columns=[f"g{i}" for i in range(200)]), np.where(poor, "poor", "good")


def patients(count, effect=0.7, seed=0):
    """Two features act on the hazard. Times are rounded, so that some tie."""
    X = pd.DataFrame(np.random.default_rng(seed).normal(8, 1, (count, 100))).add_prefix("g")
    outcome = survival(effect * (X["g0"] - X["g1"]).to_numpy(), seed)
    return X, Surv.from_arrays(outcome.event, outcome.time.round(2))


def test_the_selector_works_in_a_pipeline():
    X, y = table(planted=3, shift=2)
    pipeline = make_pipeline(WinnowSelector(**SMALL), LogisticRegression())
    assert cross_val_score(pipeline, X, y, cv=3, scoring="roc_auc").mean() > 0.9
    assert {"g0", "g1", "g2"} <= set(pipeline.fit(X, y)[0].get_feature_names_out())


def test_the_classifier_predicts_new_samples_and_shows_its_formula():
    (X, y), (new, truth) = table(planted=3, shift=2), table(planted=3, shift=2, seed=1)
    classifier = WinnowClassifier(**SMALL).fit(X, y)
    assert classifier.score(new, truth) > 0.85
    assert "[g0]" in classifier.formula_


def test_the_selector_takes_a_survival_outcome():
    pipeline = make_pipeline(WinnowSelector(**SMALL), CoxPHSurvivalAnalysis()).fit(*patients(200))
    assert {"g0", "g1"} <= set(pipeline[0].get_feature_names_out())
    assert pipeline.score(*patients(500, seed=1)) > 0.66


def test_a_survival_model_orders_new_patients_and_is_calibrated_on_them():
    model, (new, truth) = WinnowSurvival(**SMALL).fit(*patients(400)), patients(2000, seed=1)
    assert {"g0", "g1"} <= set(model.inputs_)
    peer = concordance_index_censored(truth["event"], truth["time"], model.predict(new))[0]
    assert model.score(new, truth) == pytest.approx(peer)
    assert peer > 0.7
    functions = pickle.loads(pickle.dumps(model)).predict_survival_function(new)
    true_chances = np.exp(-0.5 * np.exp(0.7 * (new["g0"] - new["g1"])))
    assert np.abs([function(0.5) for function in functions] - true_chances).mean() < 0.06
    chances = model.predict_survival_function(new, return_array=True)
    np.testing.assert_array_equal(functions[7](model.unique_times_), chances[7])
    assert functions[7](-1) == 1
    with pytest.raises(ValueError, match="followed until"):
        functions[7](1e9)


def test_on_noise_the_curves_do_not_follow_the_overfitted_score():
    spreads = []
    for seed in range(4):
        X, y = patients(150, effect=0, seed=seed)
        model = WinnowSurvival(**SMALL).fit(X, y)
        assert model.score(X, y) > 0.6
        spreads.append(np.std([function(0.5) for function in model.predict_survival_function(X)]))
    assert np.median(spreads) < 0.06


def test_a_survival_pipeline_is_tuned_by_scikit_survivals_brier_score():
    pipeline = make_pipeline(StandardScaler(), WinnowSurvival(**TINY))
    scorer = as_integrated_brier_score_scorer(pipeline, times=[0.1, 0.3, 0.5])
    X, y = patients(120)
    y["event"][y["time"] >= 1], y["time"] = True, y["time"].clip(0, 1)  # each fold must reach the last time
    tuned = GridSearchCV(scorer, {"estimator__winnowsurvival__model": ["committee", "paper"]}, cv=2).fit(X, y)
    assert (tuned.cv_results_["mean_test_score"] > -0.25).all()


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.arange(4.0), "structured array"),
        (np.rec.fromarrays([[1, 0, 1, 0], [1.0, 2, 3, 4]]), "as a boolean"),
        (np.rec.fromarrays([[1.0, 2, np.nan, 4], [True] * 4]), r"y\[2\] has the time nan"),
        (np.rec.fromarrays([[True] * 4, [1, -2, 3, 4]]), r"y\[1\] has the time -2"),
        (np.rec.fromarrays([[False] * 4, [1.0, 2, 3, 4]]), "no event"),
    ],
)
def test_a_bad_survival_outcome_is_explained(y, cause):
    with pytest.raises(GenewinnowError, match=cause):
        WinnowSurvival(**TINY).fit(np.eye(4), y)


@pytest.mark.parametrize("estimator", [WinnowClassifier, WinnowSelector, WinnowSurvival])
def test_every_parameter_and_method_is_documented(estimator):
    assert all(name in estimator.__doc__ for name in estimator().get_params())
    methods = [method for name, method in vars(estimator).items() if not name.startswith(("_", "set_"))]
    assert all(
        "Parameters" in method.__doc__ and "Returns" in method.__doc__
        for method in filter(inspect.isfunction, methods)
    )


@parametrize_with_checks([WinnowSelector(**TINY), WinnowClassifier(**TINY)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)  # raises AssertionError on a breach


def test_probabilities_are_calibrated_on_new_samples_of_uneven_classes():
    def drawn(seed, count):
        random = np.random.default_rng(seed)
        X = random.normal(8, 1, (count, 30))
        chance = 1 / (1 + np.exp(1.5 - 1.5 * (X[:, 0] - 8)))
        return X, random.random(count) < chance, chance

    (X, y, _), (new, _, truth) = drawn(0, 400), drawn(1, 1000)
    model = WinnowClassifier(n_genes=2, **SMALL).fit(X, y)
    assert len(model.signature_.inputs) <= 2
    assert np.abs(model.predict_proba(new)[:, 1] - truth).mean() < 0.06


def test_the_cumulative_hazard_is_that_of_the_survival_function():
    X, y = patients(100)
    model = WinnowSurvival(**TINY).fit(X, y)
    hazard, chance = model.predict_cumulative_hazard_function(X)[3], model.predict_survival_function(X)[3]
    assert np.exp(-hazard([-1, 0.3, 1])) == pytest.approx(chance([-1, 0.3, 1]))
