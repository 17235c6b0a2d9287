"""Outcomes as clinicians code them."""

import csv
import io

import numpy as np
import pytest

from genewinnow import GenewinnowError
from genewinnow.data.clinical.table import as_stored, read_clinical, standardise
from genewinnow.data.clinical.units import require_like_units
from support.geo_mirror import cohort_with
from support.tables import put_table

SURVIVAL = {"time": "t", "event": "e"}
TRIES = 40
PATCHES = [b"", b"\n", b"\t", b",", b";", b'"', b"-", b"e999", b"inf", b"\0", b"\xff\xfe", b"9" * 30]


@pytest.fixture
def understand(tmp_path):
    def understand(text, columns=SURVIVAL, **keys):
        table = read_clinical(put_table(tmp_path / "clinical.csv", text))
        return standardise(table, cohort_with(columns=columns, **keys))

    return understand


@pytest.fixture
def read(understand):
    return lambda *arguments, **keys: understand(*arguments, **keys).table


@pytest.mark.parametrize(
    ("yes", "no", "keys"),
    [
        ("1", "0", {}),
        ("1.0", "0.0", {}),
        ("TRUE", "false", {}),
        ("Yes", "no", {}),
        ("Dead", "alive", {}),
        ("1:DECEASED", "0:LIVING", {}),
        ("1:DECEASED", "0:LIVING", {"event_value": 1}),
        ("death", "no death", {}),
        ("recurrence", "No_recurrence", {}),
        ("2", "1", {"event_value": 2}),
        ("0", "1", {"event_value": 0}),
        ("DOD", "NED", {"event_value": ["dod", "relapse"]}),
        ("yes", "lost", {"event_value": True}),
    ],
)
def test_event_codes(read, yes, no, keys):
    table = read(f"id,t,e\na,1,{yes}\nb,2,{no}\nc,3,NA\nd,4,\n", **keys)
    np.testing.assert_array_equal(table["event"].astype(float), [1, 0, np.nan, np.nan])


@pytest.mark.parametrize(("unit", "time"), [("years", 9.8), ("months", 117.6), ("days", 3579.45)])
def test_times_become_years(read, unit, time):
    assert read(f"id,t,e\na,{time},0\nb,0,1\n", time_unit=unit)["time"].tolist() == [9.8, 0]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("id,t,e\na,1,1\nb,2,2\n", {}, "line 3, column 'e'.*'2'.*cohort.event_value"),
        ("id,t,e\na,1,1\nb,2,0\n", {"event_value": 2}, "no patient has the value 2.*cohort.event_value"),
        ("id,t,e\na,1,1\nb,142,0\n", {}, "line 3.*142 years.*cohort.time_unit"),
        ("id,t,e\na,1,1\nb,4000,0\n", {"time_unit": "months"}, "cohort.time_unit"),
        ("id,t,e\na,1.25,1\nb,11.8,0\n", {"time_unit": "days"}, "hardly days.*cohort.time_unit"),
        ("id,t_months,e\na,1,1\nb,40,0\n", {}, "name says months.*time_unit"),
        ("id,t,e\na,1,1\nb,-2,0\n", {}, "line 3.*negative.*cohort.negative_times"),
        (
            "id,t,e\na,1,1\nb,2,0\na ,3,1\n",
            {},
            "'t': duplicate ids whose values differ: 'a' .*2, 4.*cohort.columns.sample",
        ),
        ("id,t,e\na,1,1\n,2,0\n", {}, "line 3.*id is missing"),
        ("id,t,e\na,1,1\n", {"columns": {"time": "t"}}, "cohort.columns.event go together"),
        ("id,kind\na,x\nb,y\n", {"columns": {"label": "kind"}}, "'x', 'y'.*cohort.poor_label"),
        ("id,t,e | a,-1,1 | b,-2,0 | c,3,1", {"negative_times": "exclude"}, "2 of 3 rows.*columns.time"),
        ("id,t,e | a,2015-01-02,1 | b,2016-03-04,0", {}, "holds dates.*cohort.columns.start"),
        ("id,t,e | a,3 months,1 | b,2,0", {}, "line 3.*'2' is not clearly in years"),
        ("id,t,e\na,1,1\n", {"id_pattern": "(["}, "cohort.id_pattern"),
    ],
)
def test_what_could_be_misread_names_its_setting(read, text, keys, message):
    with pytest.raises(GenewinnowError, match=message):
        read(text, **keys)


def test_two_classes(read):
    text, columns = "id,kind\na,Resistant\nb,Sensitive\nc,Mixed\nd,\n", {"label": "kind"}
    rest = read(text, columns, poor_label="resistant")
    named = read(text, columns, poor_label="Resistant", good_label="Sensitive")
    assert rest["label"].fillna(9).tolist() == [1, 0, 0, 9]
    assert named["label"].fillna(9).tolist() == [1, 0, 9, 9]


def test_other_columns_keep_their_text_and_do_not_pose_as_outcomes(read):
    table = read("id;size;code;event\nNA;1,5;007;gala\n007;12;=1+1;G?\n", columns={})
    assert table.fillna("").to_dict("list") == {
        "sample": ["NA", "007"],
        "size": ["1.5", "12"],
        "code": ["007", "=1+1"],
        "event (as given)": ["gala", ""],
    }


def test_the_users_folds_stay_text(read):
    assert read("id,part\na,01\nb,2\n", {"fold": "part"})["fold"].tolist() == ["01", "2"]


@pytest.mark.parametrize(
    "name", ["OSmonths", "SurvivalMonths", "survivalmonths", "fu_mths", "OS (mo)", "os (m)", "OS.MONTHS"]
)
def test_months_do_not_pass_as_years(read, name):
    with pytest.raises(GenewinnowError, match="name says months"):
        read(f"id,{name},e | a,12,1 | b,36,0", {"time": name, "event": "e"})


def test_months_with_no_unit_stop_until_it_is_set(understand):
    text = "id,t,e | " + " | ".join(f"p{month},{month},{month % 2}" for month in range(1, 49))
    (error,) = understand(text).remarks.errors
    assert "cohort.time_unit" in error
    assert understand(text, time_unit="months").table["time"].max() == 4
    assert not understand(text, time_unit="years").remarks.errors
    assert not understand(text.replace("id,t", "id,t_years")).remarks.errors


def test_a_short_study_in_months_shows_beside_another(understand):
    def table(times, **keys):
        clinical = understand("id,t,e | " + " | ".join(f"p{time},{time},1" for time in times), **keys)
        return as_stored(clinical.table, clinical.origin)

    months = np.arange(1, 19)
    require_like_units({"ours": table(months / 12), "theirs": table(months, time_unit="years")})
    require_like_units({"ours": table(months / 4), "theirs": table(months)})
    with pytest.raises(GenewinnowError, match=r"times of theirs.*time_unit"):
        require_like_units({"ours": table(months / 12), "theirs": table(months)})


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), (";", ","), ("\t", ","), (",", ".")])
def test_days_with_thousands_marks(read, separator, mark):
    days = [94, 512, 870, 1014, 3506, 12000]
    cells = [f"{day:,}".replace(",", mark) for day in days]
    rows = [
        ["id", "t", "e", "count"],
        *([f"p{cell[:2]}x".replace(mark, ""), cell, "1", cell] for cell in cells),
    ]
    table = read(" | ".join(map(separator.join, rows)), time_unit="days")
    assert (table["time"] * 365.25).tolist() == pytest.approx(days)
    assert table["count"].astype(float).tolist() == days


def test_three_decimals_are_no_thousands(read):
    assert read("id,t,e | a,1.014,1 | b,3,0 | c,5,0 | d,10,0")["time"].tolist() == [1.014, 3, 5, 10]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("age_at_diagnosis", (14610, 21915)),
        ("days_to_birth", (-14610, -21915)),
        ("age (months)", (480, 720)),
        ("age", (40, 60)),
    ],
)
def test_ages_become_years(read, name, cells):
    text = f"id,{name} | a,{cells[0]} | b,{cells[1]}"
    assert read(text, {"age": name})["age"].tolist() == [40, 60]
    if name == "age_at_diagnosis":
        assert read(text, {})[name].tolist() == ["40", "60"]


def test_times_that_are_missing_by_outcome_stop_until_the_user_accepts(understand):
    rows = (f"p{at},{'' if at % 2 and at < 30 else 1},{at % 2}" for at in range(100))
    text = "id,t,e | " + " | ".join(rows)
    (error,) = understand(text).remarks.errors
    assert "15 of 50 patients with the event" in error
    remarks = understand(text, missing_times="exclude").remarks
    assert (len(remarks.errors), len(remarks.warnings)) == (0, 1)


def test_a_name_that_states_no_unit(read):
    assert (
        read("id,5-year follow-up,e | a,6,1", {"time": "5", "event": "e"}, time_unit="months")["time"][0]
        == 0.5
    )


def test_times_with_their_own_units(read):
    assert read("id,t,e | a,6 months,1 | b,2 yrs,0")["time"].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    "name", ["censored", "Censorship", "DFS_Cens", "OSCensor", "CNSR", "alive", "relapse free"]
)
def test_a_censoring_flag_is_an_error_until_the_event_is_named(understand, name):
    text, columns = f"id,t,{name} | a,1,0 | b,8,1 | c,9,1", {"time": "t", "event": name}
    (error,) = understand(text, columns).remarks.errors
    assert "`event_value: 0`, 1 of 3 patients have the event, at a median time of 1 years" in error
    assert "`event_value: 1`, 2 of 3" in error
    named = understand(text, columns, event_value=0)
    assert (named.table["event"].tolist(), named.remarks.errors) == ([1, 0, 0], [])


@pytest.mark.parametrize(
    ("name", "event", "none"),
    [
        ("EVENT (1=death from cancer; 0=alive or censored )", 1, 0),
        ("EVENT (0=censored; 1=event defined as any relapse (local or distant) or death", 1, 0),
        ("censor (0=censored)", 1, 0),
        ("censored (1=yes; 0=no)", 0, 1),
        ("cens (1: censored 0: dead)", 0, 1),
        ("status (alive=1; dead=2)", 2, 1),
        ("censored", "dead", "alive"),
    ],
)
def test_a_name_or_words_that_give_the_coding_are_no_error(understand, name, event, none):
    clinical = understand(f"id,t,{name} | a,1,{event} | b,8,{none}", {"time": "t", "event": name})
    assert (clinical.table["event"].tolist(), clinical.remarks.errors) == ([1, 0], [])


@pytest.mark.parametrize("keys", [{}, {"event_value": "Dead"}])
def test_placeholders_are_missing(read, keys):
    blanks = ["Not Reported", "[Not Available]", "[Discrepancy]", "'--", "--", "-", ".", "Unknown", "ND"]
    rows = "".join(f" | p{at},{blank},{blank}" for at, blank in enumerate(blanks))
    table = read(f"id,t,e | a,1,Dead | b,2,Alive{rows}", **keys)
    assert table.dropna(how="all", subset=["time", "event"])["sample"].tolist() == ["a", "b"]


@pytest.mark.parametrize(("time", "other"), [("death", "last"), ("last", "death")])
def test_a_time_that_one_group_lacks_is_an_error_until_follow_up_fills_it(understand, time, other):
    text = "id,death,last,e | a,1,,1 | b,2,,1 | c,,3,0 | d,,4,0"
    (error,) = understand(text, {"time": time, "event": "e"}).remarks.errors
    assert "cohort.columns.follow_up" in error
    both = understand(text, {"time": time, "follow_up": other, "event": "e"})
    assert (both.table["time"].tolist(), both.remarks.errors) == ([1, 2, 3, 4], [])


def test_the_time_of_death_goes_before_the_last_contact(read):
    table = read("id,t,last,e | a,2,1,1 | b,,3,0", SURVIVAL | {"follow_up": "last"})
    assert table["time"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        ("a,2010-02-01,2010-03-03,,1 | b,2010-01-01,,2010-01-11,0", {}),
        ("a,01/02/2010,03/03/2010,,1 | b,05/01/2010,NA,15/01/2010,0", {}),
        ("a,01FEB2010,03MAR2010,,1 | b,01JAN10,,11JAN2010:00:00:00,0", {}),
        ("a,40210,40240,,1 | b,40179,,2010-01-11,0", {}),
        ("a,2/1/10,3/3/10,,1 | b,1/1/10,,1/11/10,0", {"date_order": "month_first"}),
    ],
)
def test_dates_give_the_duration(read, rows, keys):
    table = read(f"id,dx,t,last,e | {rows}", SURVIVAL | {"start": "dx", "follow_up": "last"}, **keys)
    assert (table["time"] * 365.25).tolist() == pytest.approx([30, 10])


def test_dates_that_could_be_either_way_name_the_setting(read):
    with pytest.raises(GenewinnowError, match=r"line 2, column 'dx'.*cohort\.date_order"):
        read("id,dx,t,e | a,01/02/2010,03/04/2011,1", SURVIVAL | {"start": "dx"})


def test_rows_that_agree_are_one_patient(read):
    table = read("id,t,e,drug | a,1,Dead,x | b,2,Alive,x | a,1.0,dead,y | a,,,z")
    assert table[["sample", "time", "event"]].to_numpy().tolist() == [["a", 1, 1], ["b", 2, 0]]


def test_classes_keep_the_users_names(understand):
    names = understand("id,k | a,RD | b,pCR", {"label": "k"}, poor_label="rd").class_names
    assert names == {"poor": "RD", "good": "pCR"}
    assert understand("id,relapse | a,1 | b,0", {"label": "relapse"}).class_names["poor"] == "relapse 1"


def random_table(random):
    """Its bytes, in one of the ways that it may be saved; and the ids, times and events that it holds."""
    count, separator = random.integers(4, 12), random.choice([",", "\t", ";"])
    ids = [random.choice(["P", "00", "Zoë ", "a,b"]) + str(number) for number in range(count)]
    times, events = random.uniform(0.1, 20, count).round(2), random.permutation(count) % 2
    words = random.choice([["0", "1"], ["no", "YES"], ["Alive", "Dead"], ["0:LIVING", "1:DECEASED"]])
    mark = random.choice([".", ","]) if separator == ";" else "."
    rows = [["id", "t", "e", "note"]] + [
        [name, str(time).replace(".", mark), words[event], random.choice(["", "x", 'a "b"; c', "two\nlines"])]
        for name, time, event in zip(ids, times, events, strict=True)
    ]
    rows.insert(random.integers(1, count + 2), [""] * random.choice([0, 4]))
    text, quoting = io.StringIO(), random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = random.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=int(quoting), lineterminator=ending).writerows(rows)
    content = text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return content, [ids, times.tolist(), events.tolist()]


def understood(content, path):
    path.write_bytes(content)
    return standardise(read_clinical(path), cohort_with(columns=SURVIVAL)).table


def test_a_table_gives_its_values_however_it_was_saved(tmp_path):
    random = np.random.default_rng(1)
    for _ in range(TRIES):
        content, expected = random_table(random)
        table = understood(content, tmp_path / "clinical.csv")
        assert [table[name].tolist() for name in ("sample", "time", "event")] == expected, content


def test_a_damaged_table_gives_our_error_or_sound_outcomes(tmp_path):
    random, refused = np.random.default_rng(2), 0
    for _ in range(2 * TRIES):
        content = random_table(random)[0]
        at, patch = random.integers(len(content)), PATCHES[random.integers(len(PATCHES))]
        content = content[:at] + patch + content[at + random.choice([0, 1, 9, len(content)]) :]
        try:
            table = understood(content, tmp_path / "clinical.csv")
        except GenewinnowError:
            refused += 1
            continue
        assert table["sample"].is_unique, content
        assert table["sample"].notna().all(), content
        assert table["time"].dropna().between(0, 200).all(), content
        assert set(table["event"].dropna()) <= {0, 1}, content
    assert 0 < refused < 2 * TRIES
