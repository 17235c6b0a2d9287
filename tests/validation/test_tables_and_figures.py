"""The tables and figures for a paper say what the models say, and survive awkward cohorts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import Scale
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.model.signature import Signature, risk_groups
from genewinnow.prepare.covariates import Encoder
from genewinnow.prepare.preparer import Inputs
from genewinnow.report.figures import horizons as figures
from genewinnow.report.figures.curves import kaplan_meier
from genewinnow.report.figures.forest import regression_figure
from genewinnow.stats.intervals import CV_WIDENING
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.evidence import horizons, nomogram, ranking
from genewinnow.validation.evidence.multivariable import regression_table
from genewinnow.validation.patients import with_outcomes
from genewinnow.validation.scores import Scores
from support.survival_cohorts import cohort

MATRIX, SPLIT = cohort(features=3, effect=1.0)
SCORE, SAMPLES = 5 + 3 * MATRIX.values[0].astype(float), MATRIX.samples
CLINICAL = pd.DataFrame(
    {
        "age": 60 + 10 * MATRIX.values[1].astype(float),
        "stage": np.array(["I", "II", "I", "III"] * 40, object),
    },
    SAMPLES,
)
CLINICAL.iloc[0] = np.nan
ENCODER = Encoder.fit(CLINICAL, SAMPLES)[0]
ENCODED, MODELLED = ENCODER.transform(CLINICAL), ENCODER.filled(CLINICAL)


def scores_of(outcome, score=SCORE):
    both = Scale.of(score)(score) + ENCODED.to_numpy() @ [-0.4, 0.2, 0.5]
    tables, curves = [], {}
    for name, values in (("m", score), ("combined", both)):
        scale, table = Scale.of(values), pd.DataFrame({"sample": SAMPLES, "model": name, "score": values})
        curves[name] = fit_curve(outcome, scale, scale(values))
        tables.append(table.assign(risk=risk_groups(values, 5.0), scaled_score=scale(values)))
    return Scores(pd.concat(tables), curves)


SCORES = scores_of(Outcome.of(SPLIT))
PATIENTS = with_outcomes(SCORES.predictions([5, 99]).query("model == 'm'"), SPLIT.assign(set="verify"))


def test_clinical_columns_come_back_in_their_own_terms_with_blanks_filled():
    assert MODELLED.notna().all(axis=None)
    assert MODELLED[1:].astype(object).equals(CLINICAL[1:].astype(object))


@pytest.mark.parametrize("model", ["m", "combined"])
@pytest.mark.parametrize("timed", [True, False])
def test_reading_the_nomogram_gives_the_models_prediction(model, timed):
    scores = SCORES if timed else scores_of(Outcome.classes(SPLIT["event"]))
    wide = scores.table.pivot(index="sample", columns="model", values="score")
    table, total = (
        nomogram.axes_table(
            wide, Signature(model, ["0"], curve=scores.curves[model]), "m", MODELLED, [5, 99], "ill"
        ),
        0,
    )

    def read(values, along, off):
        return np.interp(values, *np.array(sorted(zip(along, off, strict=True))).T)

    for name, ticks in table.query("kind != 'outcome'").groupby("variable"):
        values = SCORE if name == "m score" else MODELLED[name].to_numpy()
        if name == "stage":
            total += ticks.set_index("level")["points"][values].to_numpy()
        else:
            total += read(values, ticks["level"].astype(float), ticks["points"])
    ticks = table.query("kind == 'outcome'")
    assert ticks["variable"].nunique() == 1  # year 99 is beyond the follow-up
    expected = scores.predictions([5]).query("model == @model")["survival_5" if timed else "chance_poor"]
    found = read(total, ticks["points"], ticks["level"].str[:-1].astype(float) / 100)
    assert found == pytest.approx(expected.to_numpy(), abs=0.015)


def test_with_competing_events_each_age_has_a_nomogram_scale_that_agrees_with_predict():
    other = (SPLIT["event"] == 0) & (ENCODED.iloc[:, 0].to_numpy() > 0) & (SPLIT["time"] < 15)
    part = ClinicalPart(ENCODER, (0.0, 0.0, 0.0), 1.0, Scale.of(SCORE))
    score, outcome = part.score(SCORE, CLINICAL), Outcome.of(SPLIT.assign(competing=other))
    curve = fit_curve(outcome, Scale.of(score), Scale.of(score)(score), ENCODED.to_numpy().T)
    model = Signature("combined", ["5 + 3 * [g0]"], curve=curve, clinical=part)
    wide = pd.DataFrame({"m": SCORE, "combined": score}, SAMPLES)
    table = nomogram.axes_table(wide, model, "m", MODELLED, [15], "", ENCODED).query("kind == 'outcome'")
    tops = table.groupby("variable")["level"].last().str[:-1].astype(float) / 100
    assert len(tops) == 3
    assert tops.is_monotonic_decreasing  # the old more often die of something else first
    for name, top in tops.items():
        clinical = CLINICAL.assign(age=float(name.removeprefix("Incidence by year 15, age ")))
        worst = replace(MATRIX, values=MATRIX.values + 9)
        found = model.predict_prepared(Inputs(worst, []), [15], clinical)
        assert found["incidence_15"].mean() == pytest.approx(top, abs=0.02)
        assert (found["incidence_15_low"] < found["incidence_15"]).all()


def test_under_cross_validation_only_the_score_is_widened():
    plain = regression_table(PATIENTS, "m", MODELLED)
    folded = regression_table(PATIENTS.assign(fold=1), "m", MODELLED)
    widths = [np.log(table["high"] / table["low"]).dropna() for table in (folded, plain)]
    assert (widths[0] / widths[1]).tolist() == pytest.approx([CV_WIDENING, 1, 1, 1])
    assert folded["p"][0] > plain["p"][0]
    assert folded["p"][1:].equals(plain["p"][1:])


def test_a_term_with_no_finite_ratio_leaves_the_others_as_without_its_patients():
    spared = (PATIENTS["event"] == 0) & (PATIENTS.index < 20)
    clinical = MODELLED[["stage"]].assign(site=pd.Categorical.from_codes(spared * 1, ["usual", "rare"]))
    table = regression_table(PATIENTS, "m", clinical)
    assert np.isnan(table["ratio"][3])
    assert "parts the outcomes" in table["note"][3]
    without = regression_table(PATIENTS[~spared], "m", clinical)
    assert table["ratio"][1:3].tolist() == pytest.approx(without["ratio"][1:3].tolist(), rel=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "change",
    [{"scaled_score": 0.0}, {"event": 0.0}, {"time": 1.0}],
    ids=["one score", "no event", "one time"],
)
def test_a_degenerate_cohort_gets_no_ratio_or_no_check_and_no_error(change):
    patients = PATIENTS[:6].assign(**change)
    table = regression_table(patients, "m", MODELLED[[]])
    assert table[["ratio", "proportional_hazards_p"]].isna().any(axis=None)
    regression_figure(table, patients)


def test_a_horizon_beyond_the_follow_up_is_left_out():
    assert set(horizons.roc_table({"m": PATIENTS}, [5, 99])["horizon"]) == {5}
    figure = figures.decision_figure(horizons.decision_table({"m": PATIENTS}, [99]))
    assert figures.TOO_LATE in [text.get_text() for text in figure.texts]


def test_each_column_of_the_heatmap_is_its_patients():
    table = ranking.ranked_table(PATIENTS, MATRIX)
    assert table["scaled_score"].is_monotonic_increasing
    own = pd.Series(MATRIX.values[2], SAMPLES)[table["sample"]]
    assert table["g2"].to_numpy() == pytest.approx((own - own.mean()) / own.std(ddof=0), abs=1e-3)


def test_no_legend_covers_data():
    roc = figures.roc_figure(horizons.roc_table({"m": PATIENTS}, [5]))
    for figure in (kaplan_meier(PATIENTS, "title"), roc):
        figure.draw_without_rendering()
        legend = figure.axes[0].get_legend().get_window_extent()
        assert not legend.overlaps(figure.axes[0].bbox)
        assert figure.bbox.count_contains(legend.corners()) == 4
