"""Several simulated studies, of different platforms, as one cohort."""

import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

from genewinnow.cli import main
from genewinnow.cli.project.inputs import check_cohort
from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Simulation
from genewinnow.config.settings import read_settings
from genewinnow.data.files import CohortFiles
from genewinnow.data.geo.studies import download_studies
from genewinnow.data.merging import dropped_columns
from genewinnow.errors import GenewinnowError
from genewinnow.formats.annotation import read_annotation
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from genewinnow.prepare.cohorts.inventory import take_inventories
from genewinnow.prepare.kinds import fit_preparer, load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.simulate import ACCESSION, CHIP_TYPES, COLUMNS
from genewinnow.simulate.cohort import simulate_cohort
from genewinnow.training.prepared import Prepared
from genewinnow.validation.evidence.studies import by_study
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of
from genewinnow.validation.run import run_fold
from support.chip_cohort import random_matrix
from support.external_runs import as_cohort, evaluate, trained_on
from support.folds import setup_of
from support.scoring import predict
from support.survival_cohorts import known_to_r
from support.workflow import run_workflow

RANDOM = np.random.default_rng(7)
SYMBOLS = random_matrix(1).rename(index=str.title)  # s0 to s29
PROBES = pd.concat([random_matrix(2, samples=24).drop("g79"), random_matrix(3, samples=24).iloc[[1]]])
GENES = {f"{number}_at": gene for number, gene in enumerate(PROBES.index)}  # g1 has 1_at and 79_at
PROBES = (2**PROBES).set_axis(list(GENES)).rename_axis("id")
AGAIN = SYMBOLS["s7"].rename(index=str.lower) + RANDOM.normal(0, 0.2, 80)
COUNTS = (2 ** random_matrix(4, "c", 20).assign(again=AGAIN) * RANDOM.uniform(1, 9, 21)).apply(RANDOM.poisson)
VOTE = Signature("vote", ["[G1] - [G2]", "[G3] * [G1]"], 0.5, True, {"G1": 0.5, "G4": -0.25})


def config_of(folder, **more):
    pd.Series(GENES, name="gene").rename_axis("id").to_csv(folder / "genes.csv")
    counts = as_cohort(COUNTS, folder / "counts", AGE=range(40, 61), grade="IV")
    cohorts = {
        "symbols": as_cohort(SYMBOLS, folder / "symbols", age=range(30, 60), grade=["III", "IV", "IV"] * 10),
        "probes": as_cohort(PROBES, folder / "probes", Grade=["iii", "iv"] * 12),
        "counts": counts | {"matrix": None, "counts": counts["matrix"]},
    }
    cohorts["symbols"]["columns"]["age"] = "age"
    cohorts["probes"]["annotation"] = str(folder / "genes.csv")
    return {"design": "cv", "cohorts": cohorts, "evaluate": {"clinical": ["grade"]}} | more


def merged(folder, config):
    studies = read_settings(config).cohorts
    return take_inventories(studies, download_studies(studies, folder), CohortFiles.under(folder / "cohort"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    cohort = merged(folder, config_of(folder))
    training = cohort.samples["sample"][cohort.samples["duplicate_of"].isna()]
    return trained_on(cohort, pd.DataFrame(columns=["feature", "gene"]), folder, training)


def standard(table, among=None):
    known = table if among is None else table[among]
    return table.sub(known.mean(axis=1), axis=0).div(known.std(axis=1, ddof=0), axis=0)


def as_table(matrix):
    return pd.DataFrame(matrix.values, matrix.features, matrix.samples)


def saved(signature, preparer, folder):
    save_signature(replace(signature, preparer=preparer), folder / "model.json")
    return folder / "model.json"


def test_only_shared_ids_are_renamed_and_a_patient_in_two_studies_counts_once(run):
    patients = run.final.split.set_index("sample")
    homes = {"symbols:s0": "symbols", "probes:s0": "probes", "s24": "symbols", "c0": "counts"}
    assert patients.loc[list(homes), "cohort"].to_dict() == homes
    assert (len(patients), patients.columns[-1]) == (75, "cohort")
    assert patients["reason"][patients["time"].isna()].str.startswith("duplicate of").tolist() == [True]
    assert "'again = symbols:s7'" in run.final.cohort.summary["warnings"][-1]


def test_a_geo_accession_in_two_studies_is_one_patient_and_so_is_an_id_with_one_outcome(tmp_path):
    first, second = (random_matrix(seed, samples=10).rename(columns={"s0": "GSM1"}) for seed in (1, 2))
    cohorts = {"a": as_cohort(first, tmp_path / "a"), "b": as_cohort(second, tmp_path / "b")}
    cohort = merged(tmp_path, {"design": "cv", "cohorts": cohorts})
    assert cohort.samples.dropna().to_numpy().tolist() == [["b:GSM1", "a:GSM1"]]
    cohorts["b"]["clinical"] = cohorts["a"]["clinical"]
    with pytest.raises(GenewinnowError, match=r"without the patients who are in another study.*has 0"):
        merged(tmp_path / "again", {"design": "cv", "cohorts": cohorts})


def test_clinical_columns_match_whatever_their_case_and_drop_out_of_one_stratum(run):
    cohort = run.final.cohort
    clinical = cohort.covariates(["grade"])
    assert clinical["grade"].nunique() == 2
    assert clinical["age"].dropna().tolist() == [*range(30, 60), *range(40, 61)]
    age, grade = dropped_columns(cohort, ["grade"], run.final.split)
    assert "'age' is absent in 'probes', so" in age
    assert "'grade' is constant in 'counts', so" in grade


def test_genes_are_standardised_on_a_studys_training_patients_or_on_a_left_out_study_itself(run, tmp_path):
    cohort, training = run.final.cohort, [f"s{number}" for number in range(15)]
    preparer = fit_preparer(cohort, [f"symbols:{name}" for name in training], Chips(), Work(tmp_path))
    found = as_table(preparer.transform(cohort.measurements, Work(tmp_path)))
    assert list(found.index) == list(SYMBOLS.index[:79])
    assert found.iloc[:, :30].to_numpy() == pytest.approx(
        standard(SYMBOLS, training)[:79].to_numpy(), abs=1e-4
    )
    genes = np.log2(PROBES).groupby(GENES, sort=False).mean()
    assert found.iloc[:, 30:54].to_numpy() == pytest.approx(standard(genes).to_numpy(), abs=1e-4)
    assert found.loc["G5", "c0":"c19"].corr(random_matrix(4, "c", 20).loc["g5"]) > 0.97


@pytest.mark.parametrize("by", ["patient", "cohort"])
def test_a_test_patient_never_shapes_the_model_that_scores_them(by, tmp_path):
    """Under `patient` the other test patients keep their scores. A left-out study's shift with its means."""
    settings, results, folds = (
        read_settings(config_of(tmp_path, cv={"by": by, "folds": 2}, gp=QUICK_BUDGET.model_dump())),
        [],
        None,
    )
    for changed in (False, True):
        (folder := tmp_path / str(changed)).mkdir()
        symbols = SYMBOLS.assign(s29=SYMBOLS["s29"].to_numpy()[::-1] + 3) if changed else SYMBOLS
        config = config_of(folder)
        symbols.to_csv(config["cohorts"]["symbols"]["matrix"], sep="\t")
        cohort = merged(folder, config)
        split = final_split(cohort, settings.sampling)
        folds = folds if changed else draw_folds(cohort, settings.sampling)
        if changed:
            split.loc[split["sample"] == "s29", ["time", "event", "label"]] = 0.01, 1, 1
        fold = fold_of(split, folds, 1, int(folds.set_index("sample")["fold"]["s29"]))
        setup = setup_of(cohort, settings, folder)
        results.append((Prepared.of(setup, fold).training.features, run_fold(setup, fold, 1)))
    (features, first), (features_after, second) = results
    assert as_table(features).equals(as_table(features_after))
    assert first.chosen.equals(second.chosen)
    assert first.scores.curves == second.scores.curves
    is_other = (first.scores.table["sample"] != "s29").to_numpy()
    assert not first.scores.table[~is_other].equals(second.scores.table[~is_other])
    if by == "patient":
        assert first.scores.table[is_other].equals(second.scores.table[is_other])
    else:
        assert set(fold.training["cohort"]) == {"probes", "counts"}


@pytest.mark.parametrize("study", ["symbols", "probes", "counts"])
def test_one_sample_is_scored_as_in_training_by_naming_its_study(study, run, tmp_path):
    table = pd.read_table(run.folder / study / "matrix.tsv", index_col=0).iloc[:, [2]]
    table.to_csv(tmp_path / "one.csv")
    features, model = run.final.features, saved(VOTE, run.fitted, tmp_path)
    expected = VOTE.score(features)[
        features.samples.get_loc(run.final.cohort.studies[study].ids[table.columns[0]])
    ]
    assert predict(model, [tmp_path / "one.csv"], study=study)["score"].item() == pytest.approx(
        expected, abs=1e-5
    )
    main(["export", str(model), "--to", "python", "--output", str(tmp_path / "scorer.py"), "--study", study])
    assert runpy.run_path(tmp_path / "scorer.py")["score"](table.T).item() == pytest.approx(
        expected, abs=1e-5
    )
    with pytest.raises(GenewinnowError, match=r"--study: 'symbols', 'probes', 'counts'.*--scale match"):
        predict(model, [tmp_path / "one.csv"])
    with pytest.raises(GenewinnowError, match="takes 10, and it has 1"):
        predict(model, [tmp_path / "one.csv"], scale="match")


def test_a_batch_gives_its_own_means_and_spreads_only_on_request(run, tmp_path, capsys):
    batch = 2 ** (random_matrix(9, "n", 12).rename(index=str.title) + 3)
    batch.to_csv(tmp_path / "batch.csv")
    genes = standard(np.log2(batch))
    expected = pytest.approx((genes.loc["G1"] - 2 * genes.loc["G2"]).tolist(), abs=1e-4)
    model, scorer = saved(Signature("m", ["[G1] - 2 * [G2]"]), run.fitted, tmp_path), tmp_path / "scorer"
    assert predict(model, [tmp_path / "batch.csv"], scale="match")["score"].tolist() == expected
    with pytest.raises(GenewinnowError, match="--scale match"):
        predict(model, [tmp_path / "batch.csv"])
    assert main(["export", str(model), "--to", "python", "--output", str(scorer)]) == 1
    assert "--study" in capsys.readouterr().err


@pytest.mark.parametrize("study", [None, "symbols"])
def test_an_external_cohort_takes_its_own_scale_or_a_studys(study, run):
    table = random_matrix(9, "n", 12).rename(index=str.title).assign(twin=SYMBOLS["s25"]).drop("G2")
    folder = evaluate(run, as_cohort(table, run.folder / "other"), "[G1] + [G2]", study=study)
    known = (SYMBOLS if study else table).loc["G1"]
    scores = read_tsv(folder / "predictions.tsv").query("model == 'compact'").set_index("sample")["score"]
    expected = (table.loc["G1"] - known.mean()) / known.std(ddof=0)
    assert scores.to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    summary = read_json(folder / "summary.json")
    assert (summary["duplicates"], summary["not_found"]) == ({"twin": "s25"}, {"compact": ["G2"]})


def test_a_series_of_chips_joins_a_matrix_and_its_rma_outlives_the_job(tmp_path):
    layouts = {name: tmp_path / f"{name}.CDF" for name in CHIP_TYPES}
    simulation = Simulation(patients=12, side=32, flawed_chips=0)
    simulate_cohort(simulation, 1, tmp_path / "geo", list(layouts.values()), tmp_path / "truth.json")
    genes = sorted(
        {gene for file in tmp_path.rglob("*.annot.gz") for gene in read_annotation(file).genes.values()}
    )
    series = {"geo": ACCESSION, "mirror": str(tmp_path / "geo"), "columns": COLUMNS}
    cohorts = {
        "series": series | {"layouts": {name: str(file) for name, file in layouts.items()}},
        "matrix": as_cohort(random_matrix(1, features=len(genes)).set_axis(genes), tmp_path / "matrix"),
    }
    config = {"design": "cv", "cache": str(tmp_path / "cache"), "cv": {"by": "cohort"}, "cohorts": cohorts}
    size = check_cohort(read_settings(config), 1)
    assert (size.samples, size.chips, size.folds) == (42, 24, 2)
    cohort, work = merged(tmp_path, config), Work(tmp_path / "scratch")
    preparer = fit_preparer(cohort, cohort.samples["sample"].tolist(), Chips(), work)
    features = as_table(preparer.transform(cohort.measurements, work))
    assert sorted(features.index) == genes
    preparer.save(files := PreparerFiles(tmp_path / "preparation.json", tmp_path / "training.tsv"))
    shutil.rmtree(work.folder)
    model = saved(Signature("m", [" + ".join(f"[{gene}]" for gene in genes)]), load_preparer(files), tmp_path)
    chips = cohort.studies["series"].chips.query("sample == sample.iloc[0]")
    found = predict(model, list(map(Path, chips["file"])), study="series")["score"].item()
    assert found == pytest.approx(features[chips["sample"].iloc[0]].sum(), abs=1e-3)


def test_the_studies_c_indices_are_pooled_as_by_metafor():
    expected = pd.read_table(Path(__file__).with_name("stored") / "pooling.tsv")
    patients, number = known_to_r().assign(set="train"), np.arange(1, 61)
    patients["cohort"] = (number % 4).astype(str)
    unlike = number * 5 % 13 - (number % 4) ** 2 * (patients["time"] // 3)
    out_of_fold = pd.concat(
        patients[["sample"]].assign(repeat=1, fold=patients["cohort"], model=model, score=score)
        for model, score in {"alike": patients["score"], "unlike": unlike, "constant": 1.0}.items()
    )
    found = by_study(out_of_fold, patients, list("0123"))
    pd.testing.assert_frame_equal(found[expected.columns][:10], expected, atol=2e-6)
    assert found["c_index"].iloc[-1] == pytest.approx(0.5)


@pytest.mark.workflow
def test_the_workflow_leaves_each_study_out_though_only_one_has_an_age(tmp_path):
    config = config_of(tmp_path, cv={"by": "cohort"}, gp={"grid": [32, 32], "tile": 16}, la={"plots": 0})
    del config["cohorts"]["counts"]
    run_workflow(tmp_path, config | {"evaluate": {"permutations": 1, "random_signatures": 19}})
    results = tmp_path / "results/run"
    folds = read_tsv(results / "split/folds.tsv")
    assert folds.groupby(["fold", "cohort"]).size().tolist() == [24, 30]
    scores = read_tsv(results / "evaluate/out_of_fold.tsv").query("model == 'compact'")[["sample", "score"]]
    found = read_tsv(results / "evaluate/cohorts.tsv").set_index(["model", "cohort"])["c_index"]
    for name, own in read_tsv(results / "split/split.tsv").merge(scores).groupby("cohort"):
        peer = concordance_index_censored(own["event"] == 1, own["time"], own["score"])[0]
        assert found["compact", name] == pytest.approx(peer)
    assert found["best_probe", "(pooled)"] > 0.7  # the planted gene is matched across the platforms
    page = (results / "report.html").read_text()
    assert "<title>genewinnow: symbols, probes" in page
    assert "scaled by its own means and spreads" in page


def test_check_shows_each_study(tmp_path):
    remarks = check_cohort(read_settings(config_of(tmp_path, cv={"by": "cohort"})), 1).remarks
    assert [line.split(",")[0] for line in remarks[:3]] == [
        "symbols: 30 patients",
        "probes: 24 patients",
        "counts: 21 patients",
    ]
    assert "74 patients" in remarks[3]
    assert "in 3 folds" in remarks[3]


@pytest.mark.parametrize(
    ("change", "of_probes", "message"),
    [
        ({"design": "split"}, {}, "Remove `design: split`"),
        ({"cohort": {"time_unit": "days"}}, {}, "Move cohort.time_unit into each study"),
        ({}, {"matrix": None}, "cohorts.probes needs exactly one of"),
        ({}, {"columns": {"label": "dead"}}, "symbols has time, probes has label"),
        ({}, {"columns": {"time": "when", "event": "dead"}}, "In cohorts.probes: .*no column 'when'"),
        ({}, {"annotation": None}, "No gene is in all studies.*probes has '0_at'.*`annotation`"),
        ({}, {"exclude": list(PROBES.columns[3:])}, "In cohorts.probes: A study needs 4 patients"),
    ],
)
def test_mistakes_are_named(change, of_probes, message, tmp_path):
    config = config_of(tmp_path) | change
    config["cohorts"]["probes"] |= of_probes
    with pytest.raises(GenewinnowError, match=message):
        merged(tmp_path, config)
