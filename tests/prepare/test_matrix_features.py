import numpy as np
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Inputs
from support.chip_cohort import matrix_run, random_matrix

NAN = np.nan


def prepare(rows, **rules):
    """The first three samples train."""
    values = np.float32(list(rows.values()))
    raw = FeatureMatrix(values, pd.Index(rows), pd.Index(list("abcd")))
    preparer = MatrixPreparer.fit(raw, list("abc"), Chips(matrix={"max_missing": 0.5} | rules), None)
    return Inputs(preparer.transform(raw, None), preparer.notes)


def test_constant_and_gappy_rows_are_left_out_and_gaps_count_as_average():
    rows = {
        "kept": [1, 2, 6, NAN],
        "gap": [NAN, 4, 6, 9],
        "constant": [3, 3, 3, 7],
        "gappy": [NAN, NAN, 1, 2],
    }
    prepared = prepare(rows)
    assert prepared.matrix.features.tolist() == ["kept", "gap"]
    assert prepared.matrix.values.tolist() == [[-2, -1, 3, 0], [0, -1, 1, 4]]
    assert "1 constant in the training samples, and 1 missing in over 50%" in prepared.notes[1]
    assert "1 in the training samples" in prepared.notes[2]


@pytest.mark.parametrize(
    ("row", "setting", "expected"),
    [
        ([0, 64, 4096, 8], "auto", [-6, 0, 6, -3]),  # linear; 0 is raised to 1
        ([4, 8, 12, 5000], "auto", [-4, 0, 4, 4992]),  # a held-out value decides nothing
        ([-900, 0, 900, 0], "auto", [-900, 0, 900, 0]),  # centred scores are not intensities
        ([100, 200, 300, 0], False, [-100, 0, 100, -200]),
        ([1, 2, 4, 8], True, [-1, 0, 1, 2]),
    ],
)
def test_the_rule_for_logarithms(row, setting, expected):
    assert prepare({"gene": row}, log2=setting).matrix.values.tolist() == [expected]


def test_a_matrix_with_nothing_usable_is_refused():
    with pytest.raises(GenewinnowError, match="None of the matrix's 2 features is usable"):
        prepare({"constant": [1, 1, 1, 2], "empty": [NAN] * 4})


def test_held_out_values_do_not_change_what_a_model_stores(tmp_path):
    table = random_matrix(1)
    training = list(table.columns[:15])
    before, _ = matrix_run(tmp_path / "before", table, training)
    table.iloc[:, 15:] = 2 ** table.iloc[:, 15:]
    table.iloc[3, 15:] = NAN
    after, _ = matrix_run(tmp_path / "after", table, training)
    stored = after.select(["g3"]).record(tmp_path)
    assert stored == before.select(["g3"]).record(tmp_path)
    assert stored["mean"]["g3"] == pytest.approx(table.loc["g3", training].mean())
    assert stored["sd"]["g3"] == pytest.approx(table.loc["g3", training].std(ddof=0), rel=1e-5)
