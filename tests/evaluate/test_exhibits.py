"""The tables and figures for a paper say what the models say, and survive awkward cohorts."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.data.outcome import Outcome
from genewinnow.evaluate import nomogram, risk_map, thresholds
from genewinnow.evaluate.curves import kaplan_meier
from genewinnow.evaluate.estimate import CV_WIDENING
from genewinnow.evaluate.multivariable import as_modelled, forest_figure, regression_table
from genewinnow.evaluate.patients import with_outcomes
from genewinnow.evaluate.scores import Scored, Scores
from genewinnow.prepare.covariates import encode
from genewinnow.search.curve import Scale, SurvivalCurve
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
ENCODED = encode(CLINICAL, SAMPLES)[0]
MODELLED = as_modelled(CLINICAL, ENCODED)


def scores_of(outcome, score=SCORE):
    both = Scale.of(score)(score) + ENCODED.to_numpy() @ [-0.4, 0.2, 0.5]
    scored = {
        name: Scored(values, 5.0, SurvivalCurve.fit(outcome, values, Scale.of(values)(values)))
        for name, values in (("m", score), ("combined", both))
    }
    return Scores.of(SAMPLES, scored)


SCORES = scores_of(Outcome.of(SPLIT))
PATIENTS = with_outcomes(SCORES.predictions([5, 99]).query("model == 'm'"), SPLIT.assign(set="verify"))


def test_clinical_columns_come_back_in_their_own_terms_with_blanks_filled():
    assert MODELLED["age"].tolist() == pytest.approx(
        CLINICAL["age"].fillna(CLINICAL["age"].median()).tolist()
    )
    assert MODELLED["stage"].tolist() == CLINICAL["stage"].fillna("I").tolist()


@pytest.mark.parametrize("model", ["m", "combined"])
@pytest.mark.parametrize("timed", [True, False])
def test_reading_the_nomogram_gives_the_models_prediction(model, timed):
    scores = SCORES if timed else scores_of(Outcome.classes(SPLIT["event"]))
    table, total = nomogram.axes_table(scores, model, "m", MODELLED, [5, 99], "ill"), 0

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


def test_under_cross_validation_only_the_score_is_widened_and_permuted():
    plain = regression_table(PATIENTS, "m", MODELLED, {})
    folded = regression_table(PATIENTS.assign(fold=1), "m", MODELLED, {"c_index": 0.01, "added_value": 0.2})
    widths = [np.log(table["high"] / table["low"]).dropna() for table in (folded, plain)]
    assert (widths[0] / widths[1]).tolist() == pytest.approx([CV_WIDENING, 1, 1, 1])
    assert folded.loc[0, ["alone_p", "p"]].tolist() == [0.01, 0.2]
    assert folded["p"][1:].equals(plain["p"][1:])


def test_a_term_with_no_finite_ratio_leaves_the_others_as_without_its_patients():
    spared = (PATIENTS["event"] == 0) & (PATIENTS.index < 20)
    clinical = MODELLED[["stage"]].assign(site=pd.Categorical.from_codes(spared * 1, ["usual", "rare"]))
    table = regression_table(PATIENTS, "m", clinical, {})
    assert np.isnan(table["ratio"][3])
    assert "parts the outcomes" in table["note"][3]
    without = regression_table(PATIENTS[~spared], "m", clinical, {})
    assert table["ratio"][1:3].tolist() == pytest.approx(without["ratio"][1:3].tolist(), rel=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "change",
    [{"scaled_score": 0.0}, {"event": 0.0}, {"time": 1.0}],
    ids=["one score", "no event", "one time"],
)
def test_a_degenerate_cohort_gets_no_ratio_or_no_check_and_no_error(change):
    patients = PATIENTS[:6].assign(**change)
    table = regression_table(patients, "m", MODELLED[[]], {})
    assert table[["ratio", "proportional_hazards_p"]].isna().any(axis=None)
    forest_figure(table, patients)


def test_a_horizon_beyond_the_follow_up_is_left_out():
    assert set(thresholds.roc_table({"m": PATIENTS}, [5, 99])["horizon"]) == {5}
    figure = thresholds.decision_figure(thresholds.decision_table({"m": PATIENTS}, [99]))
    assert thresholds.TOO_LATE in [text.get_text() for text in figure.texts]


def test_each_column_of_the_heatmap_is_its_patients():
    table = risk_map.ranked_table(PATIENTS, MATRIX)
    assert table["scaled_score"].is_monotonic_increasing
    own = pd.Series(MATRIX.values[2], SAMPLES)[table["sample"]]
    assert table["g2"].to_numpy() == pytest.approx((own - own.mean()) / own.std(ddof=0), abs=1e-3)


def test_no_legend_covers_data():
    roc = thresholds.roc_figure(thresholds.roc_table({"m": PATIENTS}, [5]))
    for figure in (kaplan_meier(PATIENTS, "title"), roc):
        figure.draw_without_rendering()
        legend = figure.axes[0].get_legend().get_window_extent()
        assert not legend.overlaps(figure.axes[0].bbox)
        assert figure.bbox.count_contains(legend.corners()) == 4
