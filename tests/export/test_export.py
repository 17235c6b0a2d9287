"""Each exported scorer is run by its own interpreter, and compared with `genewinnow predict`."""

import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.export.measured import as_measured
from genewinnow.formats.affymetrix.cel import read_cel
from genewinnow.model.curve import Scale, SurvivalCurve
from genewinnow.model.file import load_model, save_signature
from genewinnow.model.formula import to_text
from genewinnow.model.signature import Signature
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.search.gp.programs import program_texts
from support import gp_reference
from support.scorers import SCORERS, YEARS, assert_exports, by_python, export
from support.scoring import predict

STORED = Path(__file__).parents[1] / "release/stored"
NAMES = ["=1+1", "SEPT2", 'it\'s "x"', "back\\n", "007", "a]b {row} {{x}}", "β-catenin", "#N/A"]
A, B, C, D, E, F, G, H = map(to_text, NAMES)
CURVE = SurvivalCurve(Scale(-2, 2, 0.5, 2), slope=0.8, times=(0.5, 3, 4, 6), hazards=(0.1, 0.2, 0.3, 0.3))
RANDOM = np.random.default_rng(0)
PROGRAMS = gp_reference.encode([gp_reference.random_tree(RANDOM, 8, RANDOM.integers(8)) for _ in range(200)])
MEMBERS = program_texts(PROGRAMS, NAMES)
MODELS = {
    "linear": Signature(
        "a", [f"-0.8 * {A} + {B} * {C} - 2 * {D} + {E} - {F} + {G} - {H}"], 0.05, curve=CURVE
    ),
    "ratios": Signature("b", [f"{A} / (-2 * {B}) - {C} / {D} * {E} + 1 / ({F} / {G})"], curve=CURVE),
    "vote": Signature("c", MEMBERS + MEMBERS[:9], 0.5, True, {"007": 0.25, "SEPT2": -0.125}, curve=CURVE),
}


def measured(linear):
    """Samples × features. From the 21st on, samples lack ever more of their values."""
    random = np.random.default_rng(1)
    values = random.normal([8, 7, 9, 2, -1, 6, 10, 5], 1, (80, 8))
    values[random.random(values.shape) < np.linspace(-0.25, 0.75, 80)[:, None]] = np.nan
    samples = [f"s{number}" for number in range(80)]
    return pd.DataFrame(2**values if linear else values, samples, NAMES).round(4)


def counts():
    """Samples of unequal depth. One has no reads, one has a zero and a gap, and one lacks most inputs."""
    random = np.random.default_rng(2)
    means = np.outer(random.uniform(0.3, 3, 40), random.uniform(20, 900, 70))
    genes = [*NAMES, *(f"ENSG{number:011}.4" for number in range(62))]
    table = pd.DataFrame(random.negative_binomial(5, 5 / (5 + means)), columns=genes, dtype=float)
    table.iloc[35], table.iloc[36, 0], table.iloc[36, 1], table.iloc[37, :5] = 0, 0, np.nan, np.nan
    return table.rename(index="s{}".format)


def trained(signature, table, folder, kind=MatrixPreparer):
    """The model's file, and what `predict` makes of the table."""
    matrix = FeatureMatrix(np.float32(table.T), table.columns, table.index)
    preparer = kind.fit(matrix, table.index[:30], Chips(), Work(Path()))
    save_signature(replace(signature, preparer=preparer), folder / "model.json")
    table.to_csv(folder / "new.csv")
    expected = predict(folder / "model.json", [folder / "new.csv"], samples_in="rows", horizons=YEARS)
    return folder / "model.json", expected.set_index("sample")


@pytest.mark.parametrize(
    ("name", "language"), [(name, to) for name in MODELS for to in SCORERS if (name, to) != ("vote", "xlsx")]
)
def test_a_scorer_equals_predict_with_gaps_and_awkward_names(name, language, tmp_path):
    table = measured(linear=name != "ratios")
    model, expected = trained(MODELS[name], table, tmp_path)
    assert set(expected["risk"]) == {"high", "low", "undefined"}
    assert name != "ratios" or {np.inf, -np.inf} < set(expected["score"])
    assert_exports(model, language, table.iloc[:, ::-1], expected, tmp_path)


@pytest.mark.parametrize("language", ["python", "r", "html"])
def test_a_model_of_counts_finds_the_size_factors_itself(language, tmp_path):
    model, expected = trained(MODELS["linear"], counts(), tmp_path, CountsPreparer)
    assert expected.index[expected["risk"] == "undefined"].tolist() == ["s35", "s36", "s37"]
    assert_exports(
        model, language, counts().rename(columns=lambda id: id.removesuffix(".4")), expected, tmp_path
    )
    per_million = counts()[:30].pipe(lambda own: own.div(own.sum(axis=1), axis=0) * 1e6)
    for table, cause in ((counts()[NAMES][:3], "counts of all genes"), (per_million[:3], "on raw counts")):
        found = SCORERS[language][0](tmp_path / f"scorer.{language}", table, [])
        assert found["warning"].str.contains(cause).all()


@pytest.mark.parametrize("name", ["paper", "committee", "compact"])
def test_the_releases_models_export(name, tmp_path):
    model, file = STORED / f"0b32c41/matrix/model/{name}.json", STORED / "simulated_own.tsv"
    table = pd.read_csv(file, sep="\t", index_col=0).T
    assert_exports(model, "python", table, predict(model, [file]), tmp_path)
    module = runpy.run_path(tmp_path / "scorer.python")
    with pytest.raises(ValueError, match="no survival curve"):
        module["predictions"](table, at=3)
    with pytest.raises(ValueError, match=f"just one column for each of .'{module['INPUTS'][0]}'"):
        module["score"](table.drop(columns=module["INPUTS"][0]))


def test_a_chip_model_exports_on_normalised_values(tmp_path, capsys):
    model, files = STORED / "0b32c41/chips/model/compact.json", sorted(STORED.glob("0b32c41/chips/*.CEL.gz"))
    table = pd.DataFrame(index=["SIM0001", "SIM0002"])
    for name in load_model(model).inputs:
        chip_type, x, y = name.split(":")
        targets = np.sort(np.load(STORED / f"0b32c41/chips/reference/{chip_type}.npy"), axis=None)
        chips = [read_cel(file).intensities for file in files if chip_type in file.name]
        table[name] = [targets[np.sort(chip, axis=None) == chip[int(y), int(x)]].mean() for chip in chips]
    assert export(model, "python", tmp_path / "scorer.py") == 0
    assert "quantile normalised" in capsys.readouterr().out
    assert "SIMULATED" in (tmp_path / "scorer.py").read_text()
    found = by_python(tmp_path / "scorer.py", table, [])
    np.testing.assert_allclose(found["score"], predict(model, files)["score"], atol=1e-3)


def test_a_model_of_probe_sets_is_written_on_their_expression(tmp_path):
    training = pd.DataFrame({"mean": [7.25, -0.5], "sd": 1.0, "chip_type": "Tiny-A"}, ["1_at", "2_at"])
    signature = Signature(
        "a", ["[2_at] - 2 * [1_at]"], preparer=ProbeSetPreparer(tmp_path, {"Tiny-A": ""}, training)
    )
    formula, _, values = as_measured(signature).splitlines()
    assert formula == "([2_at] + 0.5) - 2 * ([1_at] - 7.25)"
    assert "RMA" in values


@pytest.mark.parametrize("name", ["linear", "ratios"])
@pytest.mark.parametrize("data", ["log", "linear", "counts"])
def test_the_formula_as_measured_calls_whom_predict_calls(name, data, tmp_path):
    table = counts()[:35] if data == "counts" else measured(data == "linear")
    model, expected = trained(
        MODELS[name], table, tmp_path, CountsPreparer if data == "counts" else MatrixPreparer
    )
    standards = pd.Series(json.loads(model.read_text())["preparation"].get("geometric_mean"))
    formula, rule, _ = as_measured(load_model(model)).splitlines()
    threshold = float(re.search(r"high from a score of (\S+)", rule)[1])
    for sample, values in table.dropna().iterrows():
        pasted = formula
        for feature, value in values.items():
            pasted = pasted.replace(to_text(feature), repr(value))
        depth = np.exp(np.log(values / standards).median()) if data == "counts" else None
        score = eval(pasted, {"log2": np.log2, "asinh": np.arcsinh, "sqrt": np.sqrt, "size_factor": depth})
        assert score == pytest.approx(expected.loc[sample, "score"], rel=1e-3, abs=1e-5)
        assert (score >= threshold) == (expected.loc[sample, "risk"] == "high")


def test_names_are_text_in_a_workbook(tmp_path):
    model, _ = trained(MODELS["linear"], measured(linear=False), tmp_path)
    export(model, "xlsx", tmp_path / "scorer.xlsx")
    book = openpyxl.load_workbook(tmp_path / "scorer.xlsx", read_only=True)
    for cells in (book["scores"]["B1:I1"][0], [row[0] for row in book["model"]["A2:A9"]]):
        assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in NAMES]
    book.close()


@pytest.mark.parametrize("language", ["python", "r"])
def test_a_name_with_a_line_break_stays_text(language, tmp_path):
    table = measured(linear=False).iloc[:20, :2].set_axis(["a", "b"], axis=1)
    model, expected = trained(Signature("two\nstop()\rlines", ["[a] - [b]"], curve=CURVE), table, tmp_path)
    assert_exports(model, language, table, expected, tmp_path)


def test_what_cannot_be_written_is_refused_with_the_remedy(tmp_path, capsys):
    model, _ = trained(MODELS["vote"], measured(linear=False), tmp_path)
    assert export(model, "xlsx", tmp_path / "scorer.xlsx") == 1
    assert "--to html, python or r" in capsys.readouterr().err
    assert not (tmp_path / "scorer.xlsx").exists()
    model, _ = trained(MODELS["linear"], counts(), tmp_path, CountsPreparer)
    assert export(model, "xlsx", tmp_path / "scorer.xlsx") == 1
    assert "size factor" in capsys.readouterr().err
    for output in (model, tmp_path):
        assert export(model, "python", output) == 1
        assert "Name a new file" in capsys.readouterr().err


@pytest.mark.parametrize("language", ["python", "r"])
def test_the_logarithm_of_zero_is_the_lowest_value_as_in_predict(language, tmp_path):
    table = measured(linear=False)
    table = table[:20].iloc[np.arange(40) % 20].reset_index(drop=True).rename(index="s{}".format)
    table.iloc[[3, 31, 32], 0], table.iloc[32, 4] = -np.inf, -4.0
    model, expected = trained(MODELS["linear"], table, tmp_path)
    assert expected["score"].iloc[[3, 31]].min() > 5  # far from the average that stands in for a gap
    assert_exports(model, language, table, expected, tmp_path)
