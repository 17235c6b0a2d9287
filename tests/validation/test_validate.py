"""`genewinnow validate` and `evaluate.external`, on simulated cohorts."""

import html
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.utils import concordance_index

from genewinnow import Cohort, GenewinnowError, discover, load_model, validate
from genewinnow.cli import main
from genewinnow.config.settings import read_settings
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.model.curve import Scale
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.prepare.covariates import Encoder
from genewinnow.prepare.preparer import Work
from genewinnow.report.pictures import Pictures
from genewinnow.report.templating import load_template
from genewinnow.stats.outcome import Outcome
from genewinnow.training.prepared import Fold
from genewinnow.training.setup import Setup
from genewinnow.training.train import train
from genewinnow.validation import external
from genewinnow.validation.elsewhere.covariates import match_covariates
from genewinnow.validation.folds.design import final_split
from genewinnow.validation.readiness import get_ready
from support.workflow import CHECKOUT

pytestmark = pytest.mark.xdist_group("validate")

COLUMNS = {"time": "years", "event": "dead", "age": "age", "time_unit": "years"}
SMALL = {"gp": {"grid": [32, 32]}, "cv": {"folds": 2}, "genes": {"table": "none"}}
EVALUATE = {"clinical": ["grade"], "permutations": 0, "horizon": 3, "random_signatures": 19}


def simulated(seed, count=120, hazard=1.0):
    random, ids = np.random.default_rng(seed), [f"s{seed}_{number}" for number in range(count)]
    expression = pd.DataFrame(random.normal(np.linspace(6, 12, 40), 1, (count, 40)).round(3), ids)
    expression, grade = expression.add_prefix("g"), random.integers(1, 4, count)
    risk = 0.6 * (expression - expression.mean()).eval("g0 - g1 + g2") + 0.5 * (grade - 2)
    death, last = random.exponential(12 / hazard * np.exp(-risk)), random.uniform(3, 10, count)
    clinical = {"years": np.minimum(death, last).round(3) + 0.01, "dead": (death <= last) * 1, "grade": grade}
    return expression, pd.DataFrame(clinical | {"age": random.integers(40, 80, count)}, ids)


OWN, (NEW, CLINICAL) = simulated(1), simulated(2, hazard=4)


def cohort(expression=NEW, clinical=CLINICAL, **keys):
    return Cohort.from_frames(expression, clinical, **COLUMNS | keys)


def externally(run, theirs):
    """As `discover` goes on after its search."""
    ready = get_ready(run.setup, run.split, run.settings, {"new": theirs})
    return external.validate("new", ready.external["new"], run.trained, run.settings, run.setup.work)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    own = cohort(*OWN)
    evaluate = EVALUATE | {"external": {"new": {"cohort": own.source}}}
    settings = read_settings(SMALL | {"cohort": own.source, "evaluate": evaluate})
    setup = Setup(own, settings.method, None, Work(tmp_path_factory.mktemp("work")))
    trained = train(setup, Fold(split := final_split(own, settings.sampling), 1), ["compact", "committee"])
    run = SimpleNamespace(setup=setup, split=split, settings=settings, trained=trained, models=trained.models)
    run.external = {"new": externally(run, cohort())}
    return run


def value(found, metric, model="compact"):
    return found.metrics.query("metric == @metric and model == @model")["value"].item()


def test_a_saved_model_gives_the_runs_evidence_and_the_claim_says_that_the_risks_were_off(run):
    found, inside = (
        validate(run.models["compact"], cohort(), 3, covariates=["grade"], name="new"),
        run.external["new"],
    )
    for part in ("cox", "calibration", "characteristics"):
        pd.testing.assert_frame_equal(getattr(found, part), getattr(inside, part))
    pd.testing.assert_frame_equal(found.metrics, inside.metrics.query("model == 'compact'"))
    assert found.summary["claim"] == inside.summary["claim"]

    table = CLINICAL.join(run.models["compact"].predict(NEW, at=3))
    assert value(found, "c_index") == pytest.approx(
        concordance_index(table["years"], -table["score"], table["dead"]), abs=1e-3
    )
    observed = 1 - KaplanMeierFitter().fit(table["years"], table["dead"]).predict(3)
    ratio = observed / (1 - table["survival_3"].mean())
    assert re.search(f"were off, too low.*: observed over expected {ratio:.2f}", found.summary["claim"])
    peer = CoxPHFitter().fit(table, "years", "dead", formula="score + age + C(grade)")
    assert found.cox["ratio"][0] == pytest.approx(
        np.exp(peer.params_["score"] * table["score"].std()), rel=0.03
    )


def test_the_saved_combined_model_is_the_one_that_is_validated(run):
    found = validate(
        run.models["combined"],
        cohort(clinical=CLINICAL.assign(grade=CLINICAL["grade"].map({1: "I", 2: "II", 3: "III"}))),
        3,
    )
    for metric in ("c_index", "observed_over_expected"):
        assert value(found, metric, "combined") == value(run.external["new"], metric, "combined")
    assert found.summary["added_value"]["adds"]


@pytest.mark.parametrize("name", ["compact", "committee"])
def test_the_claim_holds_every_fault_and_the_recalibrated_model_scores_that_platform(run, name, tmp_path):
    model = run.models[name]
    expression = (0.4 * NEW - 2).drop(columns="g2")
    expression.iloc[0] = 0
    found = validate(model, cohort(expression), 3)
    for words in ("In 119 patients", "(g2) was absent", "were rescaled", "1 further patient got no score"):
        assert words in found.summary["claim"]
    found.recalibrated[name].save(tmp_path / "new.json")
    again = load_model(tmp_path / "new.json").predict(expression[1:], at=3).join(CLINICAL)
    assert again["score"].tolist() == pytest.approx(found.predictions["score"][1:].tolist(), abs=2e-3)
    peer = CoxPHFitter().fit(again, "years", "dead", formula="score").predict_survival_function(again, [3])
    assert (again["survival_3"] - peer.iloc[0]).abs().mean() < 0.01


def test_a_mistyped_value_costs_one_score_and_no_outcome_shapes_any(run):
    expression = NEW.copy()
    expression.loc["s2_5", "g0"] *= 3
    shuffled = CLINICAL.set_axis(np.roll(CLINICAL.index, 1))
    found = validate(run.models["compact"], cohort(expression, shuffled), 3)
    assert list(found.summary["unscored"]) == ["s2_5"]
    assert "Its g0 is" in found.summary["unscored"]["s2_5"]
    clean = run.external["new"].predictions.query("model == 'compact'")
    assert found.predictions["score"].drop(5).tolist() == clean["score"].drop(5).tolist()


def test_the_command_writes_a_report_and_replaces_nothing_but_its_own_files(run, tmp_path, capsys):
    run.models["combined"].save(tmp_path / "model.json")
    NEW.to_csv(tmp_path / "new.csv")
    CLINICAL.rename(columns={"grade": "<b>tumour grade"}).to_csv(tmp_path / "clinical.csv")
    out = tmp_path / "out"
    words = f"validate {tmp_path}/model.json --matrix {tmp_path}/new.csv --clinical {tmp_path}/clinical.csv"
    words = f"{words} --time years --event dead --output {out}".split()
    assert main(words) == 1
    assert "--map 'grade=<b>tumour grade'" in capsys.readouterr().err
    assert not out.exists()
    assert main([*words, "--map", "grade=null"]) == 0
    claim = read_json(out / "summary.json")["claim"]
    assert "lacks grade" in claim
    assert claim in capsys.readouterr().out
    assert claim in html.unescape(page := (out / "report.html").read_text())
    assert str(tmp_path) not in page
    assert "c_index" in set(read_tsv(out / "metrics.tsv")["metric"])
    assert load_model(out / "recalibrated/combined.json").clinical
    (out / "thesis.tex").touch()
    assert main([*words, "--map", "grade=null"]) == 1
    assert (out / "thesis.tex").exists()


def test_two_classes_are_judged_with_no_chances_of_surviving(run, tmp_path):
    found = validate(run.models["compact"], Cohort.from_frames(NEW, CLINICAL[["dead"]], label="dead"))
    assert "poor outcomes" in found.summary["claim"]
    assert "no risks of this outcome" in found.summary["claim"]
    found.report(tmp_path / "report.html")


@pytest.mark.parametrize("file", ["0b32c41/matrix/model/two.json", "e0185cd/studies/model/compact.json"])
def test_models_of_earlier_releases_are_judged_and_gain_a_curve(file):
    model = load_model(CHECKOUT / "tests/release/stored" / file)
    names = [*model.inputs, *NEW.add_prefix("other_")][:40]
    assert validate(model, cohort(NEW.set_axis(names, axis=1))).recalibrated[model.name].timed_curve


def test_a_covariate_under_another_name_stops_the_run_before_the_search(monkeypatch):
    monkeypatch.setattr("genewinnow.api.train", None)
    theirs = cohort(clinical=CLINICAL.rename(columns={"grade": "tumour_grade"}))
    with pytest.raises(GenewinnowError, match=r"evaluate.external.new.clinical to \{grade: tumour_grade\}"):
        discover(cohort(*OWN), **SMALL, evaluate=EVALUATE | {"external": {"new": theirs}})


def test_what_a_cohort_lacks_stands_in_both_claims(run):
    summary = externally(run, cohort(clinical=CLINICAL.drop(columns="grade"))).summary
    assert "the cohort lacks grade" in summary["claim"]
    assert "(age); the cohort lacks grade" in summary["added_value"]["reason"].partition(". With")[0]


def matched(mapping=None, **columns):
    ours = pd.DataFrame({"er": ["Positive", "Negative"] * 60, "size": CLINICAL["age"] / 2.5})
    encoder = Encoder.fit(ours, ours.index)[0]
    theirs = cohort(clinical=CLINICAL[["years", "dead", "age"]].assign(**columns))
    return match_covariates(theirs, encoder, {"size": None} | (mapping or {}), "KEY")


@pytest.mark.parametrize(
    ("columns", "mapping", "cause"),
    [
        ({"receptor": ["pos", "neg"] * 60}, {}, "'receptor' may be it"),
        ({"ER_IHC": ["a", "b"] * 60}, {}, "'ER_IHC' may be it"),
        ({"er": ["positive", "absent"] * 60}, {}, "'absent' where the training patients had 'Negative'"),
        ({"cm": CLINICAL["age"] / 25}, {"size": "cm"}, "another unit"),
        ({"cm": ["T1", "T2"] * 60}, {"size": "cm"}, "had numbers"),
        ({}, {"stage": "x"}, "none of our covariates"),
        ({}, {"er": "x"}, "has no column 'x'"),
    ],
)
def test_columns_that_would_mislead_are_errors(columns, mapping, cause):
    with pytest.raises(GenewinnowError, match=cause):
        matched(mapping, **columns)


def test_other_spellings_are_matched_and_a_new_category_is_stated():
    found = matched(ER=["pos", "neg", "borderline"] * 40)
    assert found.coded["er"][:2].tolist() == ["Positive", "Negative"]
    assert "for 40 patients" in found.unknown[0]
    assert matched(erbb2=np.arange(120) % 17, smoker=["never", "ever"] * 60).lacking == ["er", "size"]


@pytest.mark.parametrize("competes", [False, True])
def test_a_reader_can_compute_a_patients_survival_from_the_report(run, competes):
    model, clinical = run.models["combined"], CLINICAL.astype({"grade": str})
    genes = run.models["compact"].predict(NEW)["score"]
    scores = model.clinical.score(genes.to_numpy(), clinical)
    terms, offset = model.clinical.encoder.transform(clinical).to_numpy().T, None
    if competes:
        outcome = Outcome.survival(CLINICAL["years"], CLINICAL["dead"], competing=CLINICAL["age"] > 65)
        model = replace(model, curve=fit_curve(outcome, Scale.of(scores), Scale.of(scores)(scores), terms))
        offset = model.curve.offset(terms)
    macros = load_template("by_hand.html", Pictures(None)).module
    page = str(macros.score(model, "compact") + macros.chances(model, [3], "poor"))
    limit, last = (
        html.unescape(text).replace("^", "**") for text in re.findall("<pre>(.*?)</pre>", page, re.S)
    )
    *weights, (year, *baselines) = filter(
        None, (re.findall("<td.*?>(.*?)</td>", row) for row in page.split("<tr>"))
    )
    for sample, expected in zip(NEW.index, model.curve.survival(scores, float(year), offset), strict=True):
        known = {"genes": genes[sample], "constant": 1, "exp": np.exp, **clinical.loc[sample]}
        exec(limit, known)
        sums = sum(
            np.array(own, float) * (known[name] == level if level else known[name])
            for name, level, *own in weights
        )
        known |= dict(zip(["score", "other"], sums, strict=False))
        known |= dict(zip(["baseline", "competing"], map(float, baselines), strict=False))
        exec(last, known)
        assert known["survival"] == pytest.approx(expected, abs=1e-4)
