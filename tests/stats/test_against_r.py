"""Each statistic equals that of scikit-survival, or of R, whose numbers expected.R wrote to expected.tsv."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sksurv import metrics as peer
from sksurv.util import Surv

from genewinnow.prepare.covariates import Encoder
from genewinnow.report.figures.curves import CLASSES, kaplan_meier
from genewinnow.stats.classification import classification
from genewinnow.stats.concordance import Concordance, c_index
from genewinnow.validation.evidence.characteristics import characteristics
from genewinnow.validation.evidence.curves import outcome_table
from genewinnow.validation.evidence.horizons import decision_table, roc_table
from genewinnow.validation.evidence.multivariable import regression_table
from genewinnow.validation.evidence.risk_groups import compare_groups
from genewinnow.validation.patients import horizon_of
from support.survival_cohorts import cohort, known_to_r

R = pd.read_csv(Path(__file__).with_name("expected.tsv"), sep="\t").groupby("name")["value"].agg(list)
YEARS, NUMBER = 10.5, np.arange(1, 61)
PATIENTS = known_to_r()
PAIRS = Concordance(PATIENTS["time"], PATIENTS["event"])
RISK = expit(PATIENTS["score"].to_numpy() / 4 - 1)
UNSEEN = PATIENTS.assign(
    weight=1.0, cohort="", scaled_score=PATIENTS["score"], **{f"survival_{YEARS}": 1 - RISK}
)
CLINICAL = PATIENTS.set_index("sample")[["age"]].assign(grade=np.array(list("babc"), object)[NUMBER % 4])
MODELLED = Encoder.fit(CLINICAL, CLINICAL.index)[0].filled(CLINICAL)


def as_r(name):
    return pytest.approx(R[name] if len(R[name]) > 1 else R[name][0], rel=2e-5)


def flat(table, *columns):
    return table[list(columns)].dropna().to_numpy().ravel().tolist()


def test_c_index_and_its_error():
    assert PAIRS.estimate(PATIENTS["score"])[:3] == as_r("c_index")
    assert np.linalg.norm(PAIRS.influence(PATIENTS["score"])) == as_r("c_index_error")


def test_error_of_a_paired_difference():
    pull = PAIRS.influence(PATIENTS["score"]) - PAIRS.influence(PATIENTS["other"])
    assert np.linalg.norm(pull) == as_r("paired_error")


def test_risk_groups():
    found = compare_groups(PATIENTS, PATIENTS.set_index("sample")[["age", "other"]])
    for name in ("hazard_ratio", "adjusted_hazard_ratio"):
        assert found[name][:3] == as_r(name)
    for name in ("proportional_hazards_p", "logrank_p"):
        assert found[name].value == as_r(name)


@pytest.mark.parametrize(("name", "studies"), [("cox", ""), ("stratified", NUMBER % 7 < 3)])
def test_the_cox_table(name, studies):
    table = regression_table(UNSEEN.assign(cohort=studies), "m", MODELLED)
    assert table["level"].tolist()[1:4] == [
        f"per SD of {CLINICAL['age'].std():.3g}",
        "a against b",
        "c against b",
    ]
    assert flat(table, "ratio", "low", "high") == as_r(f"{name}_ratios")
    assert flat(table, "p") == as_r(f"{name}_p")
    assert flat(table, "proportional_hazards_p") == as_r(f"{name}_zph")
    assert flat(table[:1], "alone_ratio", "alone_low", "alone_high") == as_r(f"{name}_alone")


def test_two_classes_get_odds_ratios():
    classes = UNSEEN.assign(label=(UNSEEN["time"] <= YEARS) * 1.0, time=np.nan, event=np.nan)
    assert flat(regression_table(classes, "m", MODELLED), "ratio", "low", "high") == as_r("logistic_ratios")


def test_weighted_measures_at_the_horizon():
    horizon, score = horizon_of(PATIENTS, YEARS), PATIENTS["score"].to_numpy()
    assert [horizon.survival(group).value for group in (score <= 2, score > 2)] == as_r("weighted_survival")
    for name, found in (horizon.absolute_risks(RISK) | {"auc": horizon.auc(score)}).items():
        assert found.value == as_r(name)


def test_the_time_dependent_roc_curve():
    table = roc_table({"m": UNSEEN}, [YEARS])
    x, y = table["false_positive_rate"], table["sensitivity"]
    assert np.trapezoid(y, x) == as_r("roc_area")
    theirs = np.array([[0, *R["roc_false_positive_rate"], 1], [0, *R["roc_sensitivity"], 1]]).T
    assert all(np.isclose(theirs, corner).all(axis=1).any() for corner in zip(x, y, strict=True))


def test_the_decision_curve():
    table = decision_table({"m": UNSEEN}, [YEARS]).query("threshold in (0.1, 0.3, 0.55)")
    found = table.groupby("model")["net_benefit"].agg(list)
    assert found["m"] == as_r("net_benefit")
    assert found["treat all"] == as_r("net_benefit_of_all")


def test_the_drawn_curves_and_at_risk_rows():
    axes = kaplan_meier(PATIENTS, "title").axes[0]
    assert [int(text.get_text()) for text in axes.texts if text.get_text().isdigit()] == R["at_risk"]
    row = outcome_table(PATIENTS).query("risk == 'high' and time <= 10").tail(1)
    assert flat(row, "survival", "low", "high") == as_r("high_risk_curve")
    high = next(line for line in axes.lines if line.get_label().startswith("High"))
    assert high.get_ydata()[high.get_xdata() <= 10][-1] == pytest.approx(R["high_risk_curve"][0])
    band = axes.collections[1].get_paths()[0].vertices[:, 1]
    assert all(np.isclose(band, limit).any() for limit in R["high_risk_curve"][1:])


def test_the_table_of_patients():
    found = characteristics(UNSEEN, None, CLINICAL, CLASSES).set_index("variable")["all"]
    assert float(found["years to the event"]) == as_r("median_years")
    assert float(found["years of follow-up"]) == as_r("median_follow_up")
    assert found["age"] == "{:.3g} ({:.3g} to {:.3g})".format(*R["age_quartiles"])
    assert found["grade"].tolist() == ["15 (25%)", "30 (50%)", "15 (25%)"]


def test_against_scikit_survival():
    matrix, split = cohort(effect=0.8)
    score, outcome = matrix.values[0].astype(float), Surv.from_arrays(split["event"] == 1, split["time"])
    horizon, years = horizon_of(split.assign(weight=1.0), 6.005), 6.005
    assert c_index(split["time"], split["event"], score) == pytest.approx(
        peer.concordance_index_censored(outcome["event"], outcome["time"], score)[0]
    )
    # scikit-survival counts a patient censored at an event's time a moment sooner than R does.
    assert horizon.auc(score).value == pytest.approx(
        peer.cumulative_dynamic_auc(outcome, outcome, score, years)[1], abs=1e-3
    )
    brier = peer.brier_score(outcome, outcome, expit(1 - score), years)[1][0]
    assert horizon.absolute_risks(expit(score - 1))["brier"].value == pytest.approx(brier, abs=1e-3)


def test_proportions_have_wilson_intervals():
    poor = np.arange(30) < 10
    found = classification(poor, np.array(["high"] * 7 + ["low"] * 22 + ["undefined"]))
    assert found["sensitivity"][:3] == as_r("wilson")
    assert found["balanced_accuracy"].value == pytest.approx((0.7 + 19 / 20) / 2)
