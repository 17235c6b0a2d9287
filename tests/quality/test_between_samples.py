"""Outliers and batches in matrices and counts, and the page that shows them."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.data.load import load_cohort
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Work
from genewinnow.quality.survey import survey
from support.chip_cohort import random_matrix
from support.scripts import script


def surveyed(folder, table, clinical=None, kind="matrix"):
    table.to_csv(folder / "values.tsv", sep="\t")
    source = {kind: str(folder / "values.tsv")}
    if clinical is not None:
        clinical.set_axis(table.columns).to_csv(folder / "clinical.tsv", sep="\t", index_label="id")
        source |= {"clinical": str(folder / "clinical.tsv"), "columns": {"time": "years", "event": "died"}}
    cohort = load_cohort(Source(**source), folder / "cohort", folder / "cache")
    preparer = fit_preparer(cohort, list(table.columns), Chips(), Work(folder))
    features = preparer.transform(cohort.measurements, Work(folder))
    return *survey(cohort, features, cohort.annotation), cohort, features


def reasons(samples):
    return samples.query("outlier == 1").set_index("sample")["reason"].to_dict()


def test_each_fault_of_a_matrix_is_named_at_the_top_of_the_page(tmp_path):
    table, random = random_matrix(1, samples=40, features=300), np.random.default_rng(5)
    table["s0"] = random.permutation(table["s0"].to_numpy())
    table["s1"] += 3
    table["s2"] += random.normal(0, 1, 300)
    table.iloc[:150, 3] = np.nan
    samples, summary, cohort, features = surveyed(tmp_path, table.rename(columns={"s2": "<b>$2$"}))
    expected = {"s0": "noise", "s1": "shifted by +3.0", "<b>$2$": "another tissue", "s3": "lacks 50%"}
    assert reasons(samples).keys() == expected.keys()
    assert all(words in reasons(samples)[sample] for sample, words in expected.items())
    assert summary["batches"] == []

    write_tsv(samples, tmp_path / "qc/samples.tsv")
    write_json(summary | {"annotation": None}, tmp_path / "qc/summary.json")
    names = ("report.html", "components.png", "distances.png", "relative_log_expression.png")
    script("quality_page")(
        cohort, features, samples, summary, False, *(tmp_path / "qc" / name for name in names)
    )
    top = (tmp_path / "qc/report.html").read_text().split("Between samples")[0]
    assert "4 of 40 samples are outliers" in top
    assert "&lt;b&gt;$2$" in top
    assert "<b>$2$" not in top


@pytest.mark.parametrize("confounded", [True, False])
def test_a_batch_is_named_and_corrected_if_it_goes_with_survival(tmp_path, confounded):
    table, second = random_matrix(2, samples=60, features=200), np.arange(60) % 2
    table += np.outer(np.random.default_rng(3).normal(0, 0.6, 200), second)
    years = 1 + np.arange(60) / 10 + 6 * second * confounded
    clinical = pd.DataFrame({"years": years, "died": 1, "Plate": second + 7, "grade": np.arange(60) // 2 % 3})
    samples, summary, *_ = surveyed(tmp_path, table, clinical)
    assert not samples["outlier"].any()
    note, *corrected = summary["batches"]
    assert "of 30 and 30, which follow the column 'Plate'" in note
    assert len(corrected) == confounded
    centred = table.to_numpy() - table.to_numpy().mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(centred.T @ centred)
    assert summary["variance_shares"][0] == pytest.approx(variances[-1] / variances.sum(), abs=1e-3)


@pytest.mark.parametrize("samples", [2, 3, 6])
def test_a_tiny_cohort_has_no_outlier(tmp_path, samples):
    assert reasons(surveyed(tmp_path, random_matrix(1, samples=samples))[0]) == {}


def test_a_lymphoma_among_real_breast_tumours_is_an_outlier(tmp_path, real_data):
    breast = pd.read_csv(real_data / "uppsala/expression_1000.tsv.gz", sep="\t", index_col=0)
    other = pd.read_csv(real_data / "cohorts/chop_expression.tsv.gz", sep="\t", index_col=0, nrows=1).iloc[0]
    assert reasons(surveyed(tmp_path, breast)[0]) == {}
    breast = breast[breast.index.isin(other.index)]
    on_their_scale = np.sort(breast, axis=0).mean(axis=1)[other[breast.index].to_numpy().argsort().argsort()]
    samples = surveyed(tmp_path, breast.assign(lymphoma=on_their_scale))[0]
    assert "another tissue" in reasons(samples)["lymphoma"]


def test_a_shallow_library_among_real_counts_is_the_one_outlier(tmp_path, real_data):
    counts = pd.read_csv(real_data / "cohorts/tcga_ov_counts.tsv.gz", sep="\t", index_col=0).iloc[:, :40]
    counts.iloc[:, 0] //= 200
    [(sample, reason)] = reasons(surveyed(tmp_path, counts, kind="counts")[0]).items()
    assert (sample, "reads" in reason) == (counts.columns[0], True)
