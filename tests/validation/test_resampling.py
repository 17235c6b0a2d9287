"""Repeats and permutations of the paper's split, on a small matrix with one planted gene."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import Cohort, GenewinnowError, Result, discover
from support.workflow import run_workflow

RANDOM, NAMES, POOR = np.random.default_rng(4), [f"p{number:02}" for number in range(60)], np.arange(60) % 2
VALUES = (
    pd.DataFrame(RANDOM.normal(8, 1, (60, 40)), NAMES).add_prefix("g").eval("g7 = g7 + 3 * @POOR").round(3)
)
CLINICAL = pd.DataFrame({"time": np.where(POOR, 1, 10) + RANDOM.random(60).round(3), "event": POOR}, NAMES)
CONFIG = {
    "design": "split",
    "gp": {"grid": [32, 32], "tile": 16, "generations": 3, "passes": [{"runs": 2, "top": 4}]},
    "evaluate": {"repeats": 3, "permutations": 9, "random_signatures": 19},
}


def study(clinical=CLINICAL, **changes):
    cohort = Cohort.from_frames(VALUES, clinical, time="time", event="event")
    return discover(cohort, progress=False, **CONFIG | changes)


@pytest.fixture(scope="module")
def result():
    return study()


def test_the_planted_gene_is_found_and_the_observed_repeat_is_the_runs_own_split(result):
    observed = result.repeats_summary.set_index(["model", "metric"])["observed"]
    metrics = result.metrics.query("set == 'held_out'").set_index(["model", "metric"])
    np.testing.assert_allclose(observed, metrics.loc[observed.index, "value"])
    assert result.permutation_test["p"].tolist() == [0.1]
    assert result.permutations.query("permutation > 0")["value"].mean() == pytest.approx(0.5, abs=0.08)
    assert result.stability.set_index("feature").loc["g7", ["in_model", "kept"]].tolist() == [1, 1]
    assert (result.repeats_summary.query("metric == 'c_index'")["sd"] > 0).all()


def test_a_run_with_a_repeats_seed_gives_that_repeat(result):
    again = study(seed=int(result.folds.query("repeat == 2")["seed"].iloc[0]), evaluate={})
    found = again.metrics.query("set == 'held_out' and model == 'compact' and metric == 'c_index'")
    expected = result.repeats.query("repeat == 2 and model == 'compact' and metric == 'c_index'")
    assert found["value"].item() == pytest.approx(expected["value"].item())


def test_a_split_gives_probabilities_only_if_no_outcome_was_too_unclear_to_train(result, tmp_path):
    assert result.out_of_fold["survival_6"].between(0, 1).all()
    chosen = study(CLINICAL.assign(time=CLINICAL["time"].mask(np.arange(60) < 12, 7)), evaluate={})
    assert "survival_6" not in chosen.out_of_fold
    assert "brier" not in set(chosen.metrics["metric"])
    with pytest.raises(GenewinnowError, match=r"no survival curve.*design: cv"):
        chosen.models["compact"].predict(VALUES, at=5)
    chosen.report(tmp_path / "report.html")
    assert "give no survival probabilities" in (tmp_path / "report.html").read_text()


@pytest.mark.workflow
def test_the_workflow_agrees_and_leaves_no_file_of_an_earlier_setting(result, tmp_path):
    VALUES.to_csv(tmp_path / "matrix.csv")
    CLINICAL.to_csv(tmp_path / "clinical.csv")
    cohort = {
        "matrix": "matrix.csv",
        "clinical": "clinical.csv",
        "columns": {name: name for name in CLINICAL},
    }
    config = CONFIG | {"outdir": "out", "cohort": cohort}
    run_workflow(tmp_path, config, "resample")
    stored = Result.load(tmp_path / "out")
    for part in ("repeats", "permutations", "stability"):
        pd.testing.assert_frame_equal(
            getattr(stored, part), getattr(result, part).reset_index(drop=True), check_dtype=False
        )
    run_workflow(tmp_path, config | {"evaluate": {}}, "out/evaluate/verdict.json")
    assert not [
        file
        for word in ("permutation", "repeat", "stability")
        for file in tmp_path.glob(f"out/[ec]*/{word}*")
    ]
