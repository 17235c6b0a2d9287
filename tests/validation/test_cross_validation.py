"""Folds, what a fold may see, and the tests and intervals that allow for folds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.stats import chi2

from genewinnow import Cohort, GenewinnowError
from genewinnow.config.evaluate import Design
from genewinnow.config.rounds import Round
from genewinnow.config.search import Budget, Learning
from genewinnow.config.settings import read_settings
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.likelihood import score_test
from genewinnow.stats.outcome import Outcome
from genewinnow.training.prepared import Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.baselines import baseline_scores, random_signature_scores
from genewinnow.validation.folds.design import final_split, fold_of
from genewinnow.validation.permutation import permute
from genewinnow.validation.run import run_fold
from support.folds import folds_of
from support.survival_cohorts import cohort, known_to_r

GP = {"grid": (32, 32), "tile": 16, "generations": 3, "passes": [{"runs": 1, "top": 4}]}
MATRIX, HALVES = cohort(features=60, patients=90, effect=1.5)
EVERYONE = HALVES.assign(set="train")
FOLDS = folds_of(EVERYONE, folds=3, repeats=2)
AGE = pd.DataFrame({"age": np.random.default_rng(1).normal(size=90)}, MATRIX.samples)


def test_repeats_draw_other_folds_and_the_seed_decides_them():
    first, second = (part["fold"].to_numpy() for _, part in FOLDS.groupby("repeat"))
    assert 0.4 < (first != second).mean() < 0.9
    again = folds_of(EVERYONE, folds=3)
    assert again["fold"].tolist() == first.tolist()


def test_the_users_own_folds_keep_their_names():
    own = pd.Series(["10", "2", "north"] * 30, MATRIX.samples)
    folds = folds_of(EVERYONE, own)
    tested = [fold_of(EVERYONE, folds, 1, number).patients.query("set == 'test'") for number in (1, 2, 3)]
    assert [set(own[patients["sample"]]) for patients in tested] == [{"2"}, {"10"}, {"north"}]


@pytest.mark.parametrize(
    ("split", "rules", "own", "message"),
    [
        (
            EVERYONE.assign(event=1.0 * (EVERYONE.index < 4)),
            {},
            None,
            "4 events among 90 patients, and 5 folds need",
        ),
        (EVERYONE, {"by": "cohort"}, None, "two or more studies"),
        (EVERYONE, {}, pd.Series("a", MATRIX.samples[1:]), "blank for 1 patient, such as 000"),
        (EVERYONE, {}, EVERYONE.set_index("sample")["event"], "training without fold 1.0 needs"),
    ],
)
def test_folds_that_cannot_work_are_refused(split, rules, own, message):
    with pytest.raises(GenewinnowError, match=message):
        folds_of(split, own, **rules)


def setup_with(values=MATRIX.values, patients=None, kind="matrix", given=None, **gp):
    clinical = (EVERYONE.assign(age=AGE["age"].to_numpy()) if patients is None else patients).set_index(
        "sample"
    )
    columns = {name: name for name in ("time", "event", "age")}
    expression = pd.DataFrame(values.T, MATRIX.samples, MATRIX.features)
    patients = Cohort.from_frames(expression, clinical[list(columns)], counts=kind == "counts", **columns)
    settings = read_settings({"cohort": patients.source, "gp": GP | gp, "evaluate": {"given": given or {}}})
    return Setup(patients, settings.method), final_split(patients, settings.sampling)


def fold_models(kind, objective, values, patients):
    """All that the first fold learns. The folds stay the same."""
    setup, split = setup_with(
        values, patients, kind, {"mine": "[g1]", "list": ["g1", "g2"]}, objective=objective, adjust=True
    )
    found = run_fold(setup, fold_of(split, FOLDS, 1, 1), 3)
    return found.scores.curves, found.chosen, found.scores.predictions([5]).set_index("sample")


@pytest.mark.parametrize(("kind", "objective"), [("matrix", "survival"), ("counts", "labels")])
def test_no_test_patient_shapes_a_model_a_baseline_or_a_curve(kind, objective):
    random, patients = np.random.default_rng(2), EVERYONE.assign(age=AGE["age"].to_numpy().round(2) + 50)
    values = np.rint(2 ** (MATRIX.values + 8))
    witness, *others = np.flatnonzero(FOLDS.query("repeat == 1")["fold"] == 1)
    changed, other_patients = values.copy(), patients.copy()
    changed[:, others] = random.integers(0, 9000, (60, len(others)))
    other_patients.loc[others, ["time", "event", "age"]] = random.permutation(
        patients[["time", "event", "age"]]
    )[: len(others)]
    before = fold_models(kind, objective, values, patients)
    after = fold_models(kind, objective, changed, other_patients)
    assert before[0] == after[0]
    assert {"compact", "mine", "combined", "clinical", "ridge"} <= before[0].keys()
    pd.testing.assert_frame_equal(before[1], after[1])
    pd.testing.assert_frame_equal(*(found[2].loc[MATRIX.samples[witness]] for found in (before, after)))
    assert not before[2].equals(after[2])


def prepared_fold(**changes):
    prepared = Prepared(fold_of(EVERYONE, FOLDS, 1, 1), MATRIX, AGE, Learning(objective="survival"))
    return replace(prepared, **changes)


def test_a_fold_that_keeps_nothing_stops_the_run_and_names_the_setting():
    setup, split = setup_with(passes=[{"runs": 1, "min_uses": 99}])
    with pytest.raises(GenewinnowError, match="Lower min_uses"):
        run_fold(setup, fold_of(split, FOLDS, 1, 1), 3)


def test_candidates_limit_the_search_and_the_baselines():
    (setup, split), candidates = setup_with(), ["g3", "g4", "g5", "dropped in this fold"]
    found = run_fold(replace(setup, candidates=candidates), fold_of(split, FOLDS, 1, 1), 50)
    assert set(found.chosen["feature"]) <= {"g3", "g4", "g5"}
    described = baseline_scores(prepared_fold(candidates=candidates), 8)[1]["baselines"]
    assert max(baseline["inputs"] for baseline in described) == 3
    assert 0 < (found.random > 0.72).mean() < 0.2  # one set in twenty holds the planted gene


def test_true_outcomes_beat_every_shuffle():
    plan = Round(blocks={1: 3}, tests=["c_index", "added_value"])
    trials = permute(
        *setup_with(),
        FOLDS,
        Design(seed=1, limits={}, cv={"folds": 2}, objective="survival"),
        Budget(),
        plan,
        1,
    )
    values = trials.pivot(index="permutation", columns="metric", values="value")
    assert (values.loc[0] > values.drop(0).max()).to_dict() == {"added_value": True, "c_index": True}


def test_the_score_test_of_added_value_agrees_with_the_likelihood_ratio():
    matrix, split = cohort(features=2, patients=600, effect=0.15)
    table = split[["time", "event"]].assign(
        clinical=matrix.values[1], score=matrix.values[0] + matrix.values[1]
    )
    small, large = (
        CoxPHFitter().fit(part, "time", "event").log_likelihood_
        for part in (table.drop(columns="score"), table)
    )
    z = score_test(Outcome.of(split), table[["clinical"]].to_numpy(float).T, table["score"].to_numpy(float))
    assert chi2.sf(2 * (large - small), 1) < 0.2
    assert z == pytest.approx(np.sqrt(2 * (large - small)), rel=0.02)


def test_repeating_the_same_folds_narrows_no_interval():
    patients = known_to_r()
    columns = [patients[name].to_numpy() for name in ("time", "event", "score")]
    fold, twice = np.arange(60) // 20, [np.tile(column, 2) for column in columns]
    once = Concordance(*columns[:2], fold=fold).estimate(columns[2])
    again = Concordance(*twice[:2], fold=np.append(fold, fold + 3), patient=np.tile(np.arange(60), 2))
    assert again.estimate(twice[2])[:3] == pytest.approx(once[:3])


def test_perfect_matches_alone_are_compared_with_plain_random_signatures():
    learning, names = read_settings({"design": "cv", "gp": {"pm_only": True}}).learning, MATRIX.features[:20]
    limited = prepared_fold(learning=learning.model_copy(update={"objective": "survival"}), candidates=names)
    plain = prepared_fold(features=MATRIX.select(names))
    np.testing.assert_array_equal(*(random_signature_scores(data, 2, 9) for data in (limited, plain)))
