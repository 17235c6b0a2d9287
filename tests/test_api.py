"""The Python API gives what the workflow gives, and checks its input as the workflow does."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sksurv.util import Surv

from genewinnow import Cohort, GenewinnowError, Result, WinnowSurvival, build_prior, discover, load_model
from support.scoring import predict
from support.workflow import run_workflow

pytestmark = pytest.mark.xdist_group("api")

COLUMNS = {"time": "years", "event": "dead", "age": "age"}
CONFIG = {
    "seed": 3,
    "cv": {"folds": 3},
    "evaluate": {"clinical": ["grade"], "permutations": 19, "horizon": 3},
}


def simulated(seed, count=90):
    random, ids = np.random.default_rng(seed), [f"s{seed}_{number}" for number in range(count)]
    expression = pd.DataFrame(random.normal(8, 1, (count, 60)).round(3), ids).add_prefix("g")
    grade = random.integers(1, 4, count)
    death = random.exponential(5 * np.exp(expression["g1"] - expression["g0"] - 0.4 * (grade - 2)))
    last = random.uniform(3, 10, count)
    clinical = {"years": np.minimum(death, last).round(3), "dead": (death <= last) * 1, "grade": grade}
    return expression, pd.DataFrame(clinical | {"age": random.integers(40, 80, count)}, ids)


EXPRESSION, CLINICAL = simulated(1)
NEW, NEW_CLINICAL = simulated(2, 40)
PRIOR = build_prior({"earlier": Cohort.from_frames(*simulated(4), **COLUMNS)}).rename(index=str.upper)


@pytest.fixture(scope="module")
def result():
    other = {"external": {"other": Cohort.from_frames(NEW, NEW_CLINICAL, **COLUMNS)}}
    cohort = Cohort.from_frames(EXPRESSION, CLINICAL.sample(frac=1, random_state=0), **COLUMNS)
    return discover(cohort, prior={"table": PRIOR}, **CONFIG | {"evaluate": CONFIG["evaluate"] | other})


@pytest.mark.workflow
def test_it_gives_the_workflows_models_and_verdict(result, tmp_path):
    def source(name, expression, clinical):
        expression.T.to_csv(tmp_path / f"{name}.tsv", sep="\t")
        clinical.to_csv(tmp_path / f"{name}.csv")
        return {"matrix": f"{name}.tsv", "clinical": f"{name}.csv", "columns": COLUMNS}

    evaluate = CONFIG["evaluate"] | {"external": {"other": {"cohort": source("other", NEW, NEW_CLINICAL)}}}
    config = {"cohort": source("own", EXPRESSION, CLINICAL), "evaluate": evaluate, "la": {"plots": 0}}
    PRIOR.to_csv(tmp_path / "z.csv")
    run_workflow(tmp_path, CONFIG | config | {"prior": {"table": "z.csv"}})
    result.save(tmp_path / "saved")
    ours, theirs = tmp_path / "saved", tmp_path / "results/run"
    patterns = ("model/*.json", "evaluate/*.tsv", "evaluate/verdict.json", "split/*", "external/*/*.tsv")
    patterns += ("genes/prior.tsv", "summary.txt")
    files = [file.relative_to(theirs) for pattern in patterns for file in theirs.glob(pattern)]
    assert len(files) > 25
    for file in files:
        assert (ours / file).read_text() == (theirs / file).read_text(), file
    Result.load(theirs).report(tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text() == (theirs / "report.html").read_text()


def test_a_result_shows_itself_and_writes_its_report_with_no_folder(result, tmp_path):
    assert result.verdict["signal"] is True
    assert result.verdict["reason"] in repr(result)
    shown = result._repr_html_()
    assert all(words in shown for words in (result.verdict["reason"], "[g0]", "<img", "combined"))
    result.report(tmp_path / "report.html")
    assert [file.name for file in tmp_path.iterdir()] == ["report.html"]
    assert result.external["other"].summary["claim"].split(",")[0] in (tmp_path / "report.html").read_text()


def test_a_saved_model_scores_a_frame_as_the_command_scores_its_file(result, tmp_path):
    result.models["compact"].save(tmp_path / "compact.json")
    NEW.to_csv(tmp_path / "new.csv")
    found = load_model(tmp_path / "compact.json").predict(NEW, at=[3])
    expected = predict(tmp_path / "compact.json", [tmp_path / "new.csv"], horizons=[3]).set_index("sample")
    pd.testing.assert_frame_equal(found, expected)
    assert found.index.tolist() == NEW.index.tolist()


def test_the_estimator_trains_the_same_model(result):
    y = Surv.from_arrays(CLINICAL["dead"] == 1, CLINICAL["years"])
    alone = WinnowSurvival(prior=PRIOR, random_state=3).fit(EXPRESSION, y)
    assert alone.formula_ == result.models["compact"].formulas[0]
    X = EXPRESSION.join(CLINICAL[["age", "grade"]])
    found = (
        WinnowSurvival(clinical=["age", "grade"], prior=PRIOR["stouffer"], random_state=3)
        .fit(X, y)
        .predict(X)
    )
    expected = result.predictions.query("model == 'combined'").set_index("sample")["score"][X.index]
    assert found == pytest.approx(expected.to_numpy())


def test_save_replaces_only_its_own_folder_and_only_on_request(result, tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(GenewinnowError, match="not empty"):
        result.save(tmp_path, overwrite=True)
    assert (tmp_path / "thesis.tex").exists()


@pytest.mark.parametrize(
    ("expression", "clinical", "keys", "cause"),
    [
        (EXPRESSION, CLINICAL.rename(columns={"dead": "censored"}), {"event": "censored"}, "event_value"),
        (EXPRESSION, CLINICAL.assign(patient_id=np.arange(90) // 2), {}, "columns.patient"),
        (EXPRESSION, CLINICAL.assign(years=CLINICAL["years"] * 365), {}, "time_unit"),
        (EXPRESSION, CLINICAL.rename(index="x{}".format), {}, "none of the sample ids"),
        (EXPRESSION, CLINICAL, {"tme": "years"}, "did you mean 'time'"),
        (EXPRESSION, CLINICAL, {"counts": True}, "does not hold raw counts"),
        (EXPRESSION.to_numpy(), CLINICAL, {}, "must be a pandas DataFrame"),
        (EXPRESSION.rename(index={"s1_1": "s1_0"}), CLINICAL, {}, "repeated"),
    ],
)
def test_bad_frames_are_refused_as_bad_files_are(expression, clinical, keys, cause):
    with pytest.raises(GenewinnowError, match=cause):
        Cohort.from_frames(expression, clinical, **COLUMNS | keys)


@pytest.mark.parametrize(
    ("expression", "clinical"),
    [
        (EXPRESSION.T, CLINICAL),
        (EXPRESSION, CLINICAL.rename_axis("id").reset_index()),
        (EXPRESSION.astype(str), CLINICAL.assign(dead=CLINICAL["dead"] == 1)),
    ],
    ids=["genes in rows", "ids in a column", "text and booleans"],
)
def test_other_forms_of_the_frames_give_the_same_cohort(expression, clinical):
    found, clean = (
        Cohort.from_frames(*frames, **COLUMNS) for frames in ((expression, clinical), (EXPRESSION, CLINICAL))
    )
    np.testing.assert_array_equal(found.measurements.values, clean.measurements.values)
    columns = ["sample", "time", "event", "age"]
    pd.testing.assert_frame_equal(found.clinical[columns], clean.clinical[columns])


def test_it_needs_no_snakemake():
    code = "import sys, genewinnow.api, genewinnow.report.saving; print('snakemake' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
