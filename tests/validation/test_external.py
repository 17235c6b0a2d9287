from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from sksurv.metrics import concordance_index_censored

from genewinnow.config.settings import read_settings
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.pipeline.external import ExternalJobs
from support.chip_cohort import SAMPLES, random_chips, random_matrix, write_pairs
from support.chip_files import text_cel
from support.external_runs import as_cohort, evaluate, outcomes, train
from support.scoring import predict
from support.workflow import CHECKOUT

OWN, OTHER = random_matrix(1), random_matrix(2, "x", samples=40)
SYMBOLS = {f"g{number}": f"GENE{number}" for number in range(80)}


@pytest.fixture
def trained(tmp_path):
    """On the first 20 samples."""
    return train(tmp_path, as_cohort(OWN, tmp_path / "own"), OWN.columns[:20])


def other(table, run):
    return as_cohort(table, run.folder / "other")


def predictions(folder, model="compact"):
    return read_tsv(folder / "predictions.tsv").query("model == @model").set_index("sample")


def annotation(genes, path):
    pd.Series(genes, name="symbol").rename_axis("id").to_csv(path)
    return {"annotation": str(path)}


def test_the_same_ids_and_outcomes_are_the_same_patients_whatever_their_data(trained):
    again = as_cohort(random_matrix(5), trained.folder / "other") | {
        "clinical": str(trained.folder / "own/clinical.tsv")
    }
    assert read_json(evaluate(trained, again, "[g1]") / "summary.json")["duplicates"] == {
        name: name for name in OWN
    }


def test_the_model_is_frozen_and_a_rescaled_duplicate_counts_in_no_metric(trained, caplog):
    table = OTHER.assign(twin=(OWN["s3"] + 0.2).round(1)).rename(columns={"x0": "s0"})
    folder = evaluate(trained, other(table, trained), "[g1]")
    assert read_json(folder / "summary.json")["duplicates"] == {"twin": "s3"}
    assert "'twin = s3'" in caplog.text
    assert "with other data and outcomes: 's0'" in caplog.text
    found = predictions(folder).reset_index().merge(read_tsv(trained.folder / "other/clinical.tsv"))
    scores = table.loc["g1", found["sample"]] - OWN.loc["g1"].iloc[:20].mean()
    assert found["score"].tolist() == pytest.approx(scores.tolist(), abs=1e-5)
    assert (found["risk"] == "high").tolist() == (scores >= 0).tolist()
    new = found[found["sample"] != "twin"]
    metrics = read_tsv(folder / "metrics.tsv").query("model == 'compact'").set_index("metric")["value"]
    assert metrics["patients"] == 40
    peer = concordance_index_censored(new["dead"] == 1, new["years"], new["score"])[0]
    assert metrics["c_index"] == pytest.approx(peer)


@pytest.mark.parametrize(("features", "twins"), [(30, {"s4": "s4", "twin": "s3"}), (5, {"s4": "s4"})])
def test_duplicates_among_few_features_must_be_equal(trained, features, twins):
    table = OTHER.assign(twin=OWN["s3"], s4=OWN["s4"]).iloc[:features]
    folder = evaluate(trained, other(table, trained), "[g1]")
    assert read_json(folder / "summary.json")["duplicates"] == twins


def test_another_scale_is_matched_and_the_summary_says_so(trained):
    folder = evaluate(trained, other(2 * OTHER.assign(twin=OWN["s3"]) + 7, trained), "[g1]")
    summary, scores = read_json(folder / "summary.json"), predictions(folder)["score"]
    assert "shifted and stretched" in summary["scale"]
    assert summary["duplicates"] == {"twin": "s3"}
    assert [scores.mean(), scores.std(ddof=0)] == pytest.approx([0, OWN.iloc[1, :20].std(ddof=0)], abs=1e-5)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (OTHER.drop(["g1", "g7"]), "lacks 2 of the compact model's 2 inputs: 'g1', 'g7'"),
        (OTHER.rename(index=SYMBOLS), "none of the training cohort's features.*`annotation`"),
    ],
    ids=["input", "platform"],
)
def test_an_unfit_cohort_is_named_and_leaves_no_result(trained, table, cause):
    with pytest.raises(GenewinnowError, match=f"evaluate.external.other: .*{cause}"):
        evaluate(trained, other(table, trained), "[g1] + [g7]")
    assert not list(trained.folder.glob("external/other/*.*"))


def test_an_annotation_that_names_nothing_stops_the_run(trained, tmp_path):
    with pytest.raises(GenewinnowError, match="`annotation` names none of its features"):
        evaluate(trained, other(OTHER, trained) | {"annotation": str(tmp_path / "typo.csv")}, "[g1]")


def test_a_cohort_of_duplicates_is_scored_but_validates_nothing(trained, caplog):
    folder = evaluate(trained, other(OWN.add_prefix("again_"), trained), "[g1]")
    assert "validates nothing" in caplog.text
    assert len(predictions(folder)) == 30
    assert read_tsv(folder / "metrics.tsv").empty


def test_external_chips_score_as_predict_does_and_a_copied_chip_is_found(tmp_path):
    own = {"chips": str(write_pairs(tmp_path / "own")), **outcomes(SAMPLES[2:], tmp_path / "own")}
    run = train(tmp_path, own, SAMPLES[2:])
    samples = [f"x{number}" for number in range(8)]
    others = write_pairs(tmp_path / "others", seed=2, samples=samples)
    (others / "A/x5.CEL").write_bytes(text_cel(random_chips(10)["P2"], "Tiny-A"))
    cohort = {"chips": str(others), **outcomes(samples, tmp_path)}
    folder = evaluate(run, cohort, "[Tiny-A:1:2] - [Tiny-B:3:4]")
    assert read_json(folder / "summary.json")["duplicates"] == {"x5": "P2"}
    found = predictions(folder)[["score", "risk"]]
    assert found.equals(
        predict(tmp_path / "model/compact.json", [others]).set_index("sample")[["score", "risk"]]
    )


def test_an_absent_input_is_named_and_no_baseline_weighs_it(trained):
    """g1 carries the signal, and is the best single feature where it is there."""
    folder = evaluate(trained, other(OTHER.drop("g1"), trained), "[g1] + [g2] + [g3]", gone="[g1]")
    summary = read_json(folder / "summary.json")
    assert summary["not_found"] == {"compact": ["g1"], "gone": ["g1"]}
    assert "It lacks 1 of the compact model's 3 inputs: 'g1'." in summary["notes"]
    rest = OTHER.loc[["g2", "g3"]].sum() - OWN.loc[["g2", "g3"]].iloc[:, :20].sum().mean()
    assert predictions(folder)["score"].to_dict() == pytest.approx(rest.to_dict(), abs=1e-5)
    assert predictions(folder, "best_probe")["score"].std() > 0.5
    assert set(predictions(folder, "gone")["risk"]) == {"undefined"}
    assert "gone" not in set(read_tsv(folder / "metrics.tsv")["model"])


def test_another_ensembl_release_is_the_same_platform(tmp_path):
    own, new = (
        table.rename(index=lambda name, v=version: f"ENSG{name[1:]:0>11}.{v}")
        for table, version in ((OWN, 3), (OTHER, 17))
    )
    run = train(tmp_path, as_cohort(own, tmp_path / "own"), own.columns)
    scores = predictions(evaluate(run, other(new, run), f"[{own.index[1]}]"))["score"]
    assert scores.to_dict() == pytest.approx((new.iloc[1] - own.iloc[1].mean()).to_dict(), abs=1e-5)


def test_another_platform_is_matched_by_gene_and_a_tumour_measured_again_is_found(tmp_path):
    own = as_cohort(OWN, tmp_path / "own") | annotation(SYMBOLS, tmp_path / "own.csv")
    run = train(tmp_path, own, OWN.columns)
    again = OTHER.assign(again=OWN["s3"] + np.random.default_rng(5).normal(0, 0.3, 80))
    table = pd.concat(
        [again.rename(index="a_{}".format), (OTHER.iloc[[1]] ** 2 / 9).rename(index="b_{}".format)]
    )
    table = 2 ** table.drop("a_g7").fillna(8)
    genes = annotation({name: SYMBOLS[name[2:]].title() for name in table.index}, tmp_path / "other.csv")
    folder = evaluate(run, other(table, run) | genes, "[g1] + [g7]")
    gene = np.log2(table.loc[["a_g1", "b_g1"]]).mean()
    expected = (gene - gene.mean()) / gene.std(ddof=0) * OWN.loc["g1"].std(ddof=0)
    assert predictions(folder)["score"].to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    summary = read_json(folder / "summary.json")
    assert (summary["not_found"], summary["duplicates"]) == ({"compact": ["g7"]}, {"again": "s3"})
    with pytest.raises(GenewinnowError, match="cannot be frozen"):
        evaluate(run, other(table, run) | genes, "[g1]", scale="frozen")


def test_a_model_of_arrays_is_tested_on_counts_whatever_their_depth(trained):
    random = np.random.default_rng(4)
    counts = (2**OTHER * random.uniform(1, 30, 40)).apply(random.poisson)
    cohort = other(OTHER, trained)
    counts.to_csv(cohort["matrix"], sep="\t")
    folder = evaluate(trained, cohort | {"matrix": None, "counts": cohort["matrix"]}, "[g1]")
    assert predictions(folder)["score"].corr(OTHER.loc["g1"]) > 0.97
    assert np.log2(counts.loc["g1"]).corr(OTHER.loc["g1"]) < 0.7


def test_the_stockholm_config_asks_for_an_external_series():
    jobs = ExternalJobs(read_settings(yaml.safe_load((CHECKOUT / "config/stockholm.yaml").read_text())))
    wildcards = SimpleNamespace(external="stockholm")
    assert jobs.source(wildcards).geo == "GSE1456"
    assert jobs.downloads(wildcards).name == "downloads.json"


def test_a_model_of_probes_does_without_a_chip_type_and_takes_a_matrix_by_its_spreads(tmp_path):
    own = {"chips": str(write_pairs(tmp_path / "own")), **outcomes(SAMPLES[2:], tmp_path / "own")}
    run, formula = train(tmp_path, own, SAMPLES[2:]), "[Tiny-A:1:2] - [Tiny-B:3:4]"
    samples = [f"x{number}" for number in range(8)]
    chips = write_pairs(tmp_path / "others", seed=2, samples=samples) / "A"
    folder = evaluate(run, {"chips": str(chips), **outcomes(samples, tmp_path)}, formula)
    assert "(Tiny-B:3:4) was absent" in read_json(folder / "summary.json")["claim"]
    assert predictions(folder)["score"].nunique() > 1

    table = OTHER.set_axis(["Tiny-A:1:2", *run.final.features.features.drop("Tiny-A:1:2")[:79]])
    scores = predictions(evaluate(run, other(table, run), "[Tiny-A:1:2]"))["score"]
    assert scores.std(ddof=0) == pytest.approx(
        run.final.features.select(["Tiny-A:1:2"], SAMPLES[2:]).values.std(), rel=1e-4
    )
