"""What commit 0b32c41 stored still opens, and its configs mean what they meant. record.py made `stored`."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from genewinnow.cli import main
from genewinnow.config.settings import read_settings
from release.record import contents
from support.workflow import run_workflow

HERE = Path(__file__).parent
STORED = HERE / "stored"
UNCHANGED_MODELS = ["paper", "two"]  # the others, and the baselines, may get better


def table(path):
    return pd.read_csv(path, sep="\t", float_precision="round_trip")


@pytest.mark.parametrize("path", sorted(STORED.glob("configs/*")), ids=lambda path: path.name)
def test_the_releases_configs_are_valid(path):
    assert read_settings(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize("model", ["paper", "committee", "compact"])
@pytest.mark.parametrize(
    ("kind", "files", "samples"), [("chips", "chips/*.CEL.gz", 2), ("matrix", "simulated_own.tsv", 80)]
)
def test_the_releases_models_give_its_predictions(kind, files, samples, model, capsysbinary):
    assert main(["predict", str(STORED / kind / f"model/{model}.json"), *map(str, STORED.glob(files))]) == 0
    found = table(io.BytesIO(capsysbinary.readouterr().out)).set_index("sample")
    stored = table(STORED / kind / "evaluate/predictions.tsv").query("model == @model").set_index("sample")
    assert len(found) == samples
    columns = ["score", "risk"]
    pd.testing.assert_frame_equal(found[columns], stored.loc[found.index, columns], check_exact=True)


@pytest.mark.workflow
@pytest.mark.parametrize("kind", ["chips", "matrix"])
def test_a_config_of_the_release_keeps_its_split_search_files_and_columns(kind, tmp_path):
    for file in STORED.glob("simulated_*.tsv"):
        shutil.copy(file, tmp_path)
    results, stored = tmp_path / "results", STORED / kind
    shutil.copytree(stored / "model", results / "model")
    terminal = run_workflow(tmp_path, yaml.safe_load((HERE / f"{kind}.yaml").read_text()))
    (kept,) = results.glob("earlier/*/model")
    assert str(kept.relative_to(tmp_path)) in terminal
    assert (kept / "compact.json").read_bytes() == (stored / "model/compact.json").read_bytes()

    found = contents(results)
    for file, names in json.loads((stored / "contents.json").read_text()).items():
        assert file in found
        assert found[file][: len(names)] == names if file.endswith(".tsv") else {*found[file]} >= {*names}, (
            file
        )

    for pattern in ("split/*", "winnow/**/*.tsv", "reference/*.npy", "reference/*.json", "la/*/*"):
        for file in stored.glob(pattern):
            assert (results / file.relative_to(stored)).read_bytes() == file.read_bytes(), file

    for pattern in ("**/predictions.tsv", "evaluate/repeats.tsv", "evaluate/permutations.tsv"):
        for file in stored.glob(pattern):
            old, new = (
                table(path).query("model in @UNCHANGED_MODELS", local_dict=globals()).reset_index(drop=True)
                for path in (file, results / file.relative_to(stored))
            )
            pd.testing.assert_frame_equal(new[old.columns], old, obj=str(file))

    keys = ["model", "set", "metric"]
    old, new = (table(folder / "evaluate/metrics.tsv").set_index(keys) for folder in (stored, results))
    assert old.index.isin(new.index).all()
    steady = old.query("model == 'paper' and metric in ('c_index', 'hazard_ratio', 'auc', 'accuracy')").index
    columns = ["value", "low", "high"]
    pd.testing.assert_frame_equal(new.loc[steady, columns], old.loc[steady, columns], rtol=1e-4)
