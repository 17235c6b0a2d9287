"""Strata, late entry and competing events: against R (comparable.R), a simulation's truth, and METABRIC."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy.special import expit
from sksurv import metrics as peer
from sksurv.util import Surv

from genewinnow.association.transform import survival_values
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.report.figures.curves import kaplan_meier
from genewinnow.stats.cox import Regression
from genewinnow.stats.horizon import Horizon
from genewinnow.stats.intervals import Z
from genewinnow.stats.kaplan_meier import KaplanMeier, at_risk, median_follow_up
from genewinnow.stats.likelihood import CoxLoss, fit
from genewinnow.stats.logrank import logrank_p
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import RiskSets
from genewinnow.validation.evidence.curves import outcome_table
from genewinnow.validation.evidence.metrics import assess
from genewinnow.validation.scores import Scores, with_curves

HERE, YEARS = Path(__file__).parent, 4.1
R = pd.read_csv(HERE / "comparable.tsv", sep="\t").groupby("name")["value"].agg(list)
PATIENTS = read_tsv(HERE / "comparable_patients.tsv").assign(set="test")
SCORE, AGE = COLUMNS = PATIENTS[["score", "age"]].to_numpy().T
RISK, AS_IT_IS = expit(SCORE - 0.5), Scale(-9, 9, 0, 1)
NEW_SCORES, NEW_AGES = np.array([-1, 0.2, 1.5]), np.array([[1.5, 0, -1]])


def as_r(name, **tolerance):
    return pytest.approx(R[name] if len(R[name]) > 1 else R[name][0], **(tolerance or {"rel": 2e-5}))


def outcome(*columns, time="time"):
    return Outcome.of(PATIENTS[["event", *columns]].assign(time=PATIENTS[time]))


def held_out(patients, score, curve, years=YEARS):
    """The metrics of one model, by name."""
    table = pd.DataFrame({"sample": patients["sample"], "model": "m", "score": score})
    scores = Scores(table.assign(risk=np.where(score > 0, "high", "low")), {"m": curve})
    found = assess(with_curves(scores.predictions([years]), [scores]), patients, [years], sets=["held_out"])
    return found.set_index("metric")


def test_cox_models_within_batches_and_after_entry():
    loss = CoxLoss(late := outcome("batch", "entry", "competing"))
    weights, likelihood = fit(COLUMNS, loss, 0)
    information = len(late) * loss.curvature(weights @ COLUMNS, COLUMNS)
    assert [*weights, likelihood, *information.ravel()] == as_r("breslow")
    assert loss.residuals(weights @ COLUMNS)[:10].tolist() == as_r("residuals")
    efron = Regression(late, COLUMNS)
    assert [*efron.ratio(0)[:3], *efron.ratio(1)[:3]] == as_r("efron")
    assert [efron.proportional_hazards(terms).value for terms in ([0], [1], [0, 1])] == as_r("zph")


def test_the_log_rank_test_of_three_groups():
    thirds = np.searchsorted([-0.5, 0.5], SCORE, "right")
    assert logrank_p(outcome("batch"), thirds) == as_r("logrank")
    assert logrank_p(outcome("batch", "entry", time="exact"), thirds) == as_r("logrank_late")
    assert np.isnan(logrank_p(outcome("batch"), PATIENTS["batch"]))


def test_the_c_index_within_and_across_batches():
    found = held_out(PATIENTS, SCORE, None)["value"]
    assert found["c_index"] == as_r("c_index")
    assert found["c_index_across_batches"] == as_r("c_index_across_batches")


def test_kaplan_meier_after_entry():
    curve = KaplanMeier(late := outcome("entry"))
    place = np.searchsorted(curve.times, YEARS) - 1
    assert [values[place] for values in (curve.survival, *curve.limits)] == as_r("late_survival")
    assert at_risk(late.time, np.array([1, 2, 4]), late.entry).tolist() == R["late_at_risk"]
    assert median_follow_up(outcome("entry", "competing")) == as_r("late_follow_up")


def test_aalen_johansen():
    late, curve = KaplanMeier(outcome("entry", "competing")), KaplanMeier(outcome("competing"))
    assert [late.at(YEARS), late.incidence_at(YEARS)] == as_r("late_incidence")
    assert curve.incidence_at(YEARS) == as_r("incidence")
    free, place = 1 - R["incidence"][0], np.searchsorted(curve.times, YEARS) - 1
    reach = np.exp(np.array([1, -1]) * Z * R["incidence_error"][0] / (free * np.log(free)))
    assert [limit[place] for limit in curve.incidence_limits] == pytest.approx(1 - free**reach)


def test_the_figure_shows_the_incidence_and_names_the_endpoint():
    axes = kaplan_meier(PATIENTS.assign(risk="high"), "title", "relapse").axes[0]
    times, heights = axes.lines[0].get_data()
    assert heights[times <= YEARS][-1] == pytest.approx(R["late_incidence"][1])
    assert axes.get_ylabel() == "Cumulative incidence:\nrelapse"


def test_measures_at_the_horizon_with_competing_events():
    horizon = Horizon(outcome("competing"), YEARS)
    assert horizon.auc(SCORE).value == as_r("auc")
    assert horizon.absolute_risks(RISK)["brier"].value == as_r("brier")
    assert horizon.net_benefit(RISK >= 0.3, 0.3) == as_r("net_benefit")
    integrated = horizon.integrated_brier(lambda times: np.outer(RISK, times / YEARS))
    assert integrated.value == as_r("integrated_brier")


def test_uno_and_the_integrated_brier_score_are_scikit_survivals():
    patients = PATIENTS[["sample", "set", "event"]].assign(time=PATIENTS["exact"])
    curve = fit_curve(Outcome.of(patients), AS_IT_IS, SCORE)
    found, y = held_out(patients, SCORE, curve)["value"], Surv.from_dataframe("event", "time", patients)
    assert found["uno_c_index"] == pytest.approx(peer.concordance_index_ipcw(y, y, SCORE, YEARS)[0])
    times = np.linspace(first := patients["time"].min(), YEARS, 500)
    theirs = peer.integrated_brier_score(y, y, curve.survival(SCORE, times), times) * (1 - first / YEARS)
    assert found["integrated_brier"] == pytest.approx(theirs, abs=5e-4)


def test_the_curve_and_its_interval():
    found = fit_curve(outcome("entry"), AS_IT_IS, SCORE).chances(NEW_SCORES, [YEARS], intervals=True)
    assert list(found) == ["survival_4.1", "survival_4.1_low", "survival_4.1_high"]
    assert np.ravel(list(found.values())).tolist() == as_r("curve", abs=2e-3)  # our slope has a slight ridge


def test_the_curve_of_both_models_survives_its_file():
    curve = fit_curve(outcome("entry", "competing"), AS_IT_IS, SCORE, AGE[None])
    assert TypeAdapter(SurvivalCurve).validate_python(asdict(curve)) == curve
    assert curve.is_sound
    assert not replace(curve, competing=replace(curve.competing, hazards=(0.1,))).is_sound
    found = curve.chances(NEW_SCORES, [YEARS], curve.offset(NEW_AGES))
    assert [*found["survival_4.1"], *found["incidence_4.1"]] == as_r("both_models", abs=0.01)


def test_the_interval_of_the_incidence():
    curve = fit_curve(outcome("competing", time="exact"), AS_IT_IS, SCORE)
    *_, risk, low, high = curve.chances(NEW_SCORES, [YEARS], intervals=True).values()
    assert risk.tolist() == as_r("curve_incidence", rel=0.02)
    error = np.log(np.log(1 - high) / np.log(1 - low)) / (2 * Z) * -np.log(1 - risk) * (1 - risk)
    assert error.tolist() == as_r("curve_incidence_error", rel=0.15)  # theirs is a robust error


def test_nothing_is_predicted_or_judged_beyond_the_training_follow_up():
    early = PATIENTS["time"].to_numpy() <= 3
    curve = fit_curve(outcome("competing")[early], AS_IT_IS, SCORE[early])
    assert np.isfinite(list(curve.chances(SCORE, [3], intervals=True).values())).all()
    assert np.isnan(list(curve.chances(SCORE, [3.01], intervals=True).values())).all()
    assert SurvivalCurve(AS_IT_IS, 0, times=(1,), hazards=(1e4,)).survival([0.0], 2) == 0
    found = held_out(PATIENTS, SCORE, curve)
    assert found["value"][["auc", "uno_c_index"]].notna().all()
    assert found["note"][["brier", "integrated_brier"]].str.contains("beyond the follow-up").all()


def test_an_incidence_is_not_judged_in_a_cohort_that_hides_its_competing_events():
    curve = fit_curve(outcome("competing"), AS_IT_IS, SCORE)
    assert "competing_value" in held_out(PATIENTS.drop(columns="competing"), SCORE, curve)["note"]["brier"]


def test_late_entrants_stand_for_the_whole_population():
    random = np.random.default_rng(0)
    score, entry = random.normal(size=30_000), random.uniform(-0.5, 4, 30_000).clip(0)
    time = random.exponential(4 * np.exp(-score))
    risk, leaving, seen = (
        1 - np.exp(-0.75 * np.exp(score)),
        entry + random.uniform(0, 9, 30_000),
        time > entry,
    )
    late = Outcome.survival(np.minimum(time, leaving), time < leaving, entry)[seen]
    truth, found = Horizon(Outcome.survival(time, time > 0), 3, resamples=2), Horizon(late, 3, resamples=2)
    assert KaplanMeier(late).at(3) == pytest.approx(np.mean(time > 3), abs=0.015)
    assert KaplanMeier(replace(late, entry=None)).at(3) > np.mean(time > 3) + 0.15
    assert found.auc(score[seen]).value == pytest.approx(truth.auc(score).value, abs=0.015)
    assert found.net_benefit(risk[seen] > 0.4, 0.4) == pytest.approx(
        truth.net_benefit(risk > 0.4, 0.4), abs=0.02
    )
    for name, estimate in found.absolute_risks(risk[seen]).items():
        assert estimate.value == pytest.approx(truth.absolute_risks(risk)[name].value, rel=0.06)
    places = survival_values(late.time, late.event, late.entry)[late.event]
    assert places == pytest.approx(np.searchsorted(np.sort(time), late.time[late.event]) / 30_000, abs=0.03)


def test_a_score_that_only_tells_the_batch_does_not_part_the_curves():
    random = np.random.default_rng(0)
    batch = random.random(1500) < 0.5
    score, time = 2 * batch - 1 + random.normal(size=1500), random.exponential(np.where(batch, 3, 12))
    patients = pd.DataFrame({"sample": range(1500), "set": "test", "time": time, "event": 1, "batch": batch})
    table = outcome_table(patients.assign(risk=np.where(score > 0, "high", "low")))
    last, found = table[table["time"] <= YEARS].groupby("risk").last(), held_out(patients, score, None)
    truth = np.mean(np.exp(-YEARS / np.array([3, 12])))
    for risk, row in last.iterrows():
        ours = found.loc[f"survival_{risk}_risk"]
        assert row["low"] < truth < row["high"]
        assert [row["survival"], row["low"]] == pytest.approx([ours["value"], ours["low"]], abs=0.006)


def test_a_lone_early_entrant_does_not_end_the_curve():
    curve = KaplanMeier(Outcome.survival([1, 3, 4, 5, 6], [1, 1, 0, 1, 1], entry=[0, 2, 2, 2, 2]))
    assert curve.at([1, 3, 5, 6]).tolist() == [1, 0.75, 0.375, 0]


@pytest.mark.parametrize("seed", range(20))
def test_risk_sets_hold_whom_their_definition_says(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 40)
    time, stratum = random.integers(0, 6, count), 3 * random.integers(0, 5, count)
    event, entry = random.random(count) < random.random(), np.floor(time * random.random(count))
    keys = np.array(sorted(set(zip(stratum[event], time[event], strict=True)))).reshape(-1, 2)
    holds = (stratum == keys[:, :1]) & (time >= keys[:, 1:]) & ((entry < keys[:, 1:]) | (entry == 0))
    sets, values = RiskSets(1.0 * time, event, entry, stratum), random.random((2, count))
    np.testing.assert_allclose(sets.sums(values), values @ holds.T)
    np.testing.assert_allclose(sets.accumulated(steps := random.random(len(keys))), steps @ holds, atol=1e-12)


def test_an_outcome_comes_back_from_the_workflows_file(tmp_path):
    ours = Outcome.of(PATIENTS.assign(cohort=np.arange(len(PATIENTS)) % 5))
    write_tsv(ours.table(), tmp_path / "labels.tsv")
    assert len(ours.strata()) == 15
    np.testing.assert_equal(asdict(Outcome.of(read_tsv(tmp_path / "labels.tsv"))), asdict(ours))


def test_columns_that_only_another_cohort_fills_do_not_count():
    ours = Outcome.of(PATIENTS.assign(entry=np.nan, competing=np.nan))
    assert (ours.entry, ours.competing) == (None, None)


def test_older_metabric_patients_often_die_of_something_else_first(real_data):
    table = pd.read_csv(real_data / "cohorts/panel/breast_metabric_clinical.tsv", sep="\t")
    table = table.dropna(subset=["cause_of_death", "npi"])
    ours = Outcome.survival(
        table["time"], table["cause_of_death"] == "cancer", None, table["cause_of_death"] == "other"
    )
    old, terms = table["age"].to_numpy() >= 70, table[["age", "npi"]].to_numpy().T
    terms = (terms - terms.mean(axis=1, keepdims=True)) / terms.std(axis=1, keepdims=True)
    score = fit(terms, CoxLoss(ours)).weights @ terms
    curve = fit_curve(ours, AS_IT_IS, score, terms)
    # From R, on these patients: cmprsk's cuminc, survfit, and the mean prediction of riskRegression's CSC.
    assert KaplanMeier(ours[old]).incidence_at(20) == pytest.approx(0.3495, abs=1e-4)
    assert KaplanMeier(replace(ours, competing=None)[old]).incidence_at(20) == pytest.approx(0.5456, abs=1e-4)
    assert curve.risk(score, 20, curve.offset(terms))[old].mean() == pytest.approx(0.3209, abs=0.005)
