"""Local chips and matrices: who has data, who is odd, and who is there twice."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.data.load import load_cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_tsv
from support.geo_mirror import chip, cohort_with, put


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(**cohort):
        summary = load_cohort(cohort_with(**cohort), tmp_path / "out", tmp_path / "cache").summary
        samples = read_tsv(tmp_path / "out/samples.tsv", ("sample", "duplicate_of")).fillna("")
        return summary, dict(samples.to_numpy())

    return load


@pytest.fixture
def pairs(tmp_path):
    """Four patients with an A and a B chip, in a folder with an awkward name, and their table."""
    folder = tmp_path / 'Ann\'s "chips"'
    rows = [(f"00{patient}", f"{kind}{patient}.CEL") for patient in range(4) for kind in "AB"]
    for seed, (_, name) in enumerate(rows):
        put(folder / f"{name}.gz", chip(seed, f"TYPE-{name[0]}"))
    return put(folder / "chips.csv", "Sample,File\n" + "".join(f"{id},{name}\n" for id, name in rows))


def test_a_table_pairs_chips(load, pairs):
    summary, samples = load(chips=str(pairs))
    assert list(samples) == ["000", "001", "002", "003"]
    assert summary["chip_types"] == ["TYPE-A", "TYPE-B"]
    assert summary["counts"] == {"samples": 4, "clinical_rows": 0, "chips": 8, "features": 72}


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (chip(99, "OTHER"), "002: lacks the TYPE-B chip; .*B2.CEL.gz is of type OTHER"),
        (chip(99, "TYPE-B", side=8), "002: .*B2.CEL.gz is 8×8, not 6×6"),
        (chip(99, "TYPE-A"), "002: has 2 TYPE-A chips"),
    ],
    ids=["type", "size", "twice"],
)
def test_an_odd_chip_stops_the_run_or_is_left_out(load, pairs, odd, message):
    put(pairs.with_name("B2.CEL.gz"), odd)
    with pytest.raises(GenewinnowError, match=f"(?s){message}.*incomplete: exclude"):
        load(chips=str(pairs))
    summary, samples = load(chips=str(pairs), incomplete="exclude")
    assert (list(samples), list(summary["left_out"])) == (["000", "001", "003"], ["002"])


def test_a_cut_or_absent_chip_is_named_and_leaves_nothing(load, pairs, tmp_path):
    put(pairs.with_name("B2.CEL.gz"), chip(1)[:-100])
    with pytest.raises(GenewinnowError, match=r"B2\.CEL\.gz"):
        load(chips=str(pairs))
    pairs.with_name("B2.CEL.gz").unlink()
    with pytest.raises(GenewinnowError, match=r"line 7, column 'File'.*'B2\.CEL' does not exist"):
        load(chips=str(pairs))
    assert not (tmp_path / "out").exists()


def test_the_same_chip_under_two_names_however_it_is_packed(load, pairs, caplog):
    pairs.with_name("B3.CEL.gz").unlink()
    put(pairs.with_name("B3.CEL"), chip(1, "TYPE-B"))
    assert load(chips=str(pairs))[1] == {"000": "", "001": "", "002": "", "003": "000"}
    assert "'003 = 000'" in caplog.text


def test_clinical_ids_name_a_folders_files(load, tmp_path):
    for seed, name in enumerate(["a.CEL.gz", "b.cel", "c.CEL", "GSM12_x.CEL.gz", "extra.CEL", "._a.CEL.gz"]):
        put(tmp_path / "chips" / name, chip(seed))
    put(tmp_path / "chips/c.CEL.gz", chip(2))
    put(tmp_path / "clinical.csv", "id,grade\na.CEL,1\nb,2\nc.CEL.gz,G?\nGSM12,1\nlost,2\n")
    summary, samples = load(chips="chips", clinical="clinical.csv")
    assert set(samples) == {"a.CEL", "b", "c.CEL.gz", "GSM12", "extra"}
    assert (summary["only_clinical"], summary["only_data"]) == (["lost"], ["extra"])
    assert summary["missing"] == {"grade": 1}
    with pytest.raises(GenewinnowError, match=r"None of the ids.*cohort\.columns\.sample"):
        load(chips="chips", clinical=str(put(tmp_path / "other.csv", "id,grade\nx,1\ny,2\n")))


def test_a_matrixs_copies_empty_samples_and_outcomes(load, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((4, 30)), list("abcd")).add_prefix("g")
    table.loc["c"], table.loc["d"] = table.loc["a"], np.nan
    table.assign(dead=[1, 0, 1, np.nan]).to_csv(tmp_path / "both.csv")
    summary, samples = load(matrix="both.csv", clinical="both.csv", columns={"label": "dead"})
    assert samples == {"a": "", "b": "", "c": "a"}
    assert list(summary["left_out"]) == ["d"]
    assert list(FeatureMatrix.open(tmp_path / "out/expression").features) == list(table.columns)


@pytest.mark.parametrize("cohort", [{}, {"matrix": "a", "chips": "b"}])
def test_one_source_is_needed(load, cohort):
    with pytest.raises(GenewinnowError, match="exactly one of"):
        load(**cohort)


@pytest.mark.parametrize(
    ("folder", "table", "count"), [("hgu133a", "targets.csv", 7), ("hgfocus", "pdata.txt", 12)]
)
def test_real_chips_join_their_tables(load, real_data, folder, table, count):
    summary, samples = load(
        chips=str(real_data / "chips" / folder), clinical=str(real_data / "chips" / folder / table)
    )
    assert (len(samples), summary["notes"]) == (count, [])
