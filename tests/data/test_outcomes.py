"""Competing events, late entry, treatments, subsets and files of exclusions."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import Cohort, GenewinnowError
from genewinnow.config.evaluate import Limits
from genewinnow.config.settings import read_settings
from genewinnow.data.files import CohortFiles
from genewinnow.data.sources.own_files import cohort_files
from genewinnow.prepare.cohorts.inventory import take_inventories
from genewinnow.validation.folds.design import final_split
from support.geo_mirror import cohort_with
from support.tables import put_matrix, put_table, small_cohort

SURVIVAL = {"time": "t", "event": "e"}
CAUSES = "id,t,e | a,1,cancer | b,2,Other | c,12,other | d,3,alive | e,4,unknown"


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None, **keys):
        names = [row.split(",")[0] for row in text.split(" | ")[1:]]
        return small_cohort(tmp_path, text, names, columns=SURVIVAL | (columns or {}), **keys)

    return read


def values(table, *columns):
    return table[list(columns)].astype(float).fillna(9).to_numpy().T.tolist()


def test_competing_events_reach_the_patients(read):
    cohort = read(CAUSES, event_value="cancer", competing_value="other")
    patients = cohort.patients(Limits(event_within=5, event_free_for=10))
    assert values(patients, "event", "competing", "label") == [
        [1, 0, 0, 0, 9],
        [0, 1, 1, 0, 9],
        [1, 9, 0, 9, 9],
    ]
    assert "competing" in patients["reason"][1]


@pytest.mark.parametrize(
    ("text", "keys", "event", "competing"),
    [
        (CAUSES, {"event_value": "cancer", "competing_value": ["other", "unknown"]}, 0, 1),
        ("id,t,e | a,1,1 | b,2,0 | c,3,2", {"competing_value": 2}, 0, 1),
        ("id,t,e | a,1,2 | b,2,3 | c,3,1", {"event_value": 2, "competing_value": 3}, 0, 0),
        ("id,t,e | a,1,1 | b,2,2 | c,3,9", {"competing_value": 2, "unknown_value": 9}, 9, 9),
        ("id,t,e | a,1,1 | b,2,2 | c,3,", {"competing_value": 2, "censored_value": ""}, 0, 0),
    ],
)
def test_the_last_patients_status(read, text, keys, event, competing):
    assert values(read(text, **keys).clinical[-1:], "event", "competing") == [[event], [competing]]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (CAUSES, {"event_value": "cancer"}, r"'Other', 'other' \(2 rows\).*cohort.competing_value"),
        ("id,t,e | a,1,cancer | b,2,other", {"event_value": "cancer"}, "competing_value"),
        ("id,t,e | a,1,2 | b,2,1 | c,3,9", {"event_value": 2}, "'1', '9'.*competing_value.*unknown_value"),
        ("id,t,e | a,1,1 | b,2,2 | c,3,3", {"competing_value": 2}, "'3'.*competing_value"),
        (CAUSES, {"event_value": "cancer", "competing_value": "Cancer"}, "both name"),
        ("id,t,e | a,1,1" + "".join(f" | {id_},2," for id_ in "bcdef"), {}, 'censored_value: ""'),
    ],
)
def test_no_status_is_censored_in_silence(read, text, keys, message):
    with pytest.raises(GenewinnowError, match=message):
        read(text, **keys)


def test_the_standard_columns_exist_only_when_configured(read):
    cohort = read("id,t,e,entry,competing | a,1,1,0,x | b,2,0,1,y", {"entry": "none"})
    assert not {"entry", "competing"} & {*cohort.clinical, *cohort.patients(Limits())}


def test_entry_is_in_years_and_before_the_time(read):
    rows = "a,12,1,6 | b,24,0,-3 | c,6,1,6 | d,9,0," + "".join(f" | {id_},36,0,12" for id_ in "efgh")
    cohort = read(f"id,t,e,seen | {rows}", {"entry": "seen"}, time_unit="months")
    assert values(cohort.patients(Limits()), "entry") == [[0.5, 0, 9, 9, 1, 1, 1, 1]]
    assert cohort.summary["left_out"] == {"c": "no follow-up after entry", "d": "entry unknown"}
    with pytest.raises(GenewinnowError, match=r"2 of 3 patients.*columns\.entry"):
        read("id,t,e,seen | a,1,1,6 | b,2,0,9 | c,3,0,1", {"entry": "seen"})


@pytest.mark.parametrize(
    ("name", "scale", "is_entry"),
    [
        ("entry_years", 1, True),
        ("days_to_sequencing", 365.25, True),
        ("tstart", 1, True),
        ("age at entry", 1, False),
        ("entry", 100, False),
        ("days_to_treatment_start", 365.25, False),
    ],
)
def test_a_column_of_entries_is_not_ignored(read, name, scale, is_entry):
    text = f"id,t,e,{name} | " + " | ".join(f"p{at},{at},{at % 2},{at / 2 * scale}" for at in range(1, 7))
    assert "entry" not in read(text, {"entry": "none"} if is_entry else {}).clinical
    if is_entry:
        with pytest.raises(GenewinnowError, match=r"cohort\.columns\.entry to this column, or to none"):
            read(text)
        assert read(text, {"entry": name}).clinical["entry"].tolist() == [0.5, 1, 1.5, 2, 2.5, 3]


def test_entry_as_a_date(read):
    text = "id,dx,seen,t,e | a,01/02/2010,11/02/2010,25/03/2010,1 | b,01/02/2010,01/03/2010,01/04/2010,0"
    entry = read(text, {"start": "dx", "entry": "seen"}).clinical["entry"]
    assert (entry * 365.25).tolist() == pytest.approx([10, 28])


def test_a_sample_with_no_row_is_in_no_subset(tmp_path):
    cohort = small_cohort(tmp_path, "id,er | a,+ | b,-", "abc", subset={"er": "+"})
    assert cohort.summary["left_out"] == dict.fromkeys("bc", "not in cohort.subset")


def test_a_subset(read):
    rows = "a,1,1,positive,1 | b,2,0,Negative,2 | c,3,0,Positive.,3.0 | d,4,1,,3 | e,5,1,POSITIVE,2"
    text = f"id,t,e,ER,grade | {rows}"
    cohort = read(text, subset={"er": "Positive", "grade": [1, 3]})
    assert cohort.samples["sample"].tolist() == ["a", "c"]
    assert cohort.summary["left_out"] == dict.fromkeys("bde", "not in cohort.subset")
    for subset in ({"pr": "Positive"}, {"grade": [1, 4]}, {"er": "negative", "grade": 1}):
        with pytest.raises(GenewinnowError, match=r"cohort\.subset"):
            read(text, subset=subset)


@pytest.mark.parametrize(
    "listing",
    [
        "007 | b",
        "Sample ID | 007 |  | b ",
        "id,why | 007,bad RNA | b,",
        "007, b",
        "why,id | sample swap,007 | ,b",
    ],
)
def test_a_file_of_exclusions(read, tmp_path, listing):
    file = put_table(tmp_path / "out.txt", listing)
    cohort = read("id,t,e | 007,1,1 | b,2,0 | c,3,1", exclude=file)
    assert cohort.samples["sample"].tolist() == ["c"]
    assert tmp_path / "out.txt" in cohort_files(cohort_with(matrix=str(tmp_path / "m.tsv"), exclude=file))
    with pytest.raises(GenewinnowError, match=r"cohort\.exclude names .gone\.txt.*or file"):
        read("id,t,e | a,1,1", exclude="gone.txt")


def test_several_studies_share_the_new_columns(tmp_path):
    def study(name, header, cells, columns, **keys):
        ids = [f"{name}{at}" for at in range(4)]
        rows = " | ".join(f"{id_},{row}" for id_, row in zip(ids, cells.split(), strict=True))
        clinical = put_table(tmp_path / f"{name}.csv", f"id,{header} | {rows}")
        matrix = put_matrix(tmp_path / f"{name}.tsv", ids)
        return cohort_with(matrix=matrix, clinical=clinical, columns=SURVIVAL | columns, **keys)

    late = {"entry": "seen", "treatment": "chemo"}
    sources = {
        "a": study("a", "t,e,seen,chemo", "2,1,1,y 3,2,1,n 4,0,2,y 5,1,0,n", late, competing_value=2),
        "b": study("b", "t,e,arm", "2,1,n 3,0,n 4,0,y 5,1,y", {"treatment": "arm"}),
    }
    cohort = take_inventories(sources, None, CohortFiles.under(tmp_path / "out"))
    assert values(cohort.patients(Limits()), "entry", "competing") == [
        [1, 1, 2, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0, 0, 0],
    ]
    name = cohort.summary["columns"]["treatment"]
    assert "".join(cohort.covariates([name])[name]) == "ynynnnyy"


@pytest.mark.parametrize("design", ["cv", "split"])
def test_the_split_keeps_entry_and_competing(design):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"t": random.uniform(1, 20, 80), "e": np.arange(80) % 3, "seen": 0.5})
    genes = pd.DataFrame(random.normal(size=(80, 3)), columns=list("ABC"))
    cohort = Cohort.from_frames(genes, table, **SURVIVAL, entry="seen", competing_value=2)
    sampling = read_settings({"design": design}).sampling
    split = final_split(cohort, sampling)
    assert (split["competing"].sum(), split["entry"].sum()) == (26, 40)
