"""What is known of an external cohort, and of the config's names, before the search."""

import re
from unittest import mock

import pandas as pd
import pytest

import genewinnow
from genewinnow import GenewinnowError
from genewinnow.cli.project.inputs import check_cohort
from genewinnow.config.settings import read_settings
from genewinnow.data.files import CohortFiles
from genewinnow.data.geo.studies import download_studies
from genewinnow.formats.output import read_json, read_tsv
from genewinnow.genes.hgnc import GeneTable
from genewinnow.prepare.cohorts.inventory import take_inventories
from support.chip_cohort import random_matrix
from support.external_runs import as_cohort
from support.genes import write_hgnc
from support.workflow import run_workflow

OWN = random_matrix(1, samples=60).rename(index={"g1": "NDC80"})
OTHER = random_matrix(2, "x", samples=40).rename(index={"g1": "KNTC2"})
FEW = r"evaluate.external.other: it has only 10 of the 80 .*gp\.shared_with_external"


@pytest.fixture
def config(tmp_path):
    external = {"other": {"cohort": as_cohort(OTHER.iloc[:10], tmp_path / "other")}}
    return {
        "cohort": as_cohort(OWN, tmp_path / "own"),
        "genes": {"table": str(write_hgnc(tmp_path))},
        "cv": {"folds": 2},
        "evaluate": {"external": external, "permutations": 0, "given": {"old": "[hec1]"}},
    }


def test_too_few_shared_genes_stop_check_and_discover_before_the_search(config):
    with pytest.raises(GenewinnowError, match=FEW):
        check_cohort(read_settings(config), 1)
    cohort = genewinnow.Cohort.from_files(**config.pop("cohort"))
    with mock.patch("genewinnow.api.train") as train, pytest.raises(GenewinnowError, match=FEW):
        genewinnow.discover(cohort, progress=False, **config)
    train.assert_not_called()


def test_check_shows_the_overlap_and_resolves_each_name(config):
    config["gp"] = {"shared_with_external": True, "candidates": ["10403", "g2", "g50", "absent"]}
    text = "\n".join(check_cohort(read_settings(config), 1).remarks)
    assert "It has 10 of the 80 training features. Under another name: 'NDC80 = KNTC2'." in text
    assert "2 of 4 names can be searched. Under another name: '10403 = NDC80'." in text
    config["evaluate"]["given"] = {"typo": "[NDC8]"}
    with pytest.raises(GenewinnowError, match=r"evaluate\.given\.typo.*'NDC8'"):
        check_cohort(read_settings(config), 1)


def test_studies_meet_by_former_symbols_and_summed_transcripts(tmp_path):
    parts = {
        f"NM_{row}{half}": (gene, 2 ** OTHER.loc[gene] / 2)
        for row, gene in enumerate(OTHER.index)
        for half in "01"
    }
    transcripts = pd.DataFrame({name: values for name, (_, values) in parts.items()}).T
    pd.Series({name: gene for name, (gene, _) in parts.items()}).to_csv(tmp_path / "tx2gene.csv")
    second = as_cohort(transcripts, tmp_path / "b") | {"annotation": str(tmp_path / "tx2gene.csv")}
    sources = read_settings({"cohorts": {"a": as_cohort(OWN, tmp_path / "a"), "b": second}}).cohorts
    downloads, table = download_studies(sources, tmp_path), GeneTable.read(write_hgnc(tmp_path))
    cohort = take_inventories(sources, downloads, CohortFiles.under(tmp_path / "out"), 1, table)
    assert cohort.summary["counts"]["features"] == 80
    assert cohort.summary["studies"]["b"]["matches"] == [
        {"name": "NDC80", "feature": "KNTC2", "by": "HGNC's table"}
    ]
    summed = cohort.studies["b"].measurements.select(["KNTC2"]).values[0]
    assert summed == pytest.approx(2 ** OTHER.loc["KNTC2"].to_numpy(), rel=1e-5)


@pytest.mark.workflow
def test_the_workflow_starts_no_search_until_enough_is_shared(config, tmp_path):
    out = tmp_path / (config := config | {"outdir": "out"})["outdir"]
    assert re.search(FEW, run_workflow(tmp_path, config, "winnow", succeeds=False))
    assert not [*out.glob("winnow/*/winners/*"), *out.glob("cv/*/*/*")]
    run_workflow(tmp_path, config | {"gp": {"shared_with_external": True}})
    assert set(read_json(out / "model/committee.json")["inputs"]) <= set(OWN.index[:10])
    assert read_json(out / "model/old.json")["inputs"] == ["NDC80"]
    assert "old" in set(read_tsv(out / "evaluate/out_of_fold.tsv")["model"])
    assert "KNTC2" in read_json(out / "model/old.json")["genes"]["NDC80"]["synonyms"]
    assert "<td>NDC80</td><td>KNTC2</td>" in (out / "report.html").read_text()
