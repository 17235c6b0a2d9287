"""The demo's planted signal is found, and its metrics follow from its predictions."""

import pytest
from sklearn.metrics import balanced_accuracy_score
from sksurv.metrics import brier_score, concordance_index_censored
from sksurv.util import Surv

from genewinnow.config.search import MODEL_NAMES
from genewinnow.formats.output import read_json, read_tsv


def test_the_verdict_finds_the_planted_signal(demo):
    verdict = read_json(demo / "evaluate/verdict.json")
    assert verdict["signal"] is True
    assert verdict["added_value"]["adds"] is True
    assert verdict["simulated"] is True
    assert verdict["random_signatures"]["p"] <= 0.05


def test_each_patient_is_tested_once_in_folds_that_share_the_events(demo):
    folds = (
        read_tsv(demo / "split/folds.tsv")
        .merge(read_tsv(demo / "split/split.tsv"), "right")
        .dropna(subset="time")
    )
    assert set(folds["set"]) == {"train"}
    assert folds["sample"].is_unique
    sizes = folds.groupby("fold")["event"].agg(["size", "sum"])
    assert len(sizes) == 5
    assert (sizes.max() - sizes.min() <= 1).all()


@pytest.mark.parametrize("model", [*MODEL_NAMES, "combined", "elastic_net"])
def test_held_out_metrics_follow_from_the_predictions_out_of_fold(demo, model):
    patients = (
        read_tsv(demo / "evaluate/out_of_fold.tsv")
        .query("model == @model")
        .merge(read_tsv(demo / "split/split.tsv"))
    )
    labelled, outcomes = patients.dropna(subset="label"), Surv.from_dataframe("event", "time", patients)
    each = [
        concordance_index_censored(fold["event"] == 1, fold["time"], fold["score"].rank())[0]
        for _, fold in patients.groupby("fold")
    ]
    metrics = (
        read_tsv(demo / "evaluate/metrics.tsv")
        .query("model == @model and set == 'held_out'")
        .set_index("metric")
    )
    assert metrics.loc["c_index", "value"] == pytest.approx(sum(each) / 5)
    assert metrics.loc["balanced_accuracy", "value"] == pytest.approx(
        balanced_accuracy_score(labelled["label"] == 1, labelled["risk"] == "high")
    )
    briers = brier_score(outcomes, outcomes, patients[["survival_3", "survival_6"]], [3, 6])[1]
    assert metrics.loc["brier"].set_index("horizon")["value"].to_dict() == pytest.approx(
        {3: briers[0], 6: briers[1]}, rel=0.01
    )


def test_the_planted_probes_are_the_stable_ones(demo):
    stable = read_tsv(demo / "evaluate/stability.tsv").query("folds >= 3")
    assert set(stable["feature"]) == set(read_json(demo / "simulated/truth.json")["prognostic"])
    assert set(stable["sign"]) == {1}
