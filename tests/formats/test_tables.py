"""The table reader gives the clean file's result for every way of saving it, or says what is wrong."""

import bz2
import csv
import gzip
import io
import random
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.formats.tables.reader import find_column, read_table, to_numbers

HEADER = ["id", "time, years", "size", "note"]
ROWS = [["007", 11.833, 1200.5, "Åsa; µg"], ["=1+1", 0.25, 26, "<b>x</b>"], ["X9B52", 3.5, -4.75, 'a "b", c']]


def written(rows=(HEADER, *ROWS), delimiter=",", decimal=".", **dialect):
    text = io.StringIO()
    cells = [
        [cell if isinstance(cell, str) else str(cell).replace(".", decimal) for cell in row] for row in rows
    ]
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(cells)
    return text.getvalue()


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["A title"], [], HEADER, *ROWS):
        sheet.append(row)
    sheet["A5"].data_type = "s"  # text, not a formula
    book.save(content)
    return content.getvalue()


def read(tmp_path, content, **keywords):
    path = tmp_path / "it's a table.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **keywords)


FORMS = {
    "comma": written(),
    "tab": written(delimiter="\t"),
    "semicolon": written(delimiter=";"),
    "decimal commas": written(delimiter=";", decimal=","),
    "quoted decimal commas": written(decimal=","),
    "R's spaces": written(delimiter=" ", quoting=csv.QUOTE_ALL),
    "CRLF and BOM": written(lineterminator="\r\n").encode("utf-8-sig"),
    "CR": written(lineterminator="\r"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": written().encode("utf-16-be"),
    "Latin-1": written().encode("latin-1"),
    "titles": "Patients, all of them\nExported today\n" + written(delimiter=";", decimal=","),
    "padded titles": written([["Patients", "", "", ""], ["By:", "me", "", ""], HEADER, *ROWS]),
    "wide comment": "# made by a, b, c, d\n" + written(),
    "empty rows": written([[], HEADER, [""] * 4, ROWS[0], [], *ROWS[1:], [""] * 4]),
    "empty columns": written([["", *row, ""] for row in (HEADER, *ROWS)]),
    "spaces": written([[f" {cell}\xa0" for cell in row] for row in (HEADER, *ROWS)], "\t"),
    "repeated header": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "Excel's hint": "sep=;\n" + written(delimiter=";"),
    "gzip": gzip.compress(written().encode("utf-16")),
    "bzip2": bz2.compress(written().encode()),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(tmp_path, form):
    table = read(tmp_path, FORMS[form])
    assert list(table.columns) == HEADER
    for name in HEADER[1:3]:
        table[name] = to_numbers(table[name])
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    "text", ["\tx\ty\na\tu\t1\nb\tu\t2\n", "x\ty\na\tu\t1\nb\tu\t2\n", '"x" "y"\n"a" "u" 1\n"b" "u" 2']
)
def test_rs_header_is_one_name_short(tmp_path, text):
    assert read(tmp_path, text).to_dict("list") == {"column 1": ["a", "b"], "x": ["u", "u"], "y": ["1", "2"]}


def test_aligned_columns_with_no_header(tmp_path):
    table = read(tmp_path, "AAT   0.49  cp\nACEA  0.07  imU\n", header=False)
    assert table.to_numpy().tolist() == [["AAT", "0.49", "cp"], ["ACEA", "0.07", "imU"]]


def test_missing_values(tmp_path):
    text = "id,er\nNA,ER?\nb,NA\nc,\nd,G?\ne,ER-\nf,-\ng,none\n"
    assert read(tmp_path, text)["er"].isna().tolist() == [True] * 4 + [False] * 3
    assert read(tmp_path, text, keep_text=True)["id"].iloc[0] == "NA"


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["7,012.50", "1,234"], [7012.5, 1234]),
        (["7.012,50", "1.234"], [7012.5, 1234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "0,500"], [1.234, 0.5]),
        (["$273.36", "−1e-3", "1 200", "null", "-"], [273.36, -0.001, 1200, np.nan, np.nan]),
    ],
)
def test_numbers(cells, numbers):
    np.testing.assert_array_equal(to_numbers(pd.Series(cells)), numbers)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1,234", "decimals or thousands"),
        ("12 mm", "not a number"),
        ("inf", "not finite"),
        ("1_0", "not a number"),
    ],
)
def test_a_doubtful_number_is_refused_with_its_place(tmp_path, cell, cause):
    with pytest.raises(GenewinnowError, match=f"table.txt, line 4, column 'size': .*{cause}"):
        to_numbers(read(tmp_path, f"id\tsize\na\t1\n\nb\t{cell}\n")["size"])


def test_column_names(tmp_path):
    table = read(tmp_path, "DSS TIME (years),DSS EVENT,age,age group,x,x\n1,2,3,4,5,6\n")
    assert find_column(table, "dss  time", "s") == "DSS TIME (years)"
    assert find_column(table, "Age", "s") == "age"
    for name, message in [
        ("DSS", "fits 2 columns"),
        ("x", "fits 2 columns"),
        ("DSS EVNT", "mean 'DSS EVENT'"),
    ]:
        with pytest.raises(GenewinnowError, match=rf"{message}.*cohort\.columns\.time"):
            find_column(table, name, "cohort.columns.time")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3: a quotation mark is never closed"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "line 3: 3 cells"),
        ("<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 9, "binary"),
        (FORMS["gzip"][:-9], "cut off"),
        (FORMS["xlsx"][:900], "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    ],
    ids=lambda value: None if isinstance(value, str) else "bytes",
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(GenewinnowError, match=message):
        read(tmp_path, content)


def test_random_tables_come_back_as_written(tmp_path):
    draw = random.Random(2)
    for _ in range(120):
        width, delimiter, decimal = draw.randint(2, 7), draw.choice(",;\t"), draw.choice(".,")
        words = ["a b", "é", "x,y", "p;q", 'say "no"', "007", "two\nlines"]
        rows = [
            [
                f"s{row}",
                *(
                    draw.choice(words) if at % 3 == 0 else draw.randint(-999, 999) / 4
                    for at in range(1, width)
                ),
            ]
            for row in range(draw.randint(3, 20))
        ]
        header = [f"name {at}" for at in range(width)]
        text = written([*[["A title"]] * draw.randint(0, 2), header, *rows], delimiter, decimal)
        table = read(tmp_path, text.encode(draw.choice(["utf-8", "utf-16", "latin-1"])))
        assert list(table.columns) == header, text
        for at, name in enumerate(header):
            assert (to_numbers(table[name]) if at % 3 else table[name]).tolist() == [
                row[at] for row in rows
            ], text


def test_random_damage_gives_a_table_or_our_error(tmp_path):
    draw, outcomes = random.Random(3), set()
    for _ in range(300):
        content = FORMS[draw.choice(sorted(FORMS))]
        content = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.choice([0, 1, 30])] = draw.choice(
                [draw.randbytes(2), b'"', b"\n", b",", b""]
            )
        try:
            to_numbers(read(tmp_path, bytes(content)).iloc[:, -1:].squeeze(axis=1))
        except GenewinnowError as error:
            outcomes.add("not a number" in str(error))
    assert outcomes == {True, False}


def test_real_tables(real_data):
    targets, pdata = (
        read_table(real_data / "chips" / name) for name in ("hgu133a/targets.csv", "hgfocus/pdata.txt")
    )
    assert targets.iloc[0].tolist() == ["GSM23372.CEL", "UHR1", "Untreated"]
    assert (pdata.shape, pdata["Sensitivity"].iloc[0]) == ((12, 3), "Sensitive")
    ids = (
        read_table(real_data / "uppsala" / name)["INDEX (ID)"]
        for name in ("clinical.csv", "patient_to_gsm.csv")
    )
    assert set(next(ids)) == set(next(ids))
    assert read_table(real_data / "ecoli/ecoli.data", header=False).shape == (336, 9)


@pytest.mark.parametrize(
    "text",
    [
        "Breast cohort, Uppsala, 1987\nid,time,event\np1,2,1\np2,3,0\n",
        "Patients, by id, with time, and event\nid,time,event\np1,2,1\np2,3,0\n",
        "id, time, event\np1,2,1\np2,3,0\n",
        "id, time, event\np1, 2, 1\np2, 3, 0\n",
    ],
)
def test_a_title_with_commas_is_no_header(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    assert read_table(tmp_path / "t.csv").to_dict("list") == {
        "id": ["p1", "p2"],
        "time": ["2", "3"],
        "event": ["1", "0"],
    }


def test_a_first_patient_with_no_numbers_is_no_header(tmp_path):
    (tmp_path / "t.csv").write_text("patient id,time,event\np1,NA,unknown\np2,3,0\np3,4,1\n")
    assert read_table(tmp_path / "t.csv")["patient id"].tolist() == ["p1", "p2", "p3"]


PATIENTS = {"id": ["p1", "p2", "p3"], "time": ["2", "3", "4"], "event": ["1", "0", "1"]}
BODY = "p1,2,1\np2,3,0\np3,4,1\n"


@pytest.mark.parametrize(
    "text",
    [
        "#Patient,Months,Status\n#The id,A time,A state\n#STRING,NUMBER,STRING\n#1,1,1\nid,time,event\n"
        + BODY,
        "id,time,event\nbarcode,days_to_death,status\nCDE_ID:,CDE_ID:31,CDE_ID:5\n" + BODY,
        f"id,time,event\n{BODY}* lost to follow-up\n",
        f"id,time,event\n{BODY}\nExported by Ann,,\n",
        f"id,time,event\n{BODY}Note: OS, overall survival, in years\n",
        f"id,time,event\n{BODY}Times are in years, from surgery\n",
        "id,time,event\np1,2,1\nSecond hospital,,\np2,3,0\np3,4,1\n",
    ],
)
def test_extra_headers_and_notes_are_no_patients(tmp_path, text):
    assert read(tmp_path, text).to_dict("list") == PATIENTS


def test_a_patient_with_only_an_id_is_no_note(tmp_path):
    assert read(tmp_path, "id,time\nCase 1,2\nCase 2,3\nCase 3,\n")["id"].iloc[-1] == "Case 3"


def test_a_column_answers_to_the_portals_other_names(tmp_path):
    table = read(tmp_path, "id,death_days_to,demographic.gender\nid2,days_to_death,\nCDE_ID:,,\na,1,male\n")
    assert find_column(table, "days_to_death", "s") == "death_days_to"
    assert (
        find_column(read(tmp_path, "id,demographic.gender\na,male\n"), "gender", "s") == "demographic.gender"
    )


def far_workbook(rows, row_end="", sheet_end=""):
    plain, content = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(plain)
    xml = "".join(
        f'<row r="{n}"><c><v>{n}</v></c><c><v>7</v></c>{row_end.format(n)}</row>' for n in range(1, rows)
    )
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            text = source.read(name).decode()
            target.writestr(
                name, re.sub("<sheetData.*?(/|/sheetData)>", f"<sheetData>{xml}{sheet_end}</sheetData>", text)
            )
    return content.getvalue()


def test_far_empty_cells_of_a_workbook_do_not_hang(tmp_path, monkeypatch):
    assert read(tmp_path, far_workbook(301, row_end='<c r="XFD{}"/>'), header=False).shape == (300, 2)
    monkeypatch.setattr("genewinnow.formats.tables.cells.MAX_EMPTY_CELLS", 1_000_000)
    for far in ({"row_end": '<c r="XFD{}"/>'}, {"sheet_end": '<row r="2000000000"><c/></row>'}):
        with pytest.raises(GenewinnowError, match="delete the empty rows and columns"):
            read(tmp_path, far_workbook(301, **far))
