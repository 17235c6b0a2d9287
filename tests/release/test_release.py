"""What each release stored still opens. record.py made `stored`."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from genewinnow import Result, load_model
from genewinnow.model.scoring import predict
from support.workflow import run_workflow

HERE = Path(__file__).parent
STORED = HERE / "stored"
RUNS = sorted(path.parent for path in STORED.glob("*/*/model"))


def table(path):
    return pd.read_csv(path, sep="\t", float_precision="round_trip")


def named(run):
    return f"{run.parent.name}-{run.name}"


def test_both_releases_are_here():
    assert {run.parent.name for run in RUNS} == {"0b32c41", "e0185cd"}


@pytest.mark.parametrize("name", ["paper", "committee", "compact"])
@pytest.mark.parametrize("run", RUNS, ids=named)
def test_a_releases_model_gives_its_predictions_and_still_does_when_saved_again(run, name, tmp_path):
    files = sorted(run.glob("*.CEL.gz")) or [STORED / "simulated_own.tsv"]
    stored = table(run / "evaluate/predictions.tsv").query("model == @name").set_index("sample")
    load_model(run / f"model/{name}.json").save(tmp_path / "again.json")
    for file in (run / f"model/{name}.json", tmp_path / "again.json"):
        model = load_model(file)
        horizons = [6] * (run.name in ("cv", "counts", "studies"))
        found = predict(model, files, horizons=horizons, study="own" if run.name == "studies" else None)
        found = found.set_index("sample")
        assert len(found) == (2 if run.name == "chips" else 80)
        expected = stored.loc[found.index]
        assert found["score"].to_numpy() == pytest.approx(expected["score"].to_numpy(), abs=1e-5, rel=1e-5)
        assert found["risk"].tolist() == expected["risk"].tolist()
        for years in horizons:
            assert found[f"survival_{years}"].to_numpy() == pytest.approx(
                expected[f"survival_{years}"], abs=1e-3
            )


@pytest.mark.parametrize("run", RUNS, ids=named)
def test_a_releases_results_open_and_are_saved_whole(run, tmp_path):
    result = Result.load(run)
    assert result.verdict == json.loads((run / "evaluate/verdict.json").read_text())
    pd.testing.assert_frame_equal(result.metrics, table(run / "evaluate/metrics.tsv"))
    assert {"paper", "committee", "compact"} <= result.models.keys()
    assert (result.out_of_fold is not None) == (run.name == "cv")
    assert [len(own.metrics) > 9 for own in result.external.values()] == [True] * (run.name == "matrix")
    assert result.verdict["reason"] in repr(result)
    assert "<table>" in result._repr_html_()
    result.save(tmp_path / "copy")
    files = [{file.relative_to(top) for file in top.rglob("*")} for top in (run, tmp_path / "copy")]
    assert files[0] == files[1]


@pytest.mark.workflow
def test_a_releases_models_are_replaced_only_on_request_and_its_split_keeps_its_halves(tmp_path):
    for file in STORED.glob("simulated_*.tsv"):
        shutil.copy(file, tmp_path)
    results, stored = tmp_path / "results", STORED / "0b32c41/matrix"
    shutil.copytree(stored, results)
    config = yaml.safe_load((HERE / "matrix.yaml").read_text()) | {"design": "split"}
    assert "overwrite_models" in run_workflow(tmp_path, config, succeeds=False)
    assert (results / "model/compact.json").read_bytes() == (stored / "model/compact.json").read_bytes()

    run_workflow(tmp_path, config | {"overwrite_models": True}, "evaluate")
    pd.testing.assert_frame_equal(table(results / "split/split.tsv"), table(stored / "split/split.tsv"))
    assert (
        load_model(results / "model/paper.json").formulas == load_model(stored / "model/paper.json").formulas
    )
