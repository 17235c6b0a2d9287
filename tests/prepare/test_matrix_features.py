from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Inputs, PreparerFiles, Work
from support.chip_cohort import matrix_run, random_matrix

NAN = np.nan


def prepare(rows, **rules):
    """The first three samples train."""
    values = np.float32(list(rows.values()))
    raw = FeatureMatrix(values, pd.Index(rows), pd.Index(list("abcd")))
    preparer = MatrixPreparer.fit(raw, list("abc"), Chips(matrix={"max_missing": 0.5} | rules), Work(Path()))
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


def fitted(values, **rules):
    names = [pd.RangeIndex(size).astype(str) for size in values.shape]
    raw = FeatureMatrix(np.float32(values), *names)
    preparer = MatrixPreparer.fit(raw, list(raw.samples[:40]), Chips(matrix=rules), Work(Path()))
    return preparer, preparer.transform(raw, None).values


@pytest.mark.parametrize("silent", [0, 0.6, 0.95])
@pytest.mark.parametrize("floor", [0, 0.01])
def test_fpkm_is_logged_however_many_genes_are_silent(silent, floor):
    random = np.random.default_rng(0)
    fpkm = 2 ** (random.normal(1, 2, (2000, 1)) + random.normal(size=(2000, 50)))
    fpkm[: int(silent * 2000)] *= floor / 100
    assert fitted(fpkm)[0].log2
    assert not fitted(np.log2(fpkm + 1))[0].log2


@pytest.mark.parametrize("decimals", [None, 2, 4])
def test_depth_is_no_signal_in_a_matrix_of_counts_or_of_their_logarithms(decimals):
    random = np.random.default_rng(0)
    depth = random.normal(0, 1, 80)
    counts = random.poisson(2 ** (random.uniform(4, 11, (200, 1)) + depth + random.normal(0, 0.5, (200, 80))))
    given = counts if decimals is None else np.log2(counts + 1).round(decimals)
    assert np.median(fitted(given)[1], axis=0).std() < 0.1
    as_given = fitted(given, log2=decimals is None)[1]
    assert np.corrcoef(np.median(as_given, axis=0), depth)[0, 1] > 0.99


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("decimals", [0, 1, 2, 4])
def test_normalised_values_are_not_taken_for_counts(seed, decimals):
    random = np.random.default_rng(seed)
    logs = random.uniform(-3, 11, (200, 1)) + random.normal(size=(200, 50))
    for values in (logs.clip(2.3219), np.log2(2**logs + 1), logs + 20):
        assert fitted(values.round(decimals))[0].kind == "matrix"


def test_it_is_saved_whole_with_its_panel(tmp_path):
    preparer, _ = fitted(random_matrix(1, samples=40).to_numpy())
    preparer.save(files := PreparerFiles(tmp_path / "p.json", tmp_path / "p.tsv"))
    assert len(preparer.panel.genes) == 80
    assert MatrixPreparer.load(files).record(tmp_path) == preparer.record(tmp_path)
