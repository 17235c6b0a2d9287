"""Whole series, from the loopback server and from a mirror folder."""

import shutil
import tarfile

import pytest

from genewinnow import GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.data.geo.series import CONNECTIONS, Mirror, download_chips
from genewinnow.data.load import load_cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import read_tsv
from support.geo_mirror import (
    COLUMNS,
    MATRIX,
    RAW_TAR,
    SERIES,
    SOFT,
    WEB_PAGE,
    chip,
    family,
    paired_series,
    put,
    put_tar,
)

SERIES_MATRIX = """!Series_title\t"A test"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_platform_id\t"GPL96"\t"GPL96"
!Sample_characteristics_ch1\t"age: 50"\t"grade: 2"
!Sample_characteristics_ch1\t"grade: 1"\t""
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"1007_s_at"\t1.5\tnull
"1053_at"\t3\t4
!series_matrix_table_end
"""


@pytest.fixture(params=["server", "folder"])
def mirror(request, server):
    return server.url if request.param == "server" else str(server.root)


@pytest.fixture
def load(mirror, tmp_path):
    def load(**keys):
        source = Source(**{"geo": SERIES, "mirror": mirror} | keys)
        summary = load_cohort(source, tmp_path / "cohort", tmp_path / "cache").summary
        return summary, read_tsv(tmp_path / "cohort/clinical.tsv"), read_tsv(tmp_path / "cohort/chips.tsv")

    return load


@pytest.mark.parametrize(
    ("accession", "folder"),
    [
        ("GSE3494", "series/GSE3nnn"),
        ("GSE1", "series/GSEnnn"),
        ("GSM79114", "samples/GSM79nnn"),
        ("GPL96", "platforms/GPLnnn"),
        ("GPL10558", "platforms/GPL10nnn"),
    ],
)
def test_geos_folders(accession, folder, tmp_path):
    assert Mirror("geo/", tmp_path).address(accession, "x", "y") == f"geo/{folder}/{accession}/x/y"


@pytest.mark.parametrize("columns", [COLUMNS, {}])
def test_series_tables_pair_each_patients_chips(server, load, columns):
    paired_series(server.root)
    summary, clinical, chips = load(columns=columns)
    assert summary["platforms"] == {"TYPE-A": "GPL96", "TYPE-B": "GPL97"}
    assert summary["missing"] == {"ER status": 1}
    assert clinical["sample"].tolist() == ["P0", "P1", "P2"]
    assert clinical["time" if columns else "DSS TIME (years)"].tolist() == [0.5, 1.5, 2.5]
    assert [file[-15:] for file in chips.loc[chips["sample"] == "P1", "file"]] == [
        "GSM79101.CEL.gz",
        "GSM79201.CEL.gz",
    ]


def test_only_cel_files_are_fetched_once_and_few_at_a_time(server, tmp_path):
    paired_series(server.root, patients=10)
    for _ in range(2):
        assert len(download_chips(SERIES, server.url, tmp_path / "cache")) == 20
    assert len(server.requests) == 21
    assert server.most_active <= CONNECTIONS


def test_a_mirror_folder_is_cached_until_it_changes(tmp_path):
    first = paired_series(tmp_path / "geo")["GSM79100"]
    download_chips(SERIES, tmp_path / "geo", tmp_path / "cache")
    changed = put(first, chip(5, side=7)).read_bytes()
    assert download_chips(SERIES, tmp_path / "geo", tmp_path / "cache")[0].read_bytes() == changed
    shutil.rmtree(tmp_path / "geo")
    assert download_chips(SERIES, tmp_path / "geo", tmp_path / "cache")[0].read_bytes() == changed


def test_an_unknown_accession_is_named_with_no_retry(server, load, pauses):
    with pytest.raises(GenewinnowError, match="series GSE999 was not found"):
        load(geo="GSE999")
    assert len(set(server.requests)) == len(server.requests)
    assert not pauses


def test_listed_chips_that_get_a_404_are_asked_for_again_together(server, tmp_path, pauses):
    for path in list(paired_series(server.root).values())[1:]:
        server.faults[str(path.relative_to(server.root))] = [404] * 3
    assert len(download_chips(SERIES, server.url, tmp_path / "cache")) == 6
    assert pauses == [1, 2]
    assert (RAW_TAR, 0) not in server.requests


def test_so_are_the_only_chip_a_listed_tar_and_the_matrix(server, tmp_path):
    only = "samples/GSMnnn/GSM1/suppl/GSM1.CEL.gz"
    server.faults = {name: [404] * 3 for name in (only, RAW_TAR, MATRIX)}
    put(server.root / SOFT, family({"GSM1": {"files": ["GSM1.CEL.gz"]}}))
    put(server.root / only, chip(1))
    assert len(download_chips(SERIES, server.url, tmp_path / "first")) == 1
    server.faults[RAW_TAR] = [404] * 3
    listing = ["!Series_supplementary_file = ftp://old.invalid/GSE3494_RAW.tar"]
    put(server.root / SOFT, family({"GSM1": {}, "GSM2": {}}, listing))
    put_tar(server.root / RAW_TAR, {"GSM2.CEL": chip(2)})
    assert len(download_chips(SERIES, server.url, tmp_path / "second")) == 1
    put(server.root / MATRIX, SERIES_MATRIX)
    source = Source(geo=SERIES, mirror=server.url, use="matrix")
    assert load_cohort(source, tmp_path / "cohort", tmp_path / "second").kind == "matrix"


def test_a_wrong_column_is_found_before_any_chip_is_fetched(server, load, tmp_path):
    paired_series(server.root)
    with pytest.raises(GenewinnowError, match=r"(?s)lacks 'OS time'.*'DSS TIME \(years\)'"):
        load(columns=COLUMNS | {"time": "OS time"})
    assert not list(tmp_path.glob("cache/**/*.CEL.gz"))


@pytest.mark.parametrize("content", [WEB_PAGE, b"\x1f\x8b\x08\x00"])
def test_a_bad_soft_file_never_gives_an_empty_cohort(server, load, tmp_path, content):
    put(server.root / SOFT, "").write_bytes(content)
    with pytest.raises(GenewinnowError, match=r"family.soft.gz.* (web page|cut off)"):
        load()
    assert not (tmp_path / "cohort").exists()


@pytest.mark.parametrize("listed", [True, False])
def test_a_series_with_only_a_raw_tar(server, mirror, tmp_path, listed):
    chips = {name: path.read_bytes() for name, path in paired_series(server.root).items()}
    shutil.rmtree(server.root / "samples")
    if not listed:
        put(server.root / SOFT, family({name: {} for name in chips}))
    members = {f"{name}.{kind}.gz": b"other" for name in chips for kind in ("CHP", "EXP")}
    put_tar(server.root / RAW_TAR, members | {f"{name}_x.cel.gz": content for name, content in chips.items()})
    files = download_chips(SERIES, mirror, tmp_path / "cache")
    assert [file.read_bytes() for file in files] == list(chips.values())
    server.requests.clear()
    assert download_chips(SERIES, mirror, tmp_path / "cache") == files
    assert not server.requests


def test_no_tar_member_is_written_outside_its_folder(server, mirror, tmp_path, caplog):
    put(server.root / SOFT, family({f"GSM{number}": {} for number in range(1, 7)}))
    victim = put(tmp_path / "victim", "untouched")
    members = {
        "../GSM1.CEL": chip(1),
        str(tmp_path / "GSM2.CEL"): chip(2),
        "GSM3.CEL": (tarfile.SYMTYPE, str(victim)),
        "GSM4.CEL": (tarfile.LNKTYPE, str(victim)),
        "up": (tarfile.SYMTYPE, ".."),
        "up/GSM5.CEL": chip(5),
        "GSM6.CEL": chip(6),
    }
    put_tar(server.root / RAW_TAR, members)
    files = download_chips(SERIES, mirror, tmp_path / "cache")
    assert [file.name for file in files] == ["GSM5.CEL", "GSM6.CEL"]
    assert set(tmp_path.rglob("*.CEL")) == set(files)
    assert files[0].parent == files[1].parent
    assert victim.read_text() == "untouched"
    assert "ignoring '../GSM1.CEL'" in caplog.text


@pytest.mark.parametrize("kept", [1536, 1800])  # between two members, and inside one
def test_a_cut_tar_is_refused(server, mirror, tmp_path, kept):
    put(server.root / SOFT, family({"GSM1": {}, "GSM2": {}}))
    tar = put_tar(server.root / RAW_TAR, {"GSM1.CEL": b"1" * 1000, "GSM2.CEL": b"2" * 1000})
    tar.write_bytes(tar.read_bytes()[:kept])
    with pytest.raises(GenewinnowError, match=r"RAW.tar.* cut off"):
        download_chips(SERIES, mirror, tmp_path / "cache")


def test_a_patient_whose_b_chip_is_not_on_the_server(server, load):
    paired_series(server.root)["GSM79201"].unlink()
    with pytest.raises(GenewinnowError, match="P1: lacks the TYPE-B chip"):
        load()
    assert set(load(incomplete="exclude")[2]["sample"]) == {"P0", "P2"}
    assert load(platforms=["GPL96"])[2]["chip_type"].tolist() == ["TYPE-A"] * 3


def test_titles_pair_chips_whose_outcomes_are_characteristics(server, load):
    samples = {
        accession: {
            "title": f"Tumour {accession[-1]} on chip {accession[-3]}",
            "characteristics": [f"months:{12 * int(accession[-1])}", "dead: no"],
            "files": [f"{accession}.CEL.gz"],
        }
        for accession in paired_series(server.root)
    }
    put(server.root / SOFT, family(samples))
    columns = {"sample": "title", "time": "months", "event": "dead"}
    _, clinical, chips = load(columns=columns, id_pattern=r"Tumour (\d+)", time_unit="months")
    assert clinical[["sample", "time"]].to_numpy().tolist() == [["0", 0], ["1", 1], ["2", 2]]
    assert chips["sample"].tolist() == ["0", "0", "1", "1", "2", "2"]


def test_ones_own_clinical_table_is_joined_through_the_series_tables(server, load, tmp_path):
    paired_series(server.root)
    _, clinical, chips = load(clinical=str(put(tmp_path / "own.csv", "id,grade\nP2,3\nP0,1\nP1,2\n")))
    assert clinical.to_numpy().tolist() == [["P2", 3], ["P0", 1], ["P1", 2]]
    assert chips["sample"].value_counts().to_dict() == {"P0": 2, "P1": 2, "P2": 2}


@pytest.mark.parametrize("has_soft", [True, False])
def test_a_series_with_no_cel_files_uses_its_matrix(server, load, tmp_path, caplog, has_soft):
    put(server.root / MATRIX, SERIES_MATRIX)
    if has_soft:
        lines = {"GSM1": ["age: 50", "grade: 1"], "GSM2": ["grade: 2"]}
        put(server.root / SOFT, family({name: {"characteristics": own} for name, own in lines.items()}))
    summary, clinical, _ = load(columns={"age": "age"})
    assert (summary["kind"], summary["platforms"]) == ("matrix", {"matrix": "GPL96"})
    assert "using its series matrix" in caplog.text
    assert clinical[["age", "grade"]].fillna(-1).to_numpy().tolist() == [[50, 1], [-1, 2]]
    assert FeatureMatrix.open(tmp_path / "cohort/expression").values[1].tolist() == [3, 4]
    with pytest.raises(GenewinnowError, match=r"no CEL files.*use: matrix"):
        load(use="chips")
