import gzip
import json
import shutil

import numpy as np
import pytest

from genewinnow.config.search import MODEL_NAMES
from genewinnow.data.cohort import read_chips
from genewinnow.formats.output import read_tsv
from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from support.chip_cohort import SAMPLES, chip_run, random_chips, write_pairs
from support.chip_files import calvin_cel, write_chips

FORMULAS = {"both": "[Tiny-A:10:10] - 2 * [Tiny-B:29:1]", "only_a": "[Tiny-A:10:10] + [Tiny-A:3:20]"}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A folder with chips/ and a masked run's results. model/NAME.tsv holds the run's own predictions."""
    folder = tmp_path_factory.mktemp("run")
    preparer, matrix = chip_run(folder, write_pairs(folder / "chips"), flaws="mask")
    for name, formula in FORMULAS.items():
        model = Signature(name, [formula], preparer=preparer)
        save_signature(model, folder / f"model/{name}.json")
        model.predictions(matrix).to_csv(folder / f"model/{name}.tsv", sep="\t", index=False)
    return folder


def expected(run, name):
    return (
        read_tsv(run / f"model/{name}.tsv").set_index("sample").assign(warning="").astype({"warning": object})
    )


def copies(run, folder, names):
    """P5's and P6's chips under other names, in the order A, B, A, B."""
    sources = [run / "chips" / side / f"{sample}.CEL" for sample in ("P5", "P6") for side in "AB"]
    return [shutil.copy(source, folder / name) for source, name in zip(sources, names, strict=False)]


def test_a_folder_gives_the_runs_own_predictions(run, predict):
    for name in FORMULAS:
        found = predict(run / f"model/{name}.json", run / "chips").sort_index()
        assert found.drop(columns="warning").equals(expected(run, name).drop(columns="warning"))
        assert list(found.index[found["warning"] != ""]) == ["007"]  # the one with a blotch


def test_one_chip_alone_in_another_version_scores_the_same(run, predict, tmp_path):
    (tmp_path / "007").write_bytes(gzip.compress(calvin_cel(random_chips(10)["007"], "Tiny-A")))
    found = predict(run / "model/only_a.json", tmp_path / "007")
    assert found.assign(warning="").astype({"warning": object}).equals(expected(run, "only_a").loc[["007"]])


@pytest.mark.parametrize(
    ("names", "samples"),
    [
        (["xA.CEL", "xB.CEL", "yA.CEL", "yB.CEL"], ["x", "y"]),
        (["x_Tiny-A.cel", "x_Tiny-B.cel", "B_Tiny-A.cel", "B_Tiny-B.cel"], ["x", "B"]),
        (["A_x.CEL", "B_x.CEL", "A_y.CEL", "B_y.CEL"], ["x", "y"]),
        (["GSM1_x_A.CEL", "GSM9_x_B.CEL", "GSM2_y_A.CEL", "GSM8_y_B.CEL"], ["x", "y"]),
        (["GSM1.CEL", "GSM9.CEL"], ["GSM1"]),
    ],
)
def test_a_patients_chips_are_paired_by_their_names(run, predict, tmp_path, names, samples):
    found = predict(run / "model/both.json", *copies(run, tmp_path, names)[::-1]).loc[samples]
    assert (
        found["score"].tolist() == expected(run, "both").loc[["P5", "P6"][: len(samples)], "score"].tolist()
    )


def test_names_that_do_not_tell_need_a_list_unless_one_type_will_do(run, predict, tmp_path):
    files = copies(run, tmp_path, ["GSM1.CEL", "GSM9.CEL", "GSM2.CEL", "GSM8.CEL"])
    assert "columns sample and file" in predict(run / "model/both.json", *files, fails=True)
    assert predict(run / "model/only_a.json", *files).index.tolist() == ["GSM1", "GSM2"]
    (tmp_path / "list.csv").write_text("Sample;File\nP5;GSM1.CEL\nP6;GSM2.CEL\nP6;GSM8.CEL\nP5;GSM9.CEL\n")
    found = predict(run / "model/both.json", tmp_path / "list.csv")
    assert found.equals(expected(run, "both").loc[["P5", "P6"]])


def test_unfit_files_are_named(run, predict, tmp_path):
    model = run / "model/both.json"
    assert "no Tiny-B chip for 'P5'" in predict(model, run / "chips/A/P5.CEL", fails=True)
    (other,) = write_chips(tmp_path, {"other": np.ones((24, 30))}, "HG-Focus")
    assert "other.CEL is a chip of the type HG-Focus" in predict(model, other, fails=True)
    (small,) = write_chips(tmp_path, {"small": np.ones((3, 3))}, "Tiny-A")
    assert "small.CEL has 3 × 3 cells" in predict(run / "model/only_a.json", small, fails=True)
    (tmp_path / "matrix.tsv").write_text("id\tP1\ngene\t1\n")
    assert "trained on chips" in predict(model, tmp_path / "matrix.tsv", fails=True)


def test_a_model_takes_only_its_own_reference(run, predict, tmp_path):
    model = shutil.copy(run / "model/both.json", tmp_path)
    assert "--reference" in predict(model, run / "chips", fails=True)
    assert len(predict(model, run / "chips", "--reference", run / "reference")) == len(SAMPLES)
    chip_run(tmp_path / "other", run / "chips", training=SAMPLES[1:])
    wrong = predict(model, run / "chips", "--reference", tmp_path / "other/reference", fails=True)
    assert "is not the reference of" in wrong


def test_a_model_with_a_damaged_preparation_is_refused(run, predict, tmp_path):
    content = json.loads((run / "model/both.json").read_text())
    for preparation in ({}, content["preparation"] | {"mask_radius": 10**9}, {"kind": "chips"}):
        (tmp_path / "model.json").write_text(json.dumps(content | {"preparation": preparation}))
        assert "model.json is not a model" in predict(tmp_path / "model.json", run / "chips", fails=True)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_the_demos_predictions_are_reproduced_exactly(demo, predict, monkeypatch, name):
    monkeypatch.chdir(demo.parents[1])  # where the chip list's paths start
    saved = read_tsv(demo / "evaluate/predictions.tsv").query("model == @name").set_index("sample")
    found = predict(demo / f"model/{name}.json", demo / "cohort/chips.tsv")
    assert len(found) == read_chips(demo / "cohort/chips.tsv")["sample"].nunique()
    assert found[["score", "risk"]].equals(saved.loc[found.index, ["score", "risk"]])
