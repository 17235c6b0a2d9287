"""The model `combined`, the checks and the chances, in `predict` and in every scorer."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError, load_model
from genewinnow.cli import main
from genewinnow.export.measured import as_measured
from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import Scale
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.model.formula import to_text
from genewinnow.prepare.covariates import Encoder
from genewinnow.stats.outcome import Outcome
from support.browser import shared_browser
from support.new_samples import FORMULA, GENES, cohort, fitted, true_scores
from support.scorers import SCORERS, YEARS, assert_exports, by_r, export

TRAINING, NEW = cohort(1), cohort(2, "v", 24)
GRADES = ["G1", "<b>G2</b>", "G 3"]


def patients(index, seed):
    random = np.random.default_rng(seed)
    ages = random.normal(60, 10, len(index)).round()
    return pd.DataFrame({"age": ages, "grade": np.resize(GRADES, len(index)).astype(object)}, index)


OLD, CLINICAL = patients(TRAINING.index, 1), patients(NEW.index, 2)


def true_combined(genes, clinical):
    age = (clinical["age"] - OLD["age"].mean()) / OLD["age"].std(ddof=0)
    third = ((clinical["grade"] == "G 3") - 1 / 3) / (OLD["grade"] == "G 3").std(ddof=0)
    return 0.5 * age + 0.3 * third + 0.8 * (true_scores(genes, TRAINING).clip(-2, 2) - 0.1) / 1.5


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    """With competing events, and follow-up until 4 years."""
    encoder = Encoder.fit(OLD, OLD.index)[0]
    weights = tuple({None: 0.5, "G 3": 0.3}.get(term.category, 0.0) for term in encoder.terms)
    scores, random = true_combined(TRAINING, OLD).to_numpy(), np.random.default_rng(0)
    own, other = random.exponential(5 * np.exp(-scores)), random.exponential(600 / OLD["age"])
    time = np.minimum(np.minimum(own, other), 4)
    outcome = replace(Outcome.survival(time, own == time), competing=other == time)
    scale = Scale.of(scores)
    curve = fit_curve(outcome, scale, scale(scores), encoder.transform(OLD).to_numpy().T)
    part = ClinicalPart(encoder, weights, 0.8, Scale(-2, 2, 0.1, 1.5))
    fitted(TRAINING, replace(FORMULA, clinical=part, curve=curve)).save(
        path := tmp_path_factory.mktemp("model") / "combined.json"
    )
    return path


def test_predict_joins_the_clinical_table_and_withholds_only_the_faulty(combined, tmp_path, capsys):
    table = CLINICAL.astype(object)
    table.loc["v0", "grade"], table.loc["v1", "age"], table.loc["v2", "age"] = "G9", "NA", 650
    table.loc["v3", "age"], table.loc["v5", "grade"] = "old", "g3"
    table = pd.concat([table.drop("v4"), table.loc[["v6"]], table.loc[["v7"]].assign(age=20)])[::-1]
    table.reset_index(names="id")[["age", "id", "grade"]].to_csv(tmp_path / "c.csv", index=False)
    found = load_model(combined).predict(NEW, at=3, clinical=tmp_path / "c.csv")
    causes = {
        "v0": "not know its grade, G9",
        "v1": "no value for age",
        "v2": "age is 650",
        "v3": "age is old",
    }
    causes |= {"v4": "no row", "v7": "disagree"}
    assert all(cause in found["warning"][sample] for sample, cause in causes.items())
    assert found.loc[list(causes)].drop(columns=["risk", "warning"]).isna().all(axis=None)
    right = true_combined(NEW, CLINICAL).drop(list(causes))
    np.testing.assert_allclose(found["score"][right.index], right, atol=1e-5)

    NEW.T.to_csv(tmp_path / "new.csv")
    command = ["predict", str(combined), str(tmp_path / "new.csv"), "--at", "3"]
    assert main(command) == 1
    assert "--clinical" in capsys.readouterr().err
    assert main([*command, "--clinical", str(tmp_path / "c.csv")]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert printed[0].split() == ["sample", *found.columns]
    assert {"survival_3_low", "incidence_3", "incidence_3_high"} < set(found.columns)
    assert all(len(cell) <= 6 for cell in printed[-1].split("\t")[3:])
    for wrong, cause in ((CLINICAL.drop(columns="age"), "one column 'age'"), (OLD, "samples' ids")):
        with pytest.raises(GenewinnowError, match=cause):
            load_model(combined).predict(NEW, clinical=wrong)


def test_the_formula_as_measured_gives_the_score_and_the_survival(combined):
    model = load_model(combined)
    model = replace(model, curve=replace(model.curve, competing=None))
    formula, *_, sentence = as_measured(model).splitlines()
    slope, z, baseline = re.search(
        r"exp\((\S+) \* z\), with z = (.*) and .* (\S+) at t = 3", sentence
    ).groups()
    survival = model.predict(NEW, at=3, clinical=CLINICAL)["survival_3"]
    for sample, right in true_combined(NEW, CLINICAL).items():
        values = {**NEW.loc[sample], "age": CLINICAL["age"][sample]}
        values |= {f"grade = {own}": own == CLINICAL["grade"][sample] for own in GRADES}
        score = eval(re.sub(r"\[(.*?)\]", r"values['\1']", formula), {"values": values})
        assert score == pytest.approx(right, abs=1e-5)
        chance = float(baseline) ** np.exp(float(slope) * eval(z, {"score": score}))
        assert chance == pytest.approx(survival[sample], abs=1e-3)


def faulty():
    """Sound samples, then every kind of unsound one."""
    kinds = [NEW + shift for shift in (0, 0.3, 0.4, 1, -2)] + [NEW[:3] * by for by in (0, 0.69, 0.3)]
    kinds += [2 ** NEW[:3], (NEW - NEW.mean())[:3], NEW[:6].assign(**dict.fromkeys(GENES[100:], np.nan)) + 1]
    kinds += [NEW[:2].assign(g1=value) for value in (0, -999, 75.9, np.nan)]
    table = pd.concat(kinds).round(3).join(CLINICAL).reset_index(drop=True).rename(index="s{}".format)
    table.loc["s1", "age"], table.loc["s2", "age"], table.loc["s3", "grade"] = np.nan, 650.5, np.nan
    return table


@pytest.mark.parametrize(
    ("language", "inputs_only"),
    [(to, only) for to in SCORERS for only in (False, True) if only or to != "xlsx"],
)
def test_each_scorer_shares_the_checks_and_the_chances(combined, language, inputs_only, tmp_path):
    table = faulty()[[*GENES[: 8 if inputs_only else None], "age", "grade"]]
    if language != "html":  # whose form offers only the known categories
        table.loc["s4", "grade"], table.loc["s5", "grade"] = "G9", "g3"
    expected = load_model(combined).predict(table.iloc[:, :-2], YEARS, clinical=table.iloc[:, -2:])
    assert expected["warning"].str[:22].nunique() > 8
    assert expected["survival_5"].isna().all()
    assert expected["incidence_3_low"].count() > 30
    assert_exports(combined, language, table, expected, tmp_path)


@pytest.mark.parametrize("language", ["python", "r"])
def test_a_scorer_finds_a_filler_in_every_sample(language, tmp_path):
    (model := fitted(TRAINING)).save(tmp_path / "m.json")
    expected = model.predict(table := NEW.assign(g1=8.0))
    assert expected["score"].isna().all()
    assert_exports(tmp_path / "m.json", language, table, expected, tmp_path)


@pytest.mark.parametrize("language", ["python", "r", "html"])
def test_unlogged_ratios_are_not_taken_for_a_shift(language, tmp_path):
    training, new = ((own - TRAINING.mean()) / 5 for own in (TRAINING, NEW))
    (model := fitted(training)).save(tmp_path / "m.json")
    expected = model.predict(table := (2**new).round(4))
    assert expected["warning"].str.contains("not on the training data's scale").all()
    assert_exports(tmp_path / "m.json", language, table, expected, tmp_path)


def test_r_scores_a_data_table(combined, tmp_path):
    export(combined, "r", tmp_path / "scorer.r")
    expected = by_r(tmp_path / "scorer.r", NEW.join(CLINICAL), [3])
    if subprocess.run(["Rscript", "-e", "library(data.table)"], capture_output=True).returncode:
        pytest.skip("data.table is not installed")
    found = by_r(tmp_path / "scorer.r", NEW.join(CLINICAL), [3], "data.table::fread(path)")
    pd.testing.assert_frame_equal(found, expected)
    np.testing.assert_allclose(found["score"], true_combined(NEW, CLINICAL), atol=1e-5)


def test_a_reader_types_or_pastes_a_patient_into_the_page(combined, tmp_path):
    export(combined, "html", page := tmp_path / "risk.html")
    assert not re.search(r"https?:|src=|href=", page.read_text())
    (browser := shared_browser()).open(page)
    expected = load_model(combined).predict(NEW, at=3, clinical=CLINICAL).loc["v1"]

    def type_in(selector, text):
        browser.act(selector, "clear")
        browser.act(selector, "value", text=str(text))

    def paste(text):
        script = """const box = document.getElementById("paste"); box.value = arguments[0];
        box.dispatchEvent(new Event("input", { bubbles: true }));"""
        browser.run(script, text)

    for place, gene in enumerate(GENES[:8], start=1):
        type_in(f"#inputs label:nth-child({place}) input", str(NEW.loc["v1", gene]))
    assert "no value for" in browser.text("#warning")
    type_in("#clinical input", CLINICAL["age"]["v1"])
    browser.act("#clinical option[value='<b>G2</b>']", "click")
    type_in("#years", 3)
    shown = browser.text("#result")
    assert f"{expected['risk'].title()} risk" in shown
    assert f"Score {true_combined(NEW, CLINICAL)['v1']:.3f}" in shown
    for kind in ("survival_3", "incidence_3"):
        assert "{:.0%} (95% interval {:.0%} to {:.0%})".format(*expected.filter(like=kind)) in shown

    for typed, cause in ((75.9, "g0 is 75.9"), ("7.5x", "no plain number")):
        type_in("#inputs input", typed)
        assert (browser.text("#risk"), browser.text("#survival")) == ("No score", "")
        assert cause in browser.text("#warning")
    for column in (NEW.loc["v1"].to_csv(sep="\t"), NEW.loc["v1"][:8].to_csv(index=False, header=False)):
        paste(column)
        assert browser.text("#result") == shown
    paste((NEW.loc["v1"] + 2).to_csv())
    assert "corrected" in browser.text("#warning")
    paste(NEW.T.to_csv())
    assert "two columns only" in browser.text("#warning")
    paste(NEW.loc["v1"].to_csv())
    type_in("#years", 10)
    assert "within the follow-up" in browser.text("#survival")
    browser.act("#clear", "click")
    assert "Enter" in browser.text("#risk")


def test_names_are_text_in_the_page(tmp_path):
    names = ["</script><b>x</b>", "<!--<script>", 'a"b&amp;']
    model = replace(FORMULA, name="<i>m</i>", formulas=[" + ".join(map(to_text, names))])
    fitted(TRAINING.iloc[:, :3].set_axis(names, axis=1), model).save(tmp_path / "m.json")
    export(tmp_path / "m.json", "html", tmp_path / "risk.html")
    (browser := shared_browser()).open(tmp_path / "risk.html")
    assert all(name in browser.text("body") for name in [*names, "<i>m</i>", "Enter a patient's values"])
    assert browser.run("return [document.querySelectorAll('b, i').length, CHECKS.inputs]") == [0, names]
