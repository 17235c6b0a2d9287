"""Who is in each set, how they are weighted, and what is said when there is no number."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.report.figures.curves import outcome_figure
from genewinnow.stats.concordance import c_index
from genewinnow.stats.kaplan_meier import at_risk
from genewinnow.validation.evidence.metrics import assess
from genewinnow.validation.evidence.risk_groups import compare_groups
from genewinnow.validation.patients import members, with_outcomes
from support.survival_cohorts import cohort, known_to_r, predictions_of

MATRIX, SPLIT = cohort(effect=1.0)
SCORE = MATRIX.values[0].astype(float)


def held_out_metrics(split, score):
    return assess(predictions_of(split, score), split, [6.0], sets=["held_out"]).set_index("metric")


def test_at_risk_counts_at_the_start_of_a_period():
    assert at_risk(np.array([5, 5, 10, 12]), np.array([0, 5, 10])).tolist() == [4, 4, 2]


def test_held_out_comes_first_and_holds_everyone_with_an_outcome_who_was_not_trained_on():
    split = SPLIT.copy()
    split.loc[split.index[split["set"] == "excluded"][:3], "time"] = np.nan
    metrics = assess(predictions_of(split, SCORE), split, [6.0])
    sizes = metrics[metrics["metric"] == "patients"].set_index("set")["value"]
    assert list(sizes.index) == ["held_out", "verify", "train"]
    assert sizes["held_out"] == (split["set"] != "train").sum() - 3
    with_interval = metrics.dropna(subset="low")
    assert (
        (with_interval["low"] < with_interval["value"]) & (with_interval["value"] < with_interval["high"])
    ).all()
    without = set(metrics.loc[metrics["low"].isna(), "metric"])
    assert without == {
        "patients",
        "events",
        "high_risk",
        "undefined_risk",
        "logrank_p",
        "proportional_hazards_p",
    }


def test_weights_give_the_whole_cohorts_survival():
    _, split = cohort(features=1, patients=1500)
    everyone_low = np.full(len(split), -1.0)
    whole = held_out_metrics(split.assign(set="excluded"), everyone_low).loc["survival_low_risk", "value"]
    weighted = held_out_metrics(split, everyone_low).loc["survival_low_risk", "value"]
    not_trained = split[split["set"] != "train"].assign(set="excluded")
    unweighted = held_out_metrics(not_trained, everyone_low[: len(not_trained)]).loc[
        "survival_low_risk", "value"
    ]
    assert weighted == pytest.approx(whole, abs=0.003)
    assert unweighted > whole + 0.03


def test_infinite_scores_rank_at_the_ends_and_undefined_ones_in_the_middle():
    time, event = [1, 2, 3, 4, 5], [1] * 5
    assert c_index(time, event, [np.inf, 1e30, np.nan, -7, -np.inf]) == 1
    score = SCORE.copy()
    score[SPLIT.index[SPLIT["set"] == "verify"][:3]] = np.nan, np.inf, -np.inf
    metrics = held_out_metrics(SPLIT, score)
    assert metrics.loc["undefined_risk", "value"] == 1
    assert np.isfinite(metrics["value"]).all()


@pytest.mark.parametrize(
    ("score", "note"),
    [
        (np.full(len(SPLIT), -1.0), "no patient is called high risk"),
        (np.full(len(SPLIT), np.nan), "no patient is called high or low risk"),
        (SPLIT["event"].to_numpy() - 0.5, "no events among the"),
        (np.where(SPLIT["time"] < 4, 1.0, -1.0), "no low-risk patient had an event while"),
    ],
)
def test_a_degenerate_risk_group_gets_a_plain_statement(score, note):
    ratio = held_out_metrics(SPLIT, score).loc["hazard_ratio"]
    assert np.isnan(ratio["value"])
    assert note in ratio["note"]
    figure = outcome_figure(
        members(with_outcomes(predictions_of(SPLIT, score), SPLIT), "held_out"), "$title$"
    )
    assert note in " ".join(figure.texts[1].get_text().split())


def test_a_tiny_two_class_cohort_has_wide_intervals_and_no_survival_metrics():
    split = pd.DataFrame(
        {"sample": list("abcdefghijkl"), "set": ["train", "verify"] * 6, "label": [1] * 6 + [0] * 6}
    )
    metrics = held_out_metrics(split, 5.5 - np.arange(12))
    assert "hazard_ratio" not in metrics.index
    for metric in ("c_index", "auc", "balanced_accuracy"):
        assert metrics.loc[metric, "value"] == pytest.approx(1)
        assert metrics.loc[metric, "low"] < 0.65


def test_awkward_covariates_do_not_stop_the_adjustment():
    patients = known_to_r()
    never_an_event = ((patients["event"] == 0) & (patients.index < 9)) * 1.0
    covariates = pd.DataFrame(
        {"age": patients["age"], "again": patients["age"], "rare": never_an_event, "same": 1.0}
    )
    adjusted = compare_groups(patients, covariates.set_index(patients["sample"]))["adjusted_hazard_ratio"]
    assert 0.5 < adjusted.low < adjusted.value < adjusted.high < 5
