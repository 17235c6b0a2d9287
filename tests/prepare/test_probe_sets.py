import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.data.load import load_cohort
from genewinnow.errors import GenewinnowError
from genewinnow.model.file import save_signature
from genewinnow.model.signature import Signature
from genewinnow.prepare.annotation import annotate
from genewinnow.prepare.chips import frozen_rma
from genewinnow.prepare.chips.sources import build_reference
from genewinnow.prepare.kinds import fit_preparer, load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from support.chip_files import text_cdf, write_chips
from support.scoring import predict

AFFY = Path(__file__).parent / "affy"  # rma.R made these
CHIPS = {
    name: cells.to_numpy("f4").reshape(24, 30)
    for name, cells in pd.read_table(AFFY / "simulated_chips.tsv").items()
}
TRAINING = list(CHIPS)[:4]


@pytest.fixture
def layouts(tmp_path):
    """That of rma.R, for two types of chip."""
    sizes = np.arange(1, 49) % 12 + 1
    ends = sizes.cumsum() - (np.arange(48) == 47)
    probe_sets = {
        f"{number}_at": [(cell % 30, cell // 30 * 2) for cell in range(end - size, end)]
        for number, (size, end) in enumerate(zip(sizes, ends, strict=True), 1)
    }
    (tmp_path / "Tiny.CDF").write_bytes(text_cdf(probe_sets, 30, 24))
    return dict.fromkeys(["Tiny", "Tiny-B"], tmp_path / "Tiny.CDF")


def cohort_of(folder, chips=CHIPS):
    write_chips(folder / "chips/A", chips)
    return load_cohort(Source(chips=str(folder / "chips")), folder / "cohort", folder / "cache")


def fitted(cohort, training, folder, layouts, threads=1, **reference):
    """The preparer, and everyone's log2 expression."""
    work = Work(folder, threads, layouts)
    preparer = fit_preparer(cohort, training, Chips(features="probe_sets", reference=reference), work)
    matrix = preparer.transform(cohort.measurements, work)
    return preparer, pd.DataFrame(matrix.values, matrix.features, matrix.samples).add(
        preparer.training["mean"], axis=0
    )


def test_with_all_chips_in_training_it_is_affys_rma(tmp_path, layouts):
    preparer, found = fitted(cohort_of(tmp_path), list(CHIPS), tmp_path, layouts)
    expected = pd.read_table(AFFY / "simulated_rma.tsv").query("not (S1 == S2 == S3 == S4 == S5 == S6)")
    assert sorted(found.index) == sorted(expected.index)
    expected = expected.loc[found.index]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)
    assert preparer.training["mean"].tolist() == pytest.approx(expected.mean(axis=1).tolist(), abs=1e-5)
    assert preparer.training["sd"].tolist() == pytest.approx(expected.std(axis=1, ddof=0).tolist(), abs=1e-5)


def test_real_chips_equal_affy(real_data, tmp_path):
    cohort = load_cohort(Source(chips=str(real_data / "chips/hgu133a")), tmp_path / "cohort", tmp_path)
    layouts = {"HG-U133A": real_data / "annotation/hgu133ahsentrezgcdf.rda"}
    _, found = fitted(cohort, cohort.samples["sample"], tmp_path, layouts)
    expected = pd.read_table(AFFY / "hgu133a_rma.tsv")
    assert len(found) == 12135
    assert found.loc[expected.index].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_neither_held_out_chips_nor_blocks_and_threads_change_the_fit(tmp_path, layouts, monkeypatch):
    first, before = fitted(cohort_of(tmp_path / "a"), TRAINING, tmp_path / "a", layouts)
    monkeypatch.setattr(frozen_rma, "POLISHED_VALUES", 30)
    cohort = cohort_of(tmp_path / "b", CHIPS | {"S6": CHIPS["S6"][::-1]})
    second, after = fitted(cohort, TRAINING, tmp_path / "b", layouts, threads=3)
    assert first.record(tmp_path / "a") == second.record(tmp_path / "b")
    assert (before == after).all().tolist() == [True] * 5 + [False]


def test_a_saved_model_scores_one_chip_alone_and_needs_only_its_own_type(tmp_path, layouts):
    write_chips(tmp_path / "chips/B", {name: chip[:, ::-1] for name, chip in CHIPS.items()}, "Tiny-B")
    cohort, files = (
        cohort_of(tmp_path),
        PreparerFiles(tmp_path / "f/preparation.json", tmp_path / "f/means.tsv"),
    )
    fitted(cohort, TRAINING, tmp_path / "run", layouts)[0].save(files)
    preparer = load_preparer(files)
    signature = replace(Signature.from_formula("m", "[11_at#2] - [7_at#2]"), preparer=preparer)
    expected = signature.score(preparer.transform(cohort.measurements, Work(tmp_path)))
    save_signature(signature, tmp_path / "run/model/m.json")
    layouts["Tiny"].unlink()
    moved = shutil.move(tmp_path / "run", tmp_path / "moved")
    assert predict(moved / "model/m.json", [tmp_path / "chips/B/S6.CEL"])["score"].tolist() == [expected[-1]]
    with pytest.raises(GenewinnowError, match="no Tiny-B chip for 'S6'"):
        predict(moved / "model/m.json", [tmp_path / "chips/A/S6.CEL"])
    (moved / "reference/rma/Tiny-B.tsv").write_text("feature\n")
    with pytest.raises(GenewinnowError, match=r"Tiny-B\.tsv .* checksum"):
        predict(moved / "model/m.json", [tmp_path / "chips/B/S6.CEL"])


def test_a_reference_carries_its_rma_to_other_runs_but_not_to_its_own_patients(tmp_path, layouts):
    cohort, rules = cohort_of(tmp_path), Chips()
    _, expected = fitted(cohort, TRAINING, tmp_path, layouts)
    build_reference(cohort.chips, TRAINING, rules.reference, tmp_path / "first", 1, layouts=layouts)
    saved = rules.with_reference(tmp_path / "first").reference
    build_reference(cohort.chips, TRAINING, saved, tmp_path / "copy", 1, layouts={})
    assert fitted(cohort, TRAINING, tmp_path, {}, saved=str(tmp_path / "copy"))[1].equals(expected)
    with pytest.raises(GenewinnowError, match="held out here, such as S1"):
        fitted(cohort, TRAINING[1:], tmp_path, {}, saved=str(tmp_path / "copy"))
    build_reference(cohort.chips, TRAINING, rules.reference, tmp_path / "probes", 1)
    with pytest.raises(GenewinnowError, match="holds no RMA"):
        fitted(cohort, TRAINING, tmp_path, layouts, saved=str(tmp_path / "probes"))


def test_what_rma_cannot_do_is_named(tmp_path, layouts):
    cohort = cohort_of(tmp_path, CHIPS | {"blank": np.full((24, 30), 50.0)})
    with pytest.raises(GenewinnowError, match=r"layout of the Tiny chips\. Set cohort\.layouts"):
        fitted(cohort, TRAINING, tmp_path, {})
    with pytest.raises(GenewinnowError, match=r"blank\.CEL has too few different intensities"):
        fitted(cohort, [*TRAINING, "blank"], tmp_path, layouts)
    with pytest.raises(GenewinnowError, match="two or more different chips"):
        fitted(cohort, ["S1"], tmp_path, layouts)
    with pytest.raises(ValueError, match="`flaws: mask` needs `features: probes`"):
        Chips(features="probe_sets", flaws="mask")


def test_probe_sets_get_their_genes(tmp_path, layouts):
    write_chips(tmp_path / "chips/B", {name: chip + 1 for name, chip in CHIPS.items()}, "Tiny-B")
    (tmp_path / "genes.csv").write_text("7_at,TP53\nother,MYC\n")
    sources = {"layouts": layouts, "genes": {name: [tmp_path / "genes.csv"] for name in layouts}}
    table = annotate(cohort_of(tmp_path), sources, probe_sets=True)
    rows = table[["feature", "probe_set", "gene"]].to_numpy().tolist()
    assert rows == [["7_at", "7_at", "TP53"], ["7_at#2", "7_at", "TP53"]]
