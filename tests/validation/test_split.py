"""Labels, reasons and the balanced split."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
import yaml

from genewinnow import GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Design, Limits, Split
from genewinnow.config.settings import read_settings
from genewinnow.data.cohort import StoredCohort
from genewinnow.data.load import load_cohort
from genewinnow.formats.output import read_tsv
from genewinnow.validation.folds.split import Patients, draw_split
from support.geo_mirror import SOFT, chip, family, put
from support.scripts import script
from support.workflow import CHECKOUT

OUTCOME = {"event_within": 6, "event_free_for": 9.8}
SURVIVAL = {"time": "time", "event": "event"}


def patients(count, seed=0):
    random = np.random.default_rng(seed)
    event = np.arange(count) % 3 == 0
    columns = {"time": np.where(event, 2, 11), "event": event, "years old": random.integers(30, 90, count)}
    columns |= {
        "size": random.lognormal(3, 0.5, count),
        "ER": random.choice(["ER+", "ER+", "ER-", "ER?"], count),
    }
    return pd.DataFrame(columns, [f"p{number:03}" for number in range(count)])


def split_of(folder, clinical, columns=SURVIVAL, seed=1, values=None, **split):
    if values is None:
        values = pd.DataFrame(np.random.default_rng(0).random((25, len(clinical))), columns=clinical.index)
    clinical.to_csv(folder / "clinical.csv")
    values.add_prefix("g", axis=0).to_csv(folder / "matrix.csv")
    cohort = {
        "matrix": str(folder / "matrix.csv"),
        "clinical": str(folder / "clinical.csv"),
        "columns": columns,
    }
    cohort = load_cohort(Source(**cohort), folder / "cohort", folder / "cache")
    design = Design(seed=seed, limits=Limits(**OUTCOME), halves=Split(**split))
    script("split_patients")(cohort, design, folder / "split.tsv", folder / "balance.tsv")
    return read_tsv(folder / "split.tsv").set_index("sample")


def test_each_patient_has_a_label_or_a_reason(tmp_path):
    cases = {
        "a": (6, 1, 1, "event within 6 years"),
        "b": (0, 1, 1, "event within 6 years"),
        "c": (6.01, 1, None, "event after 6 years"),
        "d": (12, 1, None, "event after 6 years"),
        "e": (9.8, 0, 0, "no event in 9.8 years or more"),
        "f": (9.79, 0, None, "no event, but followed for under 9.8 years"),
        "g": (None, 1, None, "outcome unknown"),
        "h": (11, None, None, "outcome unknown"),
        "i": (2, 1, None, "no expression data"),
    }
    expected = pd.DataFrame(cases.values(), cases, ["time", "event", "label", "reason"])
    clinical = pd.concat([expected[["time", "event"]], patients(9)[["time", "event"]].astype(float)])
    names = [*clinical.index.drop("i"), "z"]
    split = split_of(tmp_path, clinical, values=pd.DataFrame(np.eye(25, len(names)), columns=names))
    pd.testing.assert_frame_equal(split.loc[list(cases), expected.columns], expected, check_names=False)
    assert split.loc["z", "reason"] == "no clinical row"
    assert ((split["set"] == "excluded") == split["label"].isna()).all()


@pytest.mark.parametrize(("fraction", "poor", "good"), [(0.5, 20, 40), (0.7, 28, 56), (0.2, 8, 16)])
def test_the_halves_are_alike(tmp_path, fraction, poor, good):
    clinical = patients(120)
    columns = SURVIVAL | {"age": "years"}
    split = split_of(
        tmp_path, clinical, columns, train_fraction=fraction, balance=["size", "ER", "years old"]
    )
    train, verify = (clinical[split["set"] == half] for half in ("train", "verify"))
    assert (train["event"].sum(), (~train["event"]).sum()) == (poor, good)
    for name in ("size", "years old"):  # a plain random split differs by about 0.2
        assert abs(train[name].mean() - verify[name].mean()) < 0.07 * clinical[name].std()
    assert ((train["ER"].value_counts() - fraction * clinical["ER"].value_counts()).abs() <= 1).all()
    balance = read_tsv(tmp_path / "balance.tsv").set_index(["variable", "level"])
    assert balance.loc[("ER", "missing"), "train"] == (train["ER"] == "ER?").sum()
    assert balance.loc[("age", "mean"), "verify"] == pytest.approx(verify["years old"].mean(), abs=1e-3)


def test_the_seed_decides_and_the_order_of_rows_does_not(tmp_path):
    clinical = patients(60)
    first = split_of(tmp_path, clinical, balance=["ER"])
    pd.testing.assert_frame_equal(split_of(tmp_path, clinical[::-1], balance=["ER"]), first)
    assert (split_of(tmp_path, clinical, seed=2, balance=["ER"])["set"] != first["set"]).mean() > 0.25


def test_a_copy_is_neither_trained_on_nor_held_out(tmp_path):
    clinical = patients(30)
    clinical.loc["p000", "time"] = np.nan
    values = pd.DataFrame(np.random.default_rng(0).random((25, 30)), columns=clinical.index)
    values["p001"] = values["p002"] = values["p000"]
    split = split_of(tmp_path, clinical, values=values)
    assert split.loc["p001", "set"] != "excluded"
    assert split.loc[["p000", "p002"], "reason"].tolist() == ["duplicate of p001"] * 2
    assert split.loc["p002", ["label", "time", "event"]].isna().all()


@pytest.mark.parametrize("events", [0, 2])
def test_too_few_events(tmp_path, events):
    clinical = patients(20).assign(time=[1] * events + [11] * (20 - events), event=np.arange(20) < events)
    with pytest.raises(
        GenewinnowError, match=rf"{events} poor and {20 - events} good.*outcome\.event_within"
    ):
        split_of(tmp_path, clinical)
    assert not (tmp_path / "split.tsv").exists()


@pytest.mark.parametrize(("count", "warned"), [(12, True), (60, False)])
def test_two_classes_with_a_warning_when_small(tmp_path, caplog, count, warned):
    split = split_of(tmp_path, patients(count), {"label": "event"})
    assert split[["time", "event"]].isna().all(axis=None)
    assert split.loc[split["set"] == "train", "label"].sum() == count / 6
    assert ("too small" in caplog.text) == warned


def test_the_papers_config_gives_the_papers_split(tmp_path, real_data):
    """GSE3494's real clinical table and accessions, as series tables, with small stand-in chips."""
    clinical, chips = (
        pd.read_csv(real_data / "uppsala" / name, dtype=str, keep_default_na=False)
        for name in ("clinical.csv", "patient_to_gsm.csv")
    )
    lines = []
    for table in (clinical, chips[::-1]):
        rows = ["\t".join(row) for row in [table.columns, *table.to_numpy()]]
        lines += ["!series_table_begin = Untitled", *rows, "!series_table_end"]
    put(tmp_path / SOFT, family({name: {"files": [f"{name}.CEL.gz"]} for name in chips["SAMPLE_ID"]}, lines))
    for name in chips["SAMPLE_ID"]:
        put(tmp_path / f"samples/GSM79nnn/{name}/suppl/{name}.CEL.gz", chip(int(name[3:])))
    settings = read_settings(yaml.safe_load((CHECKOUT / "config/uppsala.yaml").read_text()))
    load_cohort(
        settings.cohort.model_copy(update={"mirror": str(tmp_path)}), tmp_path / "cohort", tmp_path / "cache"
    )
    uppsala = Patients.of(StoredCohort.under(tmp_path / "cohort"), settings.outcome, settings.split)
    splits = [draw_split(uppsala, 0.5, seed).set_index("sample") for seed in range(6)]
    for split in splits:
        assert split["label"].value_counts().to_dict() == {0: 140, 1: 41}
        assert split["set"].value_counts().to_dict() == {"train": 91, "verify": 90, "excluded": 70}
        ages = clinical.set_index("INDEX (ID)")["age at diagnosis"].astype(float).groupby(split["set"]).mean()
        assert abs(ages["train"] - ages["verify"]) < 0.5
    for one, other in itertools.combinations(splits, 2):
        assert 30 < ((one["set"] == "train") & (other["set"] == "train")).sum() < 62  # 46 by chance


def test_a_split_that_wastes_its_patients_names_cross_validation(tmp_path, caplog):
    clinical = patients(60)
    clinical.iloc[24:, 0] = 7
    split_of(tmp_path, clinical)
    assert re.search("Only 24 of the 60 patients.*`design: cv`", caplog.text)
    with pytest.raises(GenewinnowError, match=r"0 good.*`design: cv`"):
        split_of(tmp_path, clinical.assign(time=clinical["time"].clip(upper=7)))
