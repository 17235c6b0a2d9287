"""Subgroups, each gene's own ratio, and whether there are enough patients."""

import re
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index

from genewinnow import Cohort, GenewinnowError, discover
from genewinnow.config.search import WITHOUT_PRIOR
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.signature import Signature
from genewinnow.report.checklists import checklists
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.sample_size import reach
from genewinnow.validation.evidence.predictions import Evidence
from genewinnow.validation.questions import prior
from genewinnow.validation.questions.size import validation_size
from genewinnow.validation.questions.subgroups import subgroups_table
from genewinnow.validation.run import signs

pytestmark = pytest.mark.xdist_group("questions")


def fixed_model(count, seed, slopes=(0.7, 0.7)):
    """Patients of two levels, with a score of these slopes."""
    random = np.random.default_rng(seed)
    score, level = random.normal(size=count), np.arange(count) % 2
    death, last = random.exponential(np.exp(-np.take(slopes, level) * score)), random.uniform(0, 2, count)
    found = {
        "score": score,
        "scaled_score": score,
        "time": np.minimum(death, last),
        "event": 1.0 * (death < last),
    }
    return pd.DataFrame(
        found | {"sample": [f"p{number}" for number in range(count)], "er": np.take(["neg", "pos"], level)}
    )


def by_er(patients):
    return subgroups_table(patients, patients.set_index("sample")[["er"]])


@pytest.fixture(scope="module")
def study():
    patients = fixed_model(300, 0, (0, 1.8)).set_index("sample")
    expression = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (300, 40)), patients.index).add_prefix(
        "g"
    )
    clinical = patients[["time", "event", "er"]].assign(years_old=40 + np.arange(300) % 37)
    return Cohort.from_frames(
        expression.assign(g0=8 + patients["score"]), clinical, time="time", event="event", age="years_old"
    )


@pytest.fixture(scope="module")
def result(study):
    evaluate = {"subgroups": ["ER", "age"], "permutations": 0, "horizon": 1, "random_signatures": 19}
    return discover(study, progress=False, cv={"folds": 2}, gp={"grid": [32, 32]}, evaluate=evaluate)


def test_a_subgroups_figures_are_those_of_lifelines():
    patients = fixed_model(200, 0, (0.2, 0.9))
    scaled = patients.assign(score=patients["score"] / patients["score"].std())
    for row, (_, own) in zip(by_er(patients).itertuples(), scaled.groupby("er"), strict=True):
        fit = CoxPHFitter().fit(own[["time", "event", "score"]], "time", "event")
        expected = np.exp([fit.params_.item(), *fit.confidence_intervals_.iloc[0]])
        assert [row.hazard_ratio, row.low, row.high] == pytest.approx(expected, rel=1e-3)
        assert row.c_index == pytest.approx(concordance_index(own["time"], -own["score"], own["event"]))


def test_equal_slopes_are_seldom_said_to_differ():
    found = [by_er(fixed_model(120, seed))["difference_p"][0] for seed in range(120)]
    assert 0.3 < np.median(found) < 0.7
    assert np.mean(np.array(found) <= 0.05) < 0.1


def test_a_signal_in_one_subgroup_is_found_there_alone(result):
    table = result.subgroups.set_index("level")
    assert table.loc["neg", "low"] < 1 < table.loc["pos", "low"]
    assert table.query("column == 'age'").index.tolist() == ["> 58", "≤ 58"]
    assert "differs by ER (" in result.verdict["subgroups"]["reason"]


def test_an_unknown_subgroup_is_refused(study):
    with pytest.raises(GenewinnowError, match=r"evaluate\.subgroups"):
        discover(study, progress=False, evaluate={"subgroups": ["stage"]})


def test_the_planted_gene_has_the_highest_ratio_and_the_curve_ends_at_a_folds_size(result):
    assert result.gene_ratios["feature"][0] == "g0"
    assert result.learning_curve["patients"].tolist() == pytest.approx([38, 75, 113, 150], abs=1)
    assert result.learning_curve["low"].iloc[-1] > 0.5


def test_each_size_has_the_c_index_of_a_run_that_is_set_to_it(study, result):
    evaluate = {"permutations": 0, "horizon": 1, "random_signatures": 19}
    shared = {"progress": False, "cv": {"folds": 2}, "gp": {"grid": [32, 32]}, "evaluate": evaluate}
    larger = discover(study, models={"compact_inputs": 20}, **shared)
    assert result.sizes["genes"].tolist() == [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48]  # of 41 features
    for size, run in ((8, result), (20, larger)):
        found = larger.sizes.set_index("genes").loc[size]
        assert found.tolist() == list(run.verdict["c_index"].values())
    assert f"{found['c_index']:.3f} with 20 genes (in use)" in larger.verdict["gene_count"]["reason"]


def test_the_gain_over_a_variant_is_the_difference_of_lifelines_c_indices():
    patients = fixed_model(200, 0).assign(set="verify", label=np.nan)
    noisy = patients[["sample"]].assign(variant="v", score=patients["score"] + np.sin(np.arange(200)))
    ours = patients[["sample", "score"]].assign(model="compact")
    evidence = Evidence(patients.drop(columns="score"), ours, ours, "compact", variants=noisy[::-1])
    first, second = (
        concordance_index(patients["time"], -own["score"], patients["event"]) for own in (ours, noisy)
    )
    assert evidence.gain_over("v").difference == pytest.approx(first - second)
    assert evidence.gain_over("absent") is None


@pytest.mark.parametrize(
    ("factor", "claim"), [(-1, "The prior helps."), (1, "The prior is not shown to help.")]
)
def test_the_priors_line_tells_its_gain_and_weight(result, factor, claim):
    other, variants = copy(result), result.evidence.variants.query("variant == 'compact'")
    without = variants.assign(variant=WITHOUT_PRIOR, score=factor * variants["score"])
    other.evidence = replace(result.evidence, variants=without)
    learnt = {"weight": 0.25, "features": 30}
    other.parts = result.parts | {
        "models": {"compact": Signature("compact", ["1"], details={"prior": learnt})}
    }
    found = prior.answer(other, SimpleNamespace(learning=result.settings.learning))
    gain = (2 * result.verdict["c_index"]["value"] - 1) * (factor < 0)  # a reversed score has 1 - C
    assert found.facts["difference"] == pytest.approx(gain)
    assert found.sentence.startswith(f"{claim} With it the C-index changes by {gain:+.3f} (")
    assert "weight is 0.25" in found.sentence


def test_a_gene_has_a_sign_only_if_the_score_rises_or_falls_with_it():
    model = Signature(
        "m", ["[a] - 2 * [b] + 0.5 * ([u] - 0.2) * ([u] - 0.2) + [c] * [d] + 3 * [a] * [b] * [c]"]
    )
    values = np.random.default_rng(0).normal(size=(5, 50)).astype(np.float32)
    found = signs(model, FeatureMatrix(values, pd.Index(list("abucd")), pd.RangeIndex(50)))
    assert dict(found.to_numpy()) == {"a": 1, "b": -1, "u": 0, "c": 0, "d": 0}


def test_a_validation_of_the_stated_size_has_the_stated_precision():
    size = int(validation_size(fixed_model(1000, 0), 0.68, 0.6)["patients"][0])
    trials = (fixed_model(size, seed) for seed in range(1, 151))
    found = [concordance_index(own["time"], -own["score"], own["event"]) for own in trials]
    assert 1.96 * np.std(found) == pytest.approx(0.05, rel=0.15)


def test_what_events_can_show():
    found = reach(Outcome.survival(np.ones(400), np.arange(400) < 100), 1, False)
    assert found.gene_ratio == pytest.approx(np.exp((1.96 + 0.8416) / 10), rel=1e-4)  # Hsieh and Lavori
    trials = (fixed_model(180, seed, (0, 0)) for seed in range(150))  # about 100 events
    noise = np.std([concordance_index(own["time"], own["score"], own["event"]) for own in trials])
    assert found.c_index_margin == pytest.approx(1.96 * noise, rel=0.2)


def test_the_checklists_cite_every_item_and_lead_to_sections_that_are_there(result, tmp_path):
    for guideline, last in (("REMARK", 20), ("TRIPOD+AI", 27)):
        items = " ".join(checklists().set_index("guideline").loc[guideline, "item"])
        assert set(map(int, re.findall(r"\d+", items))) == set(range(1, last + 1))
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    sections = set(re.findall(r'<section id="(\w+)"', page))
    assert set(re.findall(r'href="#(\w+)"', page)) <= sections
    assert "subgroups" in sections
    assert not sections & {"treatment", "enrichment", "given"}


def test_with_no_signal_the_first_screen_claims_no_gene_and_no_trend():
    patients = fixed_model(60, 1, (0, 0)).set_index("sample")
    noise = pd.DataFrame(
        np.random.default_rng(2).normal(8, 1, (60, 3)), patients.index, ["entry", "risk", "g"]
    )
    status = patients["event"].map({1: "cancer", 0: "alive"})
    cohort = Cohort.from_frames(
        noise, patients[["time"]].assign(status=status), time="time", event="status", event_value="cancer"
    )
    evaluate = {"permutations": 0, "horizon": 1, "random_signatures": 19, "external": None}
    found = discover(cohort, progress=False, cv={"folds": 2}, gp={"grid": [32, 32]}, evaluate=evaluate)
    assert not found.verdict["signal"]
    assert "may be chance" in found.verdict["genes"]["reason"]
    assert "goes from" not in found.verdict["size"]["reason"]
    assert found.sizes["genes"].tolist() == [1, 2, 3, 8]
    assert found.endpoint == "“cancer” in the column “status”"
    assert found.models["compact"].predict(noise.iloc[0]).equals(found.models["compact"].predict(noise[:1]))
