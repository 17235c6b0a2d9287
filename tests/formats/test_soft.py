"""SOFT families and series matrices, whole and damaged."""

import gzip
import random

import pytest

from genewinnow import GenewinnowError
from genewinnow.data.load import load_cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.geo import soft
from genewinnow.formats.geo.series_matrix import read_description
from genewinnow.formats.geo.soft import characteristics, read_family
from genewinnow.formats.matrices.reader import read_matrix
from support.geo_mirror import SOFT, cohort_with, family, paired_series, put


def described(path):
    series = read_family(path)
    tables = [*series.tables, characteristics(series.samples, "")]
    return [table.fillna("").to_numpy().tolist() for table in tables]


def test_values_stay_under_their_own_keys(tmp_path):
    lines = {
        "GSM1": ["age: 61", "grade: 2", "seen: 10:30"],
        "GSM2": ["grade: 3"],
        "GSM3": ["Grade:\t\t1", "age:70"],
        "GSM4": ["age: 44; grade: 2"],
    }
    path = put(tmp_path / "a.soft", family({name: {"characteristics": own} for name, own in lines.items()}))
    table = characteristics(read_family(path).samples, "").fillna("")
    assert table[["age", "grade", "seen"]].to_numpy().tolist() == [
        ["61", "2", "10:30"],
        ["", "3", ""],
        ["70", "1", ""],
        ["44", "2", ""],
    ]


@pytest.mark.parametrize(
    "stray",
    [b"\xb5g \x81\xff", b"\x00\x1a\x0c", "\u2028\x85".encode(), b"\nloose text", b'"', b"\r", b"\n^_^"],
)
def test_odd_bytes_in_free_text_change_nothing(tmp_path, stray):
    paired_series(tmp_path)
    text = gzip.decompress((tmp_path / SOFT).read_bytes())
    text = text.replace(b"!Sample_title", b"!Sample_description = 5" + stray + b" x\n!Sample_title")
    assert described(put(tmp_path / "odd.soft", text)) == described(tmp_path / SOFT)


def test_a_cut_file_is_refused_unless_nothing_that_we_read_is_lost(tmp_path):
    paired_series(tmp_path, patients=2)
    whole, packed = described(tmp_path / SOFT), (tmp_path / SOFT).read_bytes()
    text, refused = gzip.decompress(packed), 0
    cuts = [content[:size] for content in (text, packed) for size in range(0, len(content), 23)]
    for content in cuts:
        try:
            assert described(put(tmp_path / "cut.soft", content)) == whole
        except GenewinnowError:
            refused += 1
    assert refused > 0.85 * len(cuts)


def test_random_damage_gives_a_cohort_or_our_error(tmp_path):
    paired_series(tmp_path, patients=2)
    lines = gzip.decompress((tmp_path / SOFT).read_bytes()).splitlines(keepends=True)
    draw, outcomes = random.Random(8), set()
    for case in range(60):
        damaged = list(lines)
        for at in draw.sample(range(len(lines)), 2):
            line, cut = damaged[at], draw.randrange(len(damaged[at]))
            damaged[at] = draw.choice(
                [b"", line * 2, line[:cut], line[:cut] + draw.randbytes(3) + line[cut:]]
            )
        put(tmp_path / SOFT, b"".join(damaged))
        try:
            summary = load_cohort(
                cohort_with(geo="GSE3494", mirror=str(tmp_path)), tmp_path / "out", tmp_path / f"{case}"
            ).summary
            assert summary["counts"]["samples"] > 0
            outcomes.add("read")
        except GenewinnowError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_endless_descriptions_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(soft, "MAX_KEPT", 10_000)
    with pytest.raises(GenewinnowError, match="limit of 10,000 characters"):
        read_family(put(tmp_path / "a.soft", family({"GSM1": {"characteristics": ["a: b"] * 1000}})))


def test_real_families_agree_with_geoparse(real_data):
    from GEOparse.GEOparse import parse_GSE

    for name in ("GSE1299", "GSE3791"):
        path = real_data / f"geo/{name}_family.soft.gz"
        theirs = {name: sample.metadata for name, sample in parse_GSE(str(path), {}).gsms.items()}
        assert read_family(path).samples == theirs


def test_real_series_matrix(real_data):
    path = real_data / "geo/GSE20437_series_matrix.txt.gz"
    matrix, table = FeatureMatrix.read(path), characteristics(read_description(path).samples, "")
    assert matrix.values.shape == (22283, 42)
    assert matrix.select(["AFFX-TrpnX-M_at"], ["GSM512540"]).values.item() == pytest.approx(10.6)
    assert table.loc["GSM512539", "specimen"] == "Reduction Mammoplasty"


def test_real_files_that_hold_nothing_say_what_is_missing(real_data):
    with pytest.raises(GenewinnowError, match=r"GSE99709.*table of expression values is empty"):
        read_matrix(real_data / "geo/GSE99709_series_matrix.txt.gz")
    with pytest.raises(GenewinnowError, match="GSE105845 holds no samples"):
        read_family(real_data / "geo/GSE105845_family.soft")


@pytest.mark.parametrize(
    ("lines", "pairs"),
    [
        (
            ["Info: Years seen: 2.68", "Info: Stage: 2", "Info: LDH:"],
            {"Years seen": "2.68", "Stage": "2", "LDH": ""},
        ),
        (["Info: Years seen: 2.68"], {"Years seen": "2.68"}),
        (
            ["EVENT (0=censored; 1=relapse (any, or death): 1"],
            {"EVENT (0=censored; 1=relapse (any, or death)": "1"},
        ),
        (["status (1: dead; 0: alive): 0"], {"status (1: dead; 0: alive)": "0"}),
        (["event 0=no; 1=yes: 1"], {"event 0=no; 1=yes": "1"}),
        (["age=44; grade=2;"], {"age": "44", "grade": "2"}),
        (["age: 44, site: colon (left; low)"], {"age": "44", "site": "colon (left; low)"}),
        (["site: colon, left", "seen: 10:30"], {"site": "colon, left", "seen": "10:30"}),
    ],
)
def test_geos_own_spellings(lines, pairs):
    table = characteristics({"GSM1": {"characteristics_ch1": lines}}, "")
    assert table.iloc[0, 2:].dropna().to_dict() == {key: value for key, value in pairs.items() if value}
