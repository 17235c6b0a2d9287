"""A formula of 100 genes, with every kind of non-linear term, from `predict` to the exports."""

import copy
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from genewinnow import GenewinnowError, load_model
from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.export import workbook
from genewinnow.export.measured import as_measured
from genewinnow.model.signature import Signature
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work
from genewinnow.report.figures.formula import model_figure
from genewinnow.report.formatting import summands
from genewinnow.validation.elsewhere.recalibration import _rewritten
from support.scorers import SCORERS, assert_exports

GENES = [f"g{number}" for number in range(100)]
WEIGHTS = pd.Series(np.round((-0.97) ** np.arange(93) / 3, 3), GENES[7:])
FORMULA = (
    "0.5 * ([g0] - 0.2) * ([g0] - 0.2) + 1.2 * ([g1] + 0.4) / (0.25 + ([g1] + 0.4) * ([g1] + 0.4))"
    " - 0.7 * [g2] * [g3] / (0.3 + [g3] * [g3]) + 0.8 * [g4] * [g5] * [g6]"
) + "".join(f" {weight:+} * [{gene}]" for gene, weight in WEIGHTS.items())
RANDOM = np.random.default_rng(0)
TRAINING = pd.DataFrame(RANDOM.normal(np.linspace(6, 11, 100), 1, (200, 100)), columns=GENES).round(3)
TRAINING = TRAINING.rename(index="s{}".format)
NEW = TRAINING[:8].copy()
NEW.loc["s1", GENES[-3:]] = np.nan  # the lightest
NEW.loc["s2", GENES[7:11]] = np.nan  # the heaviest
NEW.loc["s3", ["g4", "g5"]] = np.nan  # which count only in a product
NEW.loc["s4", "g99"], NEW.loc["s5", "g7"], NEW.loc["s6", "g99"] = 21, 21, 999


def by_hand(table):
    x = (table - TRAINING.mean()).fillna(0)
    curves = 0.5 * (x.g0 - 0.2) ** 2 + 1.2 * (x.g1 + 0.4) / (0.25 + (x.g1 + 0.4) ** 2)
    products = 0.8 * x.g4 * x.g5 * x.g6 - 0.7 * x.g2 * x.g3 / (0.3 + x.g3**2)
    return curves + products + x[WEIGHTS.index] @ WEIGHTS


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    matrix = FeatureMatrix(np.float32(TRAINING.T), TRAINING.columns, TRAINING.index)
    preparer = MatrixPreparer.fit(matrix, TRAINING.index, Chips(), Work(Path()))
    Signature("long", [FORMULA], preparer=preparer).save(path := tmp_path_factory.mktemp("long") / "m.json")
    return path


def test_it_spares_a_few_light_inputs_and_no_heavy_one(file):
    found = load_model(file).predict(NEW)
    scored = found["score"].dropna()
    assert scored.index.tolist() == ["s0", "s1", "s4", "s7"]
    assert scored.to_numpy() == pytest.approx(by_hand(NEW)[scored.index], abs=1e-4)
    assert "lacks 3 of the inputs" in found.loc["s1", "warning"]
    assert load_model(file).predict(NEW[:1].drop(columns="g99"))["score"].notna().all()
    with pytest.raises(GenewinnowError, match="lack 4 of the model's 100 inputs"):
        load_model(file).predict(NEW.drop(columns=GENES[7:11]))


@pytest.mark.parametrize(("count", "more"), [(32, ""), (99, " + [g0] / [g1]")])
def test_a_short_formula_needs_every_input_as_does_one_that_divides_by_one(file, count, more):
    formula = " + ".join(f"{0.9**place:.4f} * [g{place}]" for place in range(count)) + more
    with pytest.raises(GenewinnowError, match="lack 1 of"):
        replace(load_model(file), formulas=[formula]).predict(NEW.drop(columns=f"g{count - 1}"))


@pytest.mark.parametrize("language", SCORERS)
def test_each_scorer_equals_predict(file, language, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SAMPLES", len(NEW) + 1)
    assert_exports(file, language, NEW, load_model(file).predict(NEW), tmp_path)
    if language == "xlsx":  # within Excel's limits
        for cell in openpyxl.load_workbook(tmp_path / "scorer.xlsx")["steps"][2]:
            assert len(cell.value) <= 8192
            assert np.cumsum([(sign == "(") - (sign == ")") for sign in cell.value]).max() <= 64


def test_as_measured_a_term_has_one_centre_and_the_same_value(file):
    formula, patient = as_measured(load_model(file)).splitlines()[0], NEW.iloc[0]
    assert formula.startswith(f"0.5 * ([g0] - {TRAINING['g0'].mean() + 0.2:.4f}"[:-1])
    for gene, value in patient.items():
        formula = formula.replace(f"[{gene}]", repr(value))
    assert eval(formula) == pytest.approx(by_hand(NEW)["s0"], abs=1e-4)


def test_it_is_rewritten_for_three_probes_a_gene_and_can_still_be_copied(file):
    probes = {gene: [f"{gene}_{number}" for number in range(3)] for gene in GENES}
    model = _rewritten(load_model(file), {gene: (own, 1 / 3) for gene, own in probes.items()})
    centred = np.float32(TRAINING - TRAINING.mean()).T.repeat(3, axis=0)
    matrix = FeatureMatrix(centred, pd.Index(np.ravel(list(probes.values()))), TRAINING.index)
    assert model.score(matrix) == pytest.approx(by_hand(TRAINING), abs=1e-4)
    for again in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert again.score(matrix).tolist() == model.score(matrix).tolist()


def test_the_report_cuts_it_between_terms_alone():
    terms = summands(FORMULA.replace("[g7]", "[a - (b]] + c]").replace(" +0", " + 0").replace(" -0", " - 0"))
    assert len(terms) == 97
    assert terms[3:5] == ["+ 0.8 * [g4] * [g5] * [g6] ", "+ 0.333 * [a - (b]] + c] "]


def test_its_picture_has_a_bar_for_each_term(file):
    figure = model_figure(load_model(file), pd.Series({"g8": "TP53"}))
    labels = [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]
    bars = dict(zip(labels, (bar.get_width() for axes in figure.axes for bar in axes.patches), strict=True))
    curved = {"f(g0)": 0.5, "f(g1)": 1.2, "f(g2, g3)": -0.7, "f(g4, g5, g6)": 0.8}
    assert bars == pytest.approx(curved | WEIGHTS.rename({"g8": "g8 (TP53)"}).to_dict())
