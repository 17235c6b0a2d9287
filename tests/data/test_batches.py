"""Each patient's batch."""

import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import multivariate_logrank_test
from scipy import stats

from genewinnow import GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.data.files import CohortFiles
from genewinnow.data.load import load_cohort
from genewinnow.data.samples.technical import is_technical, periods
from genewinnow.prepare.cohorts.inventory import take_inventories
from support.chip_cohort import random_chips
from support.chip_files import text_cel
from support.patients import class_cohort, noise, shifted, survival_cohort

SECOND = np.arange(100) % 2


def confounded(groups=SECOND, name="batch", risk=None):
    values, clinical = noise(0, len(groups), risk=1.6 * groups if risk is None else risk)
    return shifted(values, groups), clinical.assign(**{name: [f"0{group}" for group in groups]})


def batches(cohort):
    return cohort.patients(Limits())["batch"]


def files_of(folder, values, clinical):
    folder.mkdir()
    values.T.to_csv(folder / "genes.csv", index_label="gene")
    clinical.to_csv(folder / "clinical.csv", index_label="id")
    columns = {"time": "years", "event": "dead"}
    return Source(matrix=str(folder / "genes.csv"), clinical=str(folder / "clinical.csv"), columns=columns)


def test_a_confounded_column_is_the_batch_and_is_named(tmp_path):
    cohort = load_cohort(files_of(tmp_path / "in", *confounded(name="Centre")), tmp_path / "out", tmp_path)
    assert batches(cohort).tolist() == ["00", "01"] * 50
    assert cohort.summary["batch"] == {
        "source": "Centre",
        "groups": 2,
        "pooled": 0,
        "p": pytest.approx(0, abs=1e-4),
        "is_automatic": True,
    }
    [sentence] = cohort.summary["warnings"]
    assert "within the batches of the column 'Centre'" in sentence


def test_the_p_is_the_log_rank_tests_or_pearsons():
    values, clinical = confounded(np.arange(300) % 3, risk=0.15 * (np.arange(300) % 3))
    expected = multivariate_logrank_test(clinical["years"], clinical["batch"], clinical["dead"]).p_value
    found = survival_cohort(values, clinical, batch="batch").summary["batch"]
    assert (found["p"], found["is_automatic"]) == (pytest.approx(expected, rel=0.2), False)
    expected = stats.chi2_contingency(pd.crosstab(clinical["batch"], clinical["dead"])).pvalue
    assert class_cohort(values, clinical, batch="batch").summary["batch"]["p"] == pytest.approx(
        expected, 0.03
    )


def test_a_weak_link_to_the_outcome_counts_only_if_the_batch_shows_in_the_genes():
    values, clinical = noise(0)
    clinical = clinical.assign(
        dead=np.repeat([1, 0, 1, 0], [29, 21, 21, 29]), plate=np.repeat(["a", "b"], 50)
    )
    assert class_cohort(values, clinical).summary["batch"] is None  # p = 0.11
    assert class_cohort(shifted(values, clinical["plate"]), clinical).summary["batch"]["source"] == "plate"


def test_a_batch_that_is_balanced_costs_nothing():
    values, clinical = confounded()
    cohort = class_cohort(values, clinical.assign(dead=np.arange(100) // 2 % 2))
    assert "batch" not in cohort.patients(Limits())
    assert cohort.summary["warnings"] == []


def test_two_confounded_columns_are_crossed():
    plate, lab = np.arange(200) % 2, np.arange(200) // 2 % 2
    values, clinical = confounded(2 * plate + lab, "ignored", risk=1.2 * (plate + lab))
    clinical = clinical.assign(plate=plate, lab=lab, batch_again=plate)
    assert (batches(survival_cohort(values, clinical)).groupby(2 * plate + lab).nunique() == 1).all()
    assert survival_cohort(values, clinical).summary["batch"]["groups"] == 4


def test_a_second_column_of_small_groups_never_undoes_the_first():
    labs = np.arange(200) % 2
    for seed in range(4):
        plates = np.random.default_rng(seed).integers(0, 14, 200)
        values, clinical = confounded(labs, risk=2.0 * labs + 0.05 * plates)
        found = batches(survival_cohort(shifted(values, plates), clinical.assign(plate=plates)))
        assert (pd.Series(labs).groupby(found).nunique() == 1).all()


def test_small_batches_and_blanks_are_pooled():
    values, clinical = confounded()
    clinical.iloc[:12:2, -1] = ["x", "x", "y", "z", None, None]
    cohort = survival_cohort(values, clinical)
    assert batches(cohort).value_counts().to_dict() == {"01": 50, "00": 44, "(pooled)": 6}
    assert cohort.summary["batch"]["pooled"] == 4


def test_small_batches_stand_alone_if_their_pool_is_confounded():
    plates = np.arange(120) // 8
    assert batches(survival_cohort(*confounded(plates, risk=2.0 * (plates % 2)))).nunique() == 15


@pytest.mark.parametrize("batch", ["auto", "batch"])
def test_a_batch_that_is_the_class_stops_the_run(batch):
    values, clinical = confounded()
    with pytest.raises(GenewinnowError, match=r"'batch' coincide with the outcome.*cohort\.columns\.batch"):
        class_cohort(values, clinical.assign(dead=SECOND), batch=batch)


def test_none_takes_none_and_qualifies_the_claim():
    cohort = survival_cohort(*confounded(), batch="none")
    assert "batch" not in cohort.patients(Limits())
    assert "leaves them uncorrected" in cohort.summary["warnings"][0]


def test_a_subtype_is_no_batch_but_qualifies_the_claim():
    cohort = survival_cohort(*confounded(name="subtype"))
    assert cohort.summary["batch"] is None
    [sentence] = cohort.summary["warnings"]
    assert "2 distinct groups" in sentence
    assert "follow the column 'subtype'" in sentence


@pytest.mark.parametrize(("project", "source"), [("TCGA", "the barcode's site"), ("TARGET", None)])
def test_a_barcodes_site(project, source):
    values, clinical = confounded(name="x")
    names = [f"{project}-1{site}-{number:04}" for number, site in enumerate(SECOND)]
    found = survival_cohort(values.set_axis(names), clinical.set_axis(names)).summary["batch"]
    assert (found or {}).get("source") == source


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        *[(name, ["1", "2"], True) for name in ("BatchID", "seq_run", "site", "COHORT", "Plate no", "tss")],
        *[(name, ["A", "B"], True) for name in ("sequencing center", "tissue_source_site", "batch:ch1")],
        *[(name, ["1", "2"], False) for name in ("tumor_site", "hospital_days", "platelets", "study_arm")],
        *[(name, ["1", "2"], False) for name in ("germinal center", "lab_ldh", "stage", "site_of_origin")],
        ("site", ["Left colon", "Rectum", "Other"], False),
        ("site", ["C34.1", "C34.3"], False),
        ("site", ["Lung Institute", "Royal Liver Hospital"], True),
        ("cohort", ["LUAD", "LUSC"], False),
        ("study", ["GSE1", "GSE2"], True),
    ],
)
def test_what_is_technical(name, cells, expected):
    assert is_technical(pd.Series(cells, name=name)) == expected


def test_scattered_days_become_months():
    assert periods(pd.Series(pd.date_range("2020-01-01", "2020-03-31"))).nunique() == 3


def test_chips_scan_dates(tmp_path):
    _, clinical = confounded(SECOND[:40], "x")
    (tmp_path / "chips").mkdir()
    for day, (name, chip) in zip(SECOND, random_chips(0, list(clinical.index)).items(), strict=False):
        content = text_cel(chip).replace(b"CLS=1 ", f"CLS=1 03/1{day}/04 10:00:00".encode())
        (tmp_path / f"chips/{name}.CEL").write_bytes(content)
    clinical.to_csv(tmp_path / "clinical.csv", index_label="id")
    columns = {"time": "years", "event": "dead"}
    source = Source(chips=str(tmp_path / "chips"), clinical=str(tmp_path / "clinical.csv"), columns=columns)
    assert (
        batches(load_cohort(source, tmp_path / "out", tmp_path)).tolist() == ["2004-03-10", "2004-03-11"] * 20
    )


def test_each_study_has_its_own_batches(tmp_path):
    sources = {"a": files_of(tmp_path / "a", *confounded()), "b": files_of(tmp_path / "b", *noise(5, 30))}
    cohort = take_inventories(sources, None, CohortFiles.under(tmp_path / "out"))
    assert batches(cohort).value_counts().to_dict() == {"a: 00": 50, "a: 01": 50, "b": 30}
    assert cohort.summary["batch"]["source"] == "batch in a"
