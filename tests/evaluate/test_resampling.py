"""Repeats and permutations on a small matrix with one planted gene."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.backends import Cpu
from genewinnow.config.settings import read_settings
from genewinnow.data.cohort import Cohort
from genewinnow.data.load import load_cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.evaluate.split import Patients, draw_split
from genewinnow.evaluate.trial_summary import frequencies, permutation_test
from genewinnow.evaluate.trials import shuffled, trial_seed
from genewinnow.formats.output import read_tsv
from genewinnow.pipeline.jobs.trials import resample_batch
from genewinnow.pipeline.trials import Trials
from support.folds import new_fold
from support.workflow import run_workflow

GP = {"grid": [32, 32], "tile": 16, "generations": 3, "passes": [{"runs": 2, "top": 4}]}


@pytest.fixture
def config(tmp_path):
    random = np.random.default_rng(4)
    names, poor = [f"p{number:02}" for number in range(60)], np.arange(60) % 2
    values = pd.DataFrame(random.normal(8, 1, (40, 60)), [f"g{number}" for number in range(40)], names)
    values.loc["g7"] += 3 * poor
    clinical = {"time": np.where(poor, 1, 10) + random.random(60), "event": poor, "age": range(30, 90)}
    values.to_csv(tmp_path / "matrix.csv")
    pd.DataFrame(clinical, names).to_csv(tmp_path / "clinical.csv")
    files = {name: str(tmp_path / f"{name}.csv") for name in ("matrix", "clinical")}
    return {
        "outdir": "out",
        "device": "cpu",
        "cohort": files | {"columns": {name: name for name in clinical}},
        "gp": GP,
    }


@pytest.fixture
def run_trials(config, tmp_path):
    load_cohort(read_settings(config).cohort, tmp_path / "cohort", tmp_path / "cache")

    def run(kind, numbers, threads=1, **changes):
        settings, files = read_settings(config | changes), (tmp_path / "scores.tsv", tmp_path / "chosen.tsv")
        new = new_fold(tmp_path / "cohort", settings, threads)
        rules = (
            settings.outcome,
            settings.split,
            Trials(settings, tmp_path).passes.gp,
            settings.models,
            settings.seed,
        )
        resample_batch(new, kind, numbers[0], numbers[-1], *rules, *files)
        return [read_tsv(file) for file in files]

    return run


def test_batching_and_threads_change_no_trial(run_trials):
    together, alone = run_trials("permutations", [1, 2]), run_trials("permutations", [2], threads=2)
    for both, second in zip(together, alone, strict=True):
        pd.testing.assert_frame_equal(both[both["trial"] == 2].reset_index(drop=True), second)


def test_a_repeats_held_out_patients_do_not_shape_its_models(run_trials, config, tmp_path):
    settings = read_settings(config)
    scores, chosen = run_trials("repeats", [1])
    patients = Patients.of(Cohort.under(tmp_path / "cohort"), settings.outcome, settings.split)
    split = draw_split(patients, 0.5, trial_seed(settings.seed, "repeats", 1))
    matrix = FeatureMatrix.open(tmp_path / "cohort/expression")
    values = np.array(matrix.values)
    values[:, (split["set"] != "train").to_numpy()] *= np.random.default_rng(1).uniform(0, 2, (40, 30))
    FeatureMatrix(values, matrix.features, matrix.samples).save(tmp_path / "cohort/expression")
    new_scores, new_chosen = run_trials("repeats", [1])
    pd.testing.assert_frame_equal(new_chosen, chosen)
    assert not new_scores["value"].equals(scores["value"])


def test_a_search_that_keeps_nothing_counts_as_chance_unless_it_is_the_observed_one(run_trials):
    evaluate = {"budget": {"passes": [{"runs": 1, "min_uses": 99}]}}
    scores, _ = run_trials("permutations", [1], evaluate=evaluate)
    assert set(scores["value"]) == {0.5}
    with pytest.raises(GenewinnowError, match=r"evaluate\.budget: Pass 1 keeps no feature"):
        run_trials("observed", [0], evaluate=evaluate)


def test_any_other_failure_stops_the_run(run_trials, monkeypatch):
    monkeypatch.setattr(Cpu, "free_bytes", lambda self: 1000)
    with pytest.raises(GenewinnowError, match="GB free"):
        run_trials("permutations", [1])


def test_shuffling_moves_whole_rows_among_patients_with_data(run_trials, config, tmp_path):
    settings = read_settings(config)
    before = Patients.of(Cohort.under(tmp_path / "cohort"), settings.outcome, settings.split)
    after = shuffled(before, before.labels["sample"][1:], seed=3)
    old, new = (own.labels.set_index("sample").join(own.covariates) for own in (before, after))
    assert sorted(old.to_numpy().tolist()) == sorted(new.to_numpy().tolist())
    assert old.loc["p00"].equals(new.loc["p00"])
    assert 0.3 < (old["label"] == new["label"]).mean() < 0.7


def test_the_p_value_counts_ties_and_the_observed_run():
    trials = pd.DataFrame(
        {"trial": range(5), "model": "m", "metric": "c", "value": [0.7, 0.7, 0.8, 0.5, 0.6]}
    )
    assert permutation_test(trials)[["as_good", "p"]].to_numpy().tolist() == [[2, 3 / 5]]


def test_two_probes_of_a_gene_count_once_in_a_repeat():
    rows = [(1, "kept", "A"), (1, "kept", "A"), (2, "kept", "A"), (2, "compact", "B"), (3, "paper", "C")]
    found = frequencies(pd.DataFrame(rows, columns=["trial", "by", "gene"]), "gene", "compact", repeats=4)
    assert found.to_numpy().tolist() == [["B", 0, 0.25], ["A", 0.5, 0]]


def test_large_searches_get_a_job_each_and_small_ones_share(tmp_path):
    def batches(**budget):
        trials = Trials(read_settings({"evaluate": {"repeats": 12, "budget": budget}}), tmp_path)
        return [path.parent.name for path in trials.files("repeats", "scores.tsv")]

    assert len(batches()) == 13
    assert batches(**GP) == ["observed_0_to_0", "repeats_1_to_10", "repeats_11_to_12"]


@pytest.mark.workflow
def test_the_workflow_finds_the_planted_gene_and_its_observed_run_is_the_main_one(config, tmp_path):
    config["evaluate"] = {"repeats": 4, "permutations": 9}
    run_workflow(tmp_path, config, "resample", "out/evaluate/metrics.tsv")
    results = tmp_path / "out/evaluate"
    test = read_tsv(results / "permutation_test.tsv").set_index(["model", "metric"])
    metrics = read_tsv(results / "metrics.tsv").query("set == 'held_out'").set_index(["model", "metric"])
    np.testing.assert_allclose(test["observed"], metrics.loc[test.index, "value"])
    assert test.loc[("compact", "c_index"), "p"] == 0.1
    shuffles = read_tsv(results / "permutations.tsv").query("permutation > 0")
    assert shuffles["value"].mean() == pytest.approx(0.5, abs=0.06)
    assert read_tsv(results / "stability.tsv").set_index("feature").loc["g7", "in_model"] == 1
    assert (read_tsv(results / "repeats_summary.tsv")["sd"] > 0).all()
