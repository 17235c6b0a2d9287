"""Which samples stand for which patients."""

import pytest

from genewinnow import GenewinnowError
from genewinnow.data.load import load_cohort
from genewinnow.data.overview import cohort_overview
from support.geo_mirror import COLUMNS, SERIES, SOFT, cohort_with, family, paired_series, put
from support.tables import origins, small_cohort

SURVIVAL = {"time": "t", "event": "e"}
A, B, C = "TCGA-AB-0001", "TCGA-AB-0002", "TCGA-AB-0003"
TISSUES = (
    "id,patient,tissue,t,e | s1,a,Metastasis,1,1 | s2,a,Tumour,1,1 | s3,b,Adjacent normal,2,0 | "
    "s4,b,Tumour,2,0 | s5,c,Tumour,3,1"
)


@pytest.fixture
def load(tmp_path):
    def load(table, names, columns=SURVIVAL, **keys):
        table = table if isinstance(table, str) else "id,t,e | " + " | ".join(f"{id},1,1" for id in table)
        return small_cohort(tmp_path, table, names, columns=columns, **keys)

    return load


@pytest.mark.parametrize(
    ("ids", "names"),
    [
        ([A, B], [f"{A}-01A", f"{B}-01A-11R-1234-07"]),
        ([A, B], ["TCGA.AB.0001", "TCGA.AB.0002.01"]),
        ([f"{A}-01A", f"{B}-01A"], [f"{A}-01", B]),
        (["101", "1-b"], ["X101", "X1.b"]),
        (["X101", "a.b"], ["101", "a b"]),
    ],
)
def test_other_spellings_are_joined(load, ids, names):
    assert origins(load(ids, names)) == {ids[0]: 0, ids[1]: 1}


def test_rs_spelling_is_joined_only_if_unambiguous_and_said(load):
    summary = load(["a-1", "a+1", "101"], ["a.1", "X101"]).summary
    assert summary["only_data"] == ["a.1"]
    assert any("'X101' to '101'" in note for note in summary["notes"])


@pytest.mark.parametrize("by_sample", [False, True])
def test_each_patient_counts_once_by_the_primary_tumour(load, by_sample):
    names = [f"{A}-11A", f"{A}-02A", f"{A}-01B", f"{A}-01A", f"{B}-11A", f"{C}-06A"]
    cohort = load(names if by_sample else [A, B, C], names)
    assert list(origins(cohort).values()) == [3, 5]
    assert [line.partition(":")[0] for line in cohort_overview(cohort)[1:]] == [
        "2 left out, another sample of the same patient",
        "2 left out, normal tissue",
    ]
    assert "metastasis stands for 1 patient" in cohort.summary["warnings"][0]


@pytest.mark.parametrize("later", ["Progression", "Post-treatment", "Local Recurrence", "Unknown", "NA"])
def test_the_primary_tumour_goes_before_any_other_kind(load, later):
    text = f"id,who,kind,t,e | a1,a,{later},1,1 | a2,a,Primary,1,1 | b1,b,Primary,2,0"
    columns = SURVIVAL | {"patient": "who", "tissue": "kind"}
    assert list(origins(load(text, ["a1", "a2", "b1"], columns))) == ["a2", "b1"]


@pytest.mark.parametrize("first", ["TARGET-15-SJMPAL011911", "TARGET-20-PAKVKK", "TARGET-15-SJMPAL040025"])
def test_targets_barcodes_are_joined_to_the_primary(load, first):
    other = "TARGET-15-SJMPAL011912"
    names = [f"{first}-04A-01R", f"{first}-09A.1-01R", f"{first}-09A.2-01R", f"{first}-10A", f"{other}-03A"]
    assert origins(load([first, other], names)) == {first: 1, other: 4}


def test_normal_tissue_stays_where_it_is_a_class_but_must_share_its_patients_fold(load):
    names = [f"{A}-01", f"{A}-11", f"{B}-01"]
    text = f"id,k,part | {names[0]},1,x | {names[1]},0,x | {names[2]},1,y"
    with pytest.raises(GenewinnowError, match=r"cohort\.columns\.fold"):
        load(text, names, {"label": "k"})
    assert list(origins(load(text, names, {"label": "k", "fold": "part"}))) == names


def test_a_column_of_patients_is_found_and_one_of_normal_tissue_must_be_named(load):
    names = ["s1", "s2", "s3", "s4", "s5"]
    with pytest.raises(GenewinnowError, match=r"cohort\.columns\.tissue"):
        load(TISSUES, names)
    assert list(origins(load(TISSUES, names, SURVIVAL | {"tissue": "tissue"}))) == ["s2", "s4", "s5"]
    cohort = load(TISSUES, names, SURVIVAL | {"patient": "patient", "tissue": "tissue"}, exclude="c")
    assert list(origins(cohort)) == ["s2", "s4"]


def test_the_id_column_is_found(load):
    assert origins(load("site,t,e,name | x,1,1,b | x,2,0,a", ["a", "b"])) == {"a": 0, "b": 1}
    with pytest.raises(GenewinnowError, match=r"'name', 'twin' all hold.*cohort\.columns\.sample"):
        load("site,t,e,name,twin | x,1,1,b,a | x,2,0,a,b", ["a", "b"])
    with pytest.raises(GenewinnowError, match="'row', names 2 of the samples, but 'id' names 3"):
        load("row,t,e,id | 1,1,1,2 | 2,2,0,3 | 3,2,0,4", ["2", "3", "4"])


def test_excluded_samples_leave_everything_even_their_mistakes(load):
    cohort = load("id,t,e | 1,1,1 | 2,oops,7 | 3,2,0", ["X1", "X2", "X3"], exclude=[2, "X3"])
    assert origins(cohort) == {"1": 0}
    assert cohort.clinical["time"].count() == 1
    assert cohort.summary["left_out"] == dict.fromkeys("23", "named in cohort.exclude")
    with pytest.raises(GenewinnowError, match=r"cohort\.exclude names 'z'"):
        load(["a", "b"], ["a", "b"], exclude=["z"])


def test_an_excluded_patients_chips_are_not_read(tmp_path):
    put(paired_series(tmp_path)["GSM79201"], b"@" * 99)
    source = cohort_with(geo=SERIES, mirror=str(tmp_path), columns=COLUMNS, exclude=["P1"])
    assert load_cohort(source, tmp_path / "out", tmp_path / "cache").samples["sample"].tolist() == [
        "P0",
        "P2",
    ]


def test_the_overview_gives_counts_follow_up_and_reasons(load):
    # Reversed Kaplan-Meier: 3/4 are still followed after 2 years, 3/8 after 4. The plain median is 3.
    text = "id,t,e | a,1,1 | b,2,0 | c,3,1 | d,4,0 | e,5,0 | f,-1,0 | g,NA,1 | h,1,1"
    assert cohort_overview(load(text, list("abcdefgz"), negative_times="exclude")) == [
        "5 patients, 2 events, median follow-up 4 years.",
        "1 left out, negative time: 'f'.",
        "1 left out, outcome unknown: 'g'.",
        "1 left out, no clinical row: 'z'.",
        "1 left out, no expression data: 'h'.",
    ]


def test_a_sequencing_series_offers_its_counts_and_joins_them_by_title(tmp_path):
    files = [
        f"!Series_supplementary_file = ftp://old.invalid/{name}" for name in ("fpkm.txt.gz", "counts.csv.gz")
    ]
    text = family({"GSM1": {"title": "T-1"}, "GSM2": {"title": "T-2"}}, files)
    put(tmp_path / SOFT, text.replace("!Sample_title", "!Sample_data_row_count = 0\n!Sample_title"))
    put(tmp_path / "series/GSE3nnn/GSE3494/suppl/counts.csv.gz", "gene,T.2,T.1\nTP53,20,10\nMYC,5,7\n")

    def load(**keys):
        source = cohort_with(geo=SERIES, mirror=str(tmp_path), **keys)
        return load_cohort(source, tmp_path / "out", tmp_path / "cache")

    with pytest.raises(GenewinnowError, match=r"is empty.*`supplement: counts\.csv\.gz`"):
        load()
    cohort = load(supplement="counts.csv.gz")
    assert (cohort.kind, origins(cohort)) == ("counts", {"GSM2": 20, "GSM1": 10})


def test_a_series_matrix_serves_as_the_clinical_table(load):
    lines = ["!Series_title\tx", "!Sample_title\tT-1\tT-2", "!Sample_geo_accession\tGSM1\tGSM2"]
    lines += ["!Sample_characteristics_ch1\tk: poor\tk: good", "!series_matrix_table_begin"]
    cohort = load(" | ".join(lines), ["T.2", "T.1"], {"label": "k"})
    assert (origins(cohort), cohort.clinical["label"].tolist()) == ({"T-2": 0, "T-1": 1}, [1, 0])
