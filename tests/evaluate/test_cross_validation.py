"""Folds, what a fold may see, and the tests and intervals that allow for folds."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.stats import chi2

from genewinnow import GenewinnowError
from genewinnow.backends import Cpu
from genewinnow.config.evaluate import CrossValidation
from genewinnow.config.search import Gp, Learning, ModelRules
from genewinnow.config.settings import read_settings
from genewinnow.data.load import load_cohort
from genewinnow.data.outcome import Outcome
from genewinnow.evaluate.cross_validation import run_fold
from genewinnow.evaluate.design import final_split
from genewinnow.evaluate.evidence import Evidence
from genewinnow.evaluate.folds import cv_fold, draw_folds
from genewinnow.evaluate.metrics import Concordance, c_index
from genewinnow.evaluate.permutation import added_value, deal, permute_fold
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.pipeline.jobs import given as given_job
from genewinnow.search.given import given_model
from genewinnow.search.sizing import QUICK_BUDGET
from support.folds import new_fold
from support.survival_cohorts import cohort, known_to_r

GP = Gp(grid=(32, 32), tile=16, generations=3, passes=[{"runs": 1, "top": 4}])
MATRIX, HALVES = cohort(features=60, patients=90, effect=1.5)
EVERYONE = HALVES.assign(set="train")
FOLDS = draw_folds(EVERYONE, CrossValidation(folds=3, repeats=2), None, "survival", 1)
AGE = pd.DataFrame({"age": np.random.default_rng(1).normal(size=90)}, MATRIX.samples)


def test_repeats_draw_other_folds_and_the_seed_decides_them():
    first, second = (part["fold"].to_numpy() for _, part in FOLDS.groupby("repeat"))
    assert 0.4 < (first != second).mean() < 0.9
    again = draw_folds(EVERYONE, CrossValidation(folds=3), None, "survival", 1)
    assert again["fold"].tolist() == first.tolist()


def test_the_users_own_folds_keep_their_names():
    own = pd.Series(["10", "2", "north"] * 30, MATRIX.samples)
    folds = draw_folds(EVERYONE, CrossValidation(), own, "survival", 1)
    tested = [cv_fold(EVERYONE, folds, 1, number, 1).patients.query("set == 'test'") for number in (1, 2, 3)]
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
        draw_folds(split, CrossValidation(**rules), own, "survival", 1)


def fold_models(folder, kind, objective, values, patients):
    """All that the first fold learns, from a cohort's files. The folds stay the same."""
    folder.mkdir()
    pd.DataFrame(values, MATRIX.features, MATRIX.samples).to_csv(folder / "values.csv")
    patients[["sample", "time", "event", "age"]].to_csv(folder / "clinical.csv", index=False)
    columns = {name: name for name in ("time", "event", "age")}
    source = {kind: str(folder / "values.csv"), "clinical": str(folder / "clinical.csv"), "columns": columns}
    settings = read_settings(
        {"design": "cv", "cohort": source, "gp": {"objective": objective, "adjust": True}}
    )
    split = final_split(load_cohort(settings.cohort, folder, folder), settings.outcome, None, 1)[0]
    with new_fold(folder, settings).prepared(cv_fold(split, FOLDS, 1, 1, 1), folder / "file") as prepared:
        found = run_fold(
            prepared, prepared.training.plan(GP, ModelRules(), 1), "compact", {"mine": "[g1]"}, 3, Cpu(1)
        )
    return found.scores.curves, found.chosen, found.scores.predictions([5]).set_index("sample")


@pytest.mark.parametrize(("kind", "objective"), [("matrix", "survival"), ("counts", "labels")])
def test_no_test_patient_shapes_a_model_a_baseline_or_a_curve(kind, objective, tmp_path):
    random, patients = np.random.default_rng(2), EVERYONE.assign(age=AGE["age"].to_numpy().round(2) + 50)
    values = np.rint(2 ** (MATRIX.values + 8))
    witness, *others = np.flatnonzero(FOLDS.query("repeat == 1")["fold"] == 1)
    changed, other_patients = values.copy(), patients.copy()
    changed[:, others] = random.integers(0, 9000, (60, len(others)))
    other_patients.loc[others, ["time", "event", "age"]] = random.permutation(
        patients[["time", "event", "age"]]
    )[: len(others)]
    before = fold_models(tmp_path / "before", kind, objective, values, patients)
    after = fold_models(tmp_path / "after", kind, objective, changed, other_patients)
    assert before[0] == after[0]
    assert {"compact", "mine", "combined", "clinical", "ridge"} <= before[0].keys()
    pd.testing.assert_frame_equal(before[1], after[1])
    pd.testing.assert_frame_equal(*(found[2].loc[MATRIX.samples[witness]] for found in (before, after)))
    assert not before[2].equals(after[2])


def prepared_fold(**changes):
    prepared = PreparedFold(cv_fold(EVERYONE, FOLDS, 1, 1, 1), MATRIX, AGE, Learning(objective="survival"))
    return replace(prepared, **changes)


def test_a_fold_that_keeps_nothing_counts_as_chance():
    prepared, gp = prepared_fold(), Gp(**GP.model_dump() | {"passes": [{"runs": 1, "min_uses": 99}]})
    table = run_fold(
        prepared, prepared.training.plan(gp, ModelRules(), 1), "compact", {}, 3, Cpu(1)
    ).scores.table
    assert table.query("model == 'compact'")["score"].nunique() == 1
    assert table.query("model == 'lasso'")["score"].nunique() > 1


def test_candidates_limit_the_search_and_the_baselines():
    prepared = prepared_fold(candidates=["g3", "g4", "g5", "dropped in this fold"])
    found = run_fold(prepared, prepared.training.plan(GP, ModelRules(), 1), "compact", {}, 50, Cpu(1))
    assert set(found.chosen["feature"]) <= {"g3", "g4", "g5"}
    assert max(rival.inputs for rival in prepared.baselines(8)[1]) == 3
    assert 0 < (found.random > 0.72).mean() < 0.2  # one set in twenty holds the planted gene


def test_true_outcomes_beat_every_shuffle():
    prepared = prepared_fold()
    plan = prepared.training.plan(GP, ModelRules(), 1).resized(QUICK_BUDGET)
    values = permute_fold(prepared, FOLDS, plan, "compact", 6, 1, Cpu(1)).pivot(
        index="trial", columns="metric", values="value"
    )
    assert (values.loc[0] > values.drop(0).max()).to_dict() == {"added_value": True, "c_index": True}


@pytest.mark.parametrize("timed", [True, False])
def test_dealt_outcomes_stay_in_their_fold_and_follow_the_clinical_model(timed):
    matrix, split = cohort(features=1, patients=1200, effect=1.0)
    hazards, groups = matrix.values[0].astype(float), [np.arange(600), np.arange(600, 1200)]
    outcome = (
        Outcome.of(split)
        if timed
        else Outcome.classes(hazards + np.random.default_rng(3).logistic(size=1200) > 0)
    )

    def agreement(source):
        dealt = outcome[source]
        return c_index(dealt.time if timed else 0 * hazards, dealt.event, hazards)

    dealt, shuffled = (deal(outcome, groups, given, np.random.default_rng(0)) for given in (hazards, None))
    assert sorted(dealt[:600]) == sorted(shuffled[:600]) == list(range(600))
    assert agreement(dealt) == pytest.approx(agreement(np.arange(1200)), abs=0.03)
    assert agreement(shuffled) == pytest.approx(0.5, abs=0.04)


def test_the_score_test_of_added_value_agrees_with_the_likelihood_ratio():
    matrix, split = cohort(features=2, patients=600, effect=0.15)
    table = split[["time", "event"]].assign(
        clinical=matrix.values[1], score=matrix.values[0] + matrix.values[1]
    )
    small, large = (
        CoxPHFitter().fit(part, "time", "event").log_likelihood_
        for part in (table.drop(columns="score"), table)
    )
    z = added_value(Outcome.of(split), table[["clinical"]].to_numpy(float).T, table["score"].to_numpy(float))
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
    np.testing.assert_array_equal(limited.random_scores(2, 9), plain.random_scores(2, 9))


def test_a_given_model_called_combined_changes_no_added_value():
    prepared, found = prepared_fold(), []
    for other in ("other", "combined"):
        models = {
            name: given_model(name, formula, prepared.training.features, prepared.outcome)
            for name, formula in {"mine": "[g0]", other: "[g9]"}.items()
        }
        scores = prepared.scores(models, "mine", models["mine"].score(prepared.training.features))
        table = scores.joined(prepared.baselines(2)[0]).predictions([])
        table = table[table["model"].isin([*scores.curves, "clinical"])]
        evidence = Evidence(prepared.fold.patients, table, None, {}, prepared.encoded[0], "mine", [], 1)
        found.append(evidence.added_value)
    assert found[0] == found[1] is not None


def test_a_given_model_cannot_pose_as_the_clinical_baseline():
    with pytest.raises(GenewinnowError, match="already called 'clinical'"):
        given_job.given_model(SimpleNamespace(prepared=prepared_fold()), None, "clinical", "[g0]", None)
