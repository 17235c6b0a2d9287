import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from genewinnow import GenewinnowError
from genewinnow.formats.matrices import sheet
from genewinnow.formats.matrices.reader import read_matrix
from genewinnow.formats.tables import reader as tables
from support.geo_mirror import put


@pytest.mark.parametrize(("sep", "decimal"), [("\t", "."), (",", "."), (";", ","), ("\t", ","), (" ", ".")])
@pytest.mark.parametrize("transposed", [False, True])
def test_it_reads_what_pandas_wrote_in_either_orientation(tmp_path, monkeypatch, sep, decimal, transposed):
    monkeypatch.setattr(sheet, "BLOCK_CELLS", 40)
    values = np.random.default_rng(0).normal(0, 900, (250, 4)).astype("f4")
    values[::7, 1] = np.nan
    frame = pd.DataFrame(values, ["NA", *(f"g{row}" for row in range(249))], ["007", "1", "2", "=1+1"])
    (frame.T if transposed else frame).to_csv(tmp_path / "m.gz", sep=sep, decimal=decimal, na_rep="NA")
    matrix = read_matrix(tmp_path / "m.gz", ["007", "=1+1", "absent"])
    np.testing.assert_array_equal(matrix.values, values)
    assert (list(matrix.features), list(matrix.samples)) == (list(frame.index), list(frame.columns))


@pytest.mark.parametrize(
    "text",
    [
        "#1.2\n2\t3\nName\tDescription\ta\tb\tc\ng1\tTP53\t1\t2\t3\ng2\tDCN\t4\t5\t6\n",
        '"","gene","a","b","c"\n"1","g1",1,2,3\n"2","g2",4,5,6\n',
        "a\tb\tc\ng1\t1\t2\t3\ng2\t4\t5\t6\n",
        "id,a,b,c,\ng1,1,2,3,\ng2,4,5,6,\n",
    ],
)
def test_other_programs_layouts(tmp_path, text):
    matrix = read_matrix(put(tmp_path / "m.txt", text))
    assert (list(matrix.features), list(matrix.samples)) == (["g1", "g2"], ["a", "b", "c"])
    assert matrix.values.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_duplicate_features_are_merged_and_logged(tmp_path, caplog):
    matrix = read_matrix(put(tmp_path / "m.csv", "id,a,b\ng,1,0\ng#2,2,2\ng,3,3\n"))
    assert list(matrix.features) == ["g", "g#2"]
    assert matrix.values.tolist() == [[3, 3], [2, 2]]
    assert "duplicate feature names: 'g'" in caplog.text


@pytest.mark.parametrize(
    ("text", "ids", "message"),
    [
        ("id,a,b\ng,1,2\nh,3,oops\n", None, "line 3, column 'b': 'oops' is not a number"),
        ("id,a,b\nf,0,0\ng,1,2\nh,3", None, "line 4: 2 cells"),
        ("id,a,b\nf,1,2\ng,x,y\nh,3,4\n", None, "line 3, column 'a': 'x' is not a number"),
        (bytes(range(256)), None, "is a binary file"),
        ("id,a,a\ng,1,2\n", None, "repeated or blank: 'a'"),
        ("id,a,b\ng,1,2\n", ["x"], "none of the sample ids.*cohort.columns.sample"),
        ("id,1,2\n1,5,6\n2,7,8\n", ["1", "2"], "cohort.samples_in"),
        ("id,a,b\n", None, "holds no values"),
    ],
)
def test_refusals(tmp_path, text, ids, message):
    with pytest.raises(GenewinnowError, match=message):
        read_matrix(put(tmp_path / "m.csv", text), ids)


@pytest.mark.parametrize("reader", [read_matrix, tables.read_table])
@pytest.mark.parametrize("filler", [b"x", b",", b" " * 999 + b"\n", b"g" * 996 + b",1\n"], ids=range(4))
def test_a_file_that_expands_too_far_is_refused_in_little_memory(tmp_path, reader, filler):
    path = tmp_path / "bomb.csv.gz"
    path.write_bytes(gzip.compress(b"id,a\n") + gzip.compress(filler * (1_000_000 // len(filler))) * 45)
    tracemalloc.start()
    try:
        with pytest.raises(GenewinnowError, match="limit"):
            reader(path)
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


def test_the_limits_on_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_VALUES", 3)
    monkeypatch.setattr(tables, "MAX_CELLS", 5)
    for reader in (read_matrix, tables.read_table):
        with pytest.raises(GenewinnowError, match="more than the limit"):
            reader(put(tmp_path / "m.csv", "id,a,b\ng,1,2\nh,3,4\n"))


def test_a_spreadsheets_totals_are_neither_samples_nor_features(tmp_path, caplog):
    text = "id,a,b,Total\ng1,1,2,3\ng2,4,5,9\nTOTAL,5,7,12\nMean,2.5,3.5,6\n"
    matrix = read_matrix(put(tmp_path / "m.csv", text))
    assert (list(matrix.features), list(matrix.samples)) == (["g1", "g2"], ["a", "b"])
    assert matrix.values.tolist() == [[1, 2], [4, 5]]
    assert "line 4: leaving out the summary row 'TOTAL'" in caplog.text
    assert "summary columns 'Total'" in caplog.text


@pytest.mark.parametrize(
    ("names", "kept"),
    [
        (["p1", "p2", "Grand total:"], 2),
        (["p1", "p2", "SUM1"], 3),
        (["average", "high", "average"], 3),
        (["high", "average", "average"], 3),
    ],
)
def test_only_a_closing_summary_row_is_left_out(tmp_path, names, kept):
    text = "id,time\n" + "".join(f"{name},{number}\n" for number, name in enumerate(names))
    assert tables.read_table(put(tmp_path / "t.csv", text))["id"].tolist() == names[:kept]
