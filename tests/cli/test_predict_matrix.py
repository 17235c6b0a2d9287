import subprocess
import sys

import numpy as np
import pytest

from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from support.chip_cohort import matrix_run, random_matrix
from support.chip_files import write_chips

TABLE = random_matrix(1)
TRAINING = list(TABLE.columns[:20])
EIGHT = " + ".join(f"[g{number}]" for number in range(8))
CURVE = SurvivalCurve(Scale(-2, 2, 0.5, 2), slope=0.8, times=(1, 4, 6), hazards=(0.1, 0.3, 0.3))


@pytest.fixture
def score(tmp_path, predict):
    """Trains on `trained`, and returns the run's own predictions and those for `new`."""

    def run(trained, new, *options, formula="[g1] * [g2] - [g3] / 2", curve=None, fails=False):
        preparer, matrix = matrix_run(tmp_path, trained, TRAINING)
        model = Signature("mine", [formula], preparer=preparer, curve=curve)
        save_signature(model, tmp_path / "mine.json")
        new.to_csv(tmp_path / "new.csv")
        found = predict(tmp_path / "mine.json", tmp_path / "new.csv", *options, fails=fails)
        return model.predictions(matrix).set_index("sample"), found

    return run


@pytest.mark.parametrize("table", [TABLE, 2**TABLE, TABLE - 8], ids=["log", "linear", "centred"])
def test_any_part_of_the_matrix_in_either_orientation_scores_exactly_as_in_the_run(score, table):
    table = table.copy()
    table.loc["g2", ["s3", "s25"]] = np.nan  # as in training
    for new in (table, table.T, table.loc[["g3", "g2", "g1"], ["s25"]], table[["s4"]].T):
        own, found = score(table, new)
        assert found[own.columns].equals(own.loc[found.index])


@pytest.mark.parametrize(("trained", "new"), [(TABLE, 2**TABLE), (2**TABLE, TABLE)], ids=["linear", "log"])
def test_a_logarithm_too_few_or_too_many_is_mended_with_a_warning(score, trained, new):
    own, found = score(trained, new)
    assert found["score"].tolist() == pytest.approx(own["score"].tolist(), abs=1e-5)
    assert found["warning"].str.contains("unlike the training data. That was corrected").all()


def test_another_scale_is_refused_and_can_be_matched(score):
    stretched = 3 * TABLE[TRAINING] + 5
    assert "--scale match" in score(TABLE, stretched, fails=True)[1]
    for scale in ("match", "auto"):
        own, found = score(TABLE, stretched, "--scale", scale)
        assert found["score"].tolist() == pytest.approx(own["score"][TRAINING].tolist(), abs=1e-5)
    own, found = score(TABLE, TABLE, "--scale", "auto")
    assert found[own.columns].equals(own)
    assert "needs 10" in score(TABLE, stretched.iloc[:, :3], "--scale", "match", fails=True)[1]


def test_missing_inputs_are_named_in_either_orientation(score):
    for new in (TABLE.drop(["g1", "g3"]), TABLE.drop(["g1", "g3"]).T):
        assert "lack 2 of the model's 3 inputs: 'g1', 'g3'" in score(TABLE, new, fails=True)[1]


def test_a_sample_that_lacks_an_input_has_no_score_risk_or_survival(score, caplog):
    new = TABLE.copy()
    new.iloc[:7, 7] = new.iloc[5, 5] = np.nan
    found = score(TABLE, new, "--at", 3, formula=EIGHT, curve=CURVE)[1]
    assert found.index[found["risk"] == "undefined"].tolist() == ["s5", "s7"]
    assert found.dropna(subset=["score", "survival_3"], how="all").index.equals(
        TABLE.columns.drop(["s5", "s7"])
    )
    assert found["warning"]["s5"] == "It has no value for g5."
    assert "no score for 's5', 's7'" in caplog.text


def test_if_no_sample_has_a_score_the_command_fails_with_the_cause(score):
    assert "The formula is undefined" in score(TABLE, TABLE, formula="([g1] - [g1]) / 0", fails=True)[1]


def test_survival_follows_the_curve_and_warns_beyond_the_follow_up(score, caplog):
    found = score(TABLE, TABLE, "--at", 0.5, 3, 4, formula=EIGHT, curve=CURVE)[1]
    hazard_ratios = np.exp(0.8 * (found["score"].clip(-2, 2) - 0.5) / 2)
    for column, hazard in (("survival_0.5", 0), ("survival_3", 0.1), ("survival_4", 0.3)):
        np.testing.assert_allclose(found[column], np.exp(-hazard * hazard_ratios).round(4))
    assert not caplog.text
    score(TABLE, TABLE, "--at", 3, 10, curve=CURVE)
    assert "followed for 6.0 years at most" in caplog.text
    assert "survival at 10 years" in caplog.text


def test_survival_needs_a_curve_and_a_time(score, capsys):
    assert "holds no survival curve" in score(TABLE, TABLE, "--at", 3, fails=True)[1]
    classes = SurvivalCurve(CURVE.scale, slope=1)
    assert "two classes" in score(TABLE, TABLE, "--at", 3, curve=classes, fails=True)[1]
    for time in ("0", "nan"):
        with pytest.raises(SystemExit):
            score(TABLE, TABLE, "--at", time, curve=CURVE)
        assert "is not a time in years" in capsys.readouterr().err


def test_a_chip_is_refused_by_a_matrix_model(score, predict, tmp_path):
    score(TABLE, TABLE)
    (chip,) = write_chips(tmp_path, {"chip": np.ones((2, 2))})
    assert "is no expression matrix" in predict(tmp_path / "mine.json", chip, fails=True)


def test_samples_named_like_the_inputs_are_not_taken_for_them(score):
    partly = TABLE.rename(columns={"s1": "g1", "s2": "g2"})
    own, found = score(TABLE, partly)
    assert found["score"].tolist() == own["score"].tolist()

    wholly = partly.rename(columns={"s3": "g3"})
    assert "--samples-in" in score(TABLE, wholly, fails=True)[1]
    own, found = score(TABLE, wholly.T, "--samples-in", "rows")
    assert found["score"].tolist() == own["score"].tolist()


def test_scoring_a_matrix_imports_no_slow_library(score, tmp_path):
    score(TABLE, TABLE[["s25"]], "--at", 5, curve=CURVE)
    command = [
        sys.executable,
        "-Ximporttime",
        "-m",
        "genewinnow",
        "predict",
        "mine.json",
        "new.csv",
        "--at=5",
    ]
    lines = subprocess.run([*command, "--at=5"], cwd=tmp_path, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in lines.splitlines()}
    assert "genewinnow.model.scoring" in imported
    assert "ERROR" not in lines
    slow = {"scipy", "sklearn", "matplotlib", "requests", "ftfy", "GEOparse", "tqdm", "yaml", "h5py"}
    assert imported.isdisjoint({*slow, "pydantic", "genewinnow.data.cohort"})
