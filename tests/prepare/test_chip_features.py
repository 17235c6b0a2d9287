import json
import shutil

import numpy as np
import pytest
from scipy import stats

from genewinnow.config.chips import Chips
from genewinnow.data.cohort import StoredCohort, read_chips
from genewinnow.errors import GenewinnowError
from genewinnow.prepare.chips import images
from genewinnow.prepare.chips.names import file_stem
from genewinnow.prepare.chips.normalise import normalise_batch
from genewinnow.prepare.chips.quality import gather_quality
from genewinnow.prepare.chips.reference import Reference
from genewinnow.prepare.chips.sources import build_reference
from genewinnow.prepare.preparer import Work
from support.chip_cohort import SAMPLES, SHAPE, TRAINING, chip_run, random_chips, write_pairs
from support.chip_files import text_cel, write_chips


@pytest.fixture
def chips(tmp_path):
    return write_pairs(tmp_path / "my chip's")


def features_of(*arguments, **rules):
    return chip_run(*arguments, **rules)[1]


def test_a_feature_is_the_normalised_value_minus_the_average_at_x_and_y(tmp_path, chips):
    matrix = features_of(tmp_path / "out", chips)
    assert matrix.values.shape == (2 * SHAPE[0] * SHAPE[1], len(SAMPLES))
    assert sorted(matrix.samples) == sorted(SAMPLES)
    average, chip = np.load(tmp_path / "out/reference/Tiny-B.npy"), random_chips(11)["P6"]
    ranks = stats.rankdata(chip).reshape(SHAPE) - 1
    expected = np.interp(ranks, np.arange(chip.size), np.sort(average, axis=None)) - average
    names = [f"Tiny-B:{x}:{y}" for y, x in np.ndindex(SHAPE)]
    assert matrix.select(names, ["P6"]).values.ravel() == pytest.approx(expected.ravel(), abs=1e-5)


def test_held_out_chips_change_neither_training_features_nor_the_model_record(tmp_path, chips):
    first, before = chip_run(tmp_path / "before", chips)
    write_chips(chips / "A", random_chips(99, SAMPLES[5:]), "Tiny-A")
    second, after = chip_run(tmp_path / "after", chips)
    assert not np.array_equal(before.values, after.values)
    assert np.array_equal(before.select(samples=TRAINING).values, after.select(samples=TRAINING).values)
    assert first.record(tmp_path / "before") == second.record(tmp_path / "after")


@pytest.mark.parametrize("flaws", ["keep", "mask"])
def test_threads_and_chosen_inputs_give_the_same_features(tmp_path, chips, flaws):
    preparer, expected = chip_run(tmp_path / "one", chips, flaws=flaws)
    assert np.array_equal(
        features_of(tmp_path / "many", chips, threads=3, flaws=flaws).values, expected.values
    )
    inputs, cohort = ["Tiny-B:29:23", "Tiny-A:8:8"], StoredCohort.under(tmp_path / "one/cohort")
    chosen = preparer.select(inputs).transform(cohort.measurements, Work(tmp_path))
    assert np.array_equal(chosen.values, expected.select(inputs).values)


def test_a_blotch_is_flagged_drawn_and_masked(tmp_path, chips):
    kept, masked = (features_of(tmp_path / flaws, chips, flaws=flaws) for flaws in ("keep", "mask"))
    cohort, reference = (
        StoredCohort.under(tmp_path / "mask/cohort"),
        Reference.open(tmp_path / "mask/reference"),
    )
    normalise_batch(cohort.chips, reference, 1, tmp_path / "batch", 1)
    gather_quality(
        [tmp_path / "batch"], *(tmp_path / "qc" / name for name in ("chips.tsv", "pictures", "masks")), {}
    )
    table = read_chips(tmp_path / "qc/chips.tsv").query("chip_type == 'Tiny-A'").set_index("sample")
    assert table["flawed_fraction"].idxmax() == "007"
    mask = images.read_mask(tmp_path / "qc" / table.loc["007", "mask"])
    assert (mask[3:18, 5:20] > 0).mean() > 0.8
    assert table.loc["007", "flawed_fraction"] == (mask == images.CENTRE).mean()
    picture = images.read_picture(tmp_path / "qc" / table.loc["007", "picture"])
    assert (picture[3:18, 5:20] == images.HIGH_COLOUR).all(axis=2).mean() > 0.4
    before, after = (m.select(samples=["007"]).values[: mask.size].reshape(SHAPE) for m in (kept, masked))
    assert np.array_equal(after, np.where(mask > 0, 0, before))


def test_a_chip_with_no_type_is_a_warning_in_training_and_in_scoring(tmp_path, caplog):
    files = write_chips(tmp_path / "chips", random_chips(1))
    write_chips(tmp_path / "chips", {"P6": random_chips(1)["P6"]}, chip_type="")
    preparer, _ = chip_run(tmp_path, tmp_path / "chips")
    preparer.read(files[-2:], None)
    assert caplog.text.count("P6.CEL', so the type 'Tiny' is assumed") == 2
    assert "P5.CEL" not in caplog.text


def test_samples_whose_names_do_not_suit_files_stay_distinct():
    names = [file_stem(sample, "T") for sample in ("a b", "a/b", "a_b", "../a", "<b>x</b>", "é" * 300)]
    assert len(set(names)) == len(names)
    assert not any("/" in name or name.startswith(".") or len(name) > 150 for name in names)


def test_a_reference_from_other_chips_leaves_out_the_cohorts_own(tmp_path, chips, caplog):
    others = write_pairs(tmp_path / "others", seed=2)
    alone = features_of(tmp_path / "alone", chips, reference={"chips": str(others)})
    (others / "A/copy.cel").write_bytes(text_cel(random_chips(10)["P6"], "Tiny-A"))  # in another version
    write_chips(others / "C", random_chips(5, ["another type"]), "Tiny-C")
    mixed = features_of(tmp_path / "mixed", chips, reference={"chips": [str(others)]})
    assert np.array_equal(mixed.values, alone.values)
    assert "copy.cel, belong to this cohort" in caplog.text
    assert Reference.open(tmp_path / "mixed/reference").chip_types["Tiny-A"]["chips"] == len(SAMPLES)
    with pytest.raises(GenewinnowError, match="no Tiny-B chip among"):
        chip_run(tmp_path / "lacking", chips, reference={"chips": str(others / "A")})
    assert [path.name for path in (tmp_path / "lacking").iterdir()] == ["cohort"]


def test_a_saved_reference_gives_the_same_features_but_may_hold_no_held_out_chip(tmp_path, chips):
    first, saved = features_of(tmp_path / "first", chips), {"saved": str(tmp_path / "first/reference")}
    assert np.array_equal(features_of(tmp_path / "second", chips, reference=saved).values, first.values)
    with pytest.raises(GenewinnowError, match="held out here, such as 007"):
        chip_run(tmp_path / "third", chips, training=SAMPLES[1:], reference=saved)
    table, rules = StoredCohort.under(tmp_path / "second/cohort").chips, Chips(reference=saved).reference
    with pytest.raises(GenewinnowError, match="held out here"):
        build_reference(table, SAMPLES[1:], rules, tmp_path / "copy", 1)
    assert build_reference(table, TRAINING, rules, tmp_path / "copy", 1).source == "a saved reference"


def test_a_changed_or_newer_reference_is_refused(tmp_path, chips):
    chip_run(tmp_path, chips)
    folder = tmp_path / "reference"
    shutil.copy(folder / "Tiny-A.npy", folder / "Tiny-B.npy")
    with pytest.raises(GenewinnowError, match=r"Tiny-B\.npy differs from its checksum"):
        Reference.open(folder).average("Tiny-B")
    (folder / "Tiny-A.npy").write_bytes((folder / "Tiny-A.npy").read_bytes()[:500])
    with pytest.raises(GenewinnowError, match=r"Cannot read .*Tiny-A\.npy"):
        Reference.open(folder).average("Tiny-A")
    (folder / "reference.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(GenewinnowError, match="format version 2"):
        Reference.open(folder)
