"""Who benefits from the treatment, on simulated trials."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, CoxPHFitter, KaplanMeierFitter

from genewinnow import Cohort, discover, load_model
from genewinnow.config.rounds import Round
from genewinnow.config.settings import read_settings
from genewinnow.data.arms import Arms
from genewinnow.data.clinical.arms import read_arms
from genewinnow.errors import GenewinnowError
from genewinnow.report.figures.questions.treatment import treatment_figure
from genewinnow.simulate.trial import PREDICTIVE, simulate_trial
from genewinnow.stats.interaction import reassign_arms
from genewinnow.stats.outcome import Outcome
from genewinnow.training.benefit import BenefitTraining
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.evidence.treatment import effects
from genewinnow.validation.folds.design import draw_folds, final_split
from genewinnow.validation.permutation import permute

KEYS = {"time": "time", "event": "event", "treatment": "arm"}
QUICK = {"permutations": 0, "random_signatures": 19, "learning_curve": False, "horizon": [4]}


def setup_of(expression, clinical):
    cohort = Cohort.from_frames(expression, clinical, **KEYS)
    settings = read_settings({"cohort": cohort.source, "cv": {"folds": 2}, "models": {"benefit": True}})
    return Setup(cohort, settings.method), final_split(cohort, settings.sampling), settings


def arms_of(cells, **keys):
    return read_arms(pd.Series(cells, name="arm"), read_settings({"cohort": keys}).cohort)


@pytest.mark.parametrize(
    ("control", "treated", "is_assumed"),
    [
        *[(*pair.split("/"), False) for pair in ("0/1", "No/Yes", "placebo/drug", "None/FOLFOX", "-/+")],
        *[(*pair.split("/"), False) for pair in ("untreated/Nolvadex", "no_chemo/chemo", "radiation/active")],
        *[(*pair.split("/"), True) for pair in ("1/2", "A/B", "CHOP/B-CHOP")],
    ],
)
def test_the_control_arm_is_found(control, treated, is_assumed):
    found = arms_of([treated, control, None])
    assert found == {"control": [control], "treated": [treated], "is_assumed": is_assumed}


def test_more_than_two_arms_need_a_key():
    cells = ["placebo", "A", "B", None]
    with pytest.raises(GenewinnowError, match=r"3 treatments.*control_value"):
        arms_of(cells)
    for keys, control, treated in (
        ({"control_value": "Placebo"}, ["placebo"], ["A", "B"]),
        ({"treated_value": "B"}, ["placebo"], ["B"]),
        ({"control_value": "", "treated_value": ["A", "B"]}, [""], ["A", "B"]),
    ):
        assert arms_of(cells, **keys) == {"control": control, "treated": treated, "is_assumed": False}


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        (lambda table: table["arm"].where(table["arm"] == "drug"), "control arm.*0 patients.*blank"),
        (lambda table: table["event"], "control arm.*0 events"),
    ],
)
def test_a_column_that_cannot_work_stops_before_the_search(arm, message):
    expression, clinical = simulate_trial(60, 10, 1)
    with pytest.raises(GenewinnowError, match=message):
        setup_of(expression, clinical.assign(arm=arm))


def test_the_search_needs_a_treatment():
    with pytest.raises(GenewinnowError, match=r"cohort\.columns\.treatment"):
        read_settings({"models": {"benefit": True}})


@pytest.fixture(scope="module")
def trial():
    expression, clinical = simulate_trial(360, 20, 2, interaction=1.0)
    clinical = clinical.assign(age=np.arange(360) % 37 + 40, arm=clinical["arm"].mask(np.arange(360) < 5))
    result = discover(
        Cohort.from_frames(expression, clinical, age="age", **KEYS),
        progress=False,
        gp={"grid": [16, 16]},
        cv={"folds": 2},
        models={"benefit": True, "interactions": False},
        evaluate=QUICK | {"clinical": ["arm"]},
    )
    patients = result.out_of_fold.query("model == 'compact'").join(clinical, on="sample").dropna(subset="arm")
    return result, patients.assign(treated=1.0 * (patients["arm"] == "drug"))


def test_the_risk_groups_agree_with_lifelines(trial):
    result, patients = trial
    table = patients[["time", "event", "age", "treated", "scaled_score"]]
    fit = CoxPHFitter().fit(table.eval("product = treated * scaled_score"), "time", "event")
    assert result.verdict["treatment"]["risk_score"]["p"] == pytest.approx(fit.summary["p"]["product"], 1e-3)

    row, high = result.treatment.set_index("group").loc["high risk"], table[patients["risk"] == "high"]
    for ours, columns in ((row["hazard_ratio"], []), (row["adjusted_ratio"], ["age"])):
        fit = CoxPHFitter().fit(high[["time", "event", "treated", *columns]], "time", "event")
        assert ours == pytest.approx(fit.hazard_ratios_["treated"], 1e-3)
    free = [
        KaplanMeierFitter().fit(own["time"], own["event"]).predict(4) for _, own in high.groupby("treated")
    ]
    assert row["benefit"] == pytest.approx(free[1] - free[0])
    assert row["benefit_low"] < row["benefit"] < row["benefit_high"]


def test_the_benefit_has_its_own_verdict_and_is_no_score_of_risk(trial):
    result, found = trial[0], trial[0].verdict["treatment"]
    assert found["interacts"]
    assert {own["feature"] for own in found["inputs"] if own["ratio_per_sd"] < 1} >= {*PREDICTIVE}
    assert all(word in found["reason"] for word in ("drug", "placebo", "randomised"))
    assert any("5 patients of neither arm" in warning for warning in result.verdict["warnings"])
    benefit = result.treatment.set_index("group")["benefit"]
    assert benefit["more benefit"] > 0 > benefit["less benefit"]
    assert "benefit" not in {
        *result.metrics["model"],
        *result.out_of_fold["model"],
        *result.predictions["model"],
    }
    assert len(treatment_figure(result).axes) == 4


def test_the_saved_model_gives_benefit_and_no_risk(trial, tmp_path):
    trial[0].models["benefit"].save(tmp_path / "benefit.json")
    model, new = load_model(tmp_path / "benefit.json"), simulate_trial(50, 20, 9)[0]
    found = model.predict(new).dropna(subset="score")
    assert list(found) == ["score", "benefit", "warning"]
    truth = new[PREDICTIVE].sum(axis=1).groupby(found["benefit"]).mean()
    assert truth["more"] > truth["less"] + 1
    with pytest.raises(GenewinnowError, match="not who is at risk"):
        model.predict(new, at=5)


def test_competing_events_and_a_late_horizon():
    patients = simulate_trial(120, 6, 3)[1].reset_index(names="sample")
    kind = patients["event"] * (1 + (patients.index % 3 == 0))
    patients = patients.assign(
        event=1 * (kind == 1),
        competing=1 * (kind == 2),
        weight=1.0,
        treated=1.0 * (patients["arm"] == "drug"),
    )
    patients["time"] += patients.index * 1e-7
    early, late = effects(patients, pd.DataFrame(index=patients["sample"]), [4, 40], False)
    own = patients["treated"] == 1
    theirs = AalenJohansenFitter(calculate_variance=False).fit(patients["time"][own], kind[own], 1)
    assert early["treated_risk"] == pytest.approx(theirs.predict(4))
    assert np.isnan(late["benefit"])


def test_the_three_genes_are_found_among_2000():
    setup, split, _ = setup_of(*simulate_trial(600, 2000, 3, interaction=0.7))
    assert sorted(BenefitTraining(Prepared.of(setup, Fold(split, 1)), 8).model().inputs) == PREDICTIVE


def test_test_patients_shape_no_model_of_benefit():
    setup, split, _ = setup_of(*simulate_trial(120, 20, 1, interaction=1.0))
    is_tested = split.index % 3 == 0
    data = Prepared.of(setup, Fold(split.assign(set=np.where(is_tested, "test", "train")), 1))
    arms, patients = Arms.of(setup.cohort), data.fold.patients
    other = replace(
        data,
        fold=Fold(patients.assign(time=patients["time"].mask(is_tested, 1.0)), 1),
        arms=replace(
            arms, treated=arms.treated.mask(arms.treated.index.isin(split["sample"][is_tested]), 1.0)
        ),
    )
    assert BenefitTraining(data, 8).model() == BenefitTraining(other, 8).model()


def test_reassigned_arms_keep_the_main_effect_and_lose_the_interaction():
    expression, clinical = simulate_trial(2000, 6, 4, interaction=0.4)
    genes, true = expression - 8, 1.0 * (clinical["arm"] == "drug").to_numpy()
    outcome, fits = Outcome.survival(clinical["time"], clinical["event"]), []
    for arm in (true, reassign_arms(outcome, true, genes.to_numpy().T, 0 * true, np.random.default_rng(0))):
        table = genes.join(clinical[["time", "event"]]).assign(arm=arm, product=arm * genes["g0"])
        fits.append(CoxPHFitter().fit(table, "time", "event").params_)
    assert fits[1]["arm"] == pytest.approx(fits[0]["arm"], abs=0.15)
    assert fits[0]["product"] < -0.25 < -0.15 < fits[1]["product"]


def test_the_true_arms_beat_the_reassigned_ones():
    setup, split, settings = setup_of(*simulate_trial(240, 20, 2, interaction=1.0))
    design, plan = settings.sampling, Round(blocks={1: 5}, tests=["benefit"])
    z = permute(setup, split, draw_folds(setup.cohort, design), design, settings.evaluate.budget, plan, 1)[
        "value"
    ]
    assert z[0] > 2 > z[1:].abs().max()
