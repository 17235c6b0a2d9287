"""Faults that are planted in chips are named, in a cohort and in new samples; sound chips pass."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.data.load import load_cohort
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import read_cel
from genewinnow.formats.affymetrix.cel_date import read_scan_date
from genewinnow.model.signature import Signature
from genewinnow.prepare.chips.normalise import normalise_batch
from genewinnow.prepare.chips.quality import gather_quality, judge_chips, read_batches
from genewinnow.prepare.chips.sources import build_reference
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Work
from genewinnow.quality.inputs import flawed_inputs
from genewinnow.quality.survey import survey
from genewinnow.search.candidates import perfect_matches
from support.chip_files import text_cdf, write_chips

SIDE = 64
LEVELS = np.random.default_rng(0).uniform(6, 12, (SIDE, SIDE))
SETS = {f"set{y}": [(x, y) for x in range(20, 28)] for y in range(0, SIDE, 2)}


def chip(seed, change=0):
    return np.float32(2 ** (LEVELS + change + np.random.default_rng(seed).normal(0, 0.2, LEVELS.shape)))


def blot(side, x, y, radius):
    down, across = np.ogrid[:side, :side]
    return 2.0 * (np.hypot(across - x, down - y) < radius)


def shuffled(values):
    return np.random.default_rng(1).permutation(values.ravel()).reshape(values.shape)


def surveyed(folder, chips, layouts=None, **source):
    cohort = load_cohort(Source(chips=str(chips), **source), folder / "cohort", folder / "cache")
    training, rules = cohort.training_samples(None), Chips(features="probe_sets" if layouts else "probes")
    reference = build_reference(cohort.chips, training, rules.reference, folder / "ref", 1, (), layouts)
    preparer = fit_preparer(cohort, training, rules.with_reference(reference.folder), Work(folder))
    normalise_batch(cohort.chips, reference, 1, folder / "batch", 1)
    features = preparer.transform(cohort.measurements, Work(folder))
    samples, summary = survey(cohort, features, cohort.annotation, judged := judge_chips([folder / "batch"]))
    return preparer, samples.set_index("sample"), summary, judged.set_index("sample")


def warnings_of(preparer, formula, files, folder):
    model = Signature.from_formula("model", formula)
    preparer = preparer.select(model.inputs)
    [(_, batch)] = preparer.read(files, None)
    inputs = preparer.adapt(batch, "frozen", Work(folder), model.inputs)
    return model.predict_prepared(inputs).set_index("sample")["warning"]


def test_planted_chips_are_outliers_and_stripes_are_not(tmp_path):
    stripes = 0.25 * (np.arange(SIDE)[:, None] // 8 % 2 * 2 - 1)
    chips = {f"sound{seed}": chip(seed) for seed in range(10)} | {
        "striped": chip(10, stripes),
        "blotted": chip(11, blot(SIDE, 30, 30, 9)),
        "noise": shuffled(chip(12)),
        "tissue": chip(13, np.random.default_rng(99).normal(0, 0.5, LEVELS.shape)),
    }
    write_chips(tmp_path / "chips", chips)
    preparer, samples, _, judged = surveyed(tmp_path, tmp_path / "chips")
    files = [tmp_path / name for name in ("chips.tsv", "pictures", "masks")]
    gather_quality([tmp_path / "batch"], *files, samples["reason"].to_dict())
    table = pd.read_csv(files[0], sep="\t", index_col="sample")

    assert list(table.columns[-2:]) == ["outlier", "reason"]
    assert set(table.index[table["outlier"] == 1]) == {"blotted", "noise", "tissue"}
    for sample, words in {"blotted": "Blemishes", "noise": "noise", "tissue": "another tissue"}.items():
        assert words in table.loc[sample, "reason"]
    assert judged.loc["blotted", "blemish_fraction"] == pytest.approx(np.pi * 81 / SIDE**2, rel=0.25)
    assert judged.loc["striped", "blemish_fraction"] == 0

    found = flawed_inputs(preparer.cells(["Tiny:30:30", "Tiny:5:60"]), read_batches([tmp_path / "batch"]))
    assert ["'blotted'" in names for names in found["blemished_samples"]] == [True, False]


@pytest.mark.parametrize(("kind", "name"), [("probes", "Tiny:24:30"), ("probe_sets", "set30")])
def test_new_chips_get_a_warning(tmp_path, kind, name):
    write_chips(tmp_path / "chips", {f"p{seed}": chip(seed) for seed in range(6)})
    (tmp_path / "Tiny.CDF").write_bytes(text_cdf(SETS, SIDE, SIDE))
    layouts = {"Tiny": tmp_path / "Tiny.CDF"} if kind == "probe_sets" else None
    preparer, *_ = surveyed(tmp_path, tmp_path / "chips", layouts)
    new = {
        "sound": chip(20),
        "over": chip(21, blot(SIDE, 24, 30, 4)),
        "beside": chip(22, blot(SIDE, 50, 10, 3)),
        "noise": shuffled(chip(23)),
        "blank": np.full((SIDE, SIDE), 100, np.float32),
    }
    found = warnings_of(preparer, f"[{name}]", write_chips(tmp_path / "new", new), tmp_path)
    assert found["sound"] == found["beside"] == ""
    assert f"over the input '{name}'" in found["over"]
    assert "noise" in found["noise"]
    assert "noise" in found["blank"]


def test_real_chips_pass_and_a_scratch_outranks_stripes(tmp_path, real_data):
    preparer, samples, _, judged = surveyed(tmp_path, real_data / "chips/hgu133a")
    assert not samples["outlier"].any()
    assert judged["blemish_score"].idxmax() == "GSM23382"
    assert judged["blemish_score"].rank(ascending=False)["GSM23378"] > 5

    real = read_cel(real_data / "chips/hgu133a/GSM23378.CEL.gz").intensities
    new = {"sound": real, "blotted": np.float32(real * 2 ** blot(712, 350, 514, 6)), "noise": shuffled(real)}
    found = warnings_of(
        preparer, "[HG-U133A:350:514]", write_chips(tmp_path / "new", new, "HG-U133A"), tmp_path
    )
    assert [bool(found[name]) for name in new] == [False, True, True]


def test_the_real_batch_is_named(tmp_path, real_data):
    folder = real_data / "chips/hgfocus"
    outcome = {"clinical": str(folder / "pdata.txt"), "columns": {"label": "IVT"}, "poor_label": "NuGen"}
    _, samples, summary, _ = surveyed(tmp_path, folder, **outcome)
    assert not samples["outlier"].any()
    assert samples["cluster"].tolist() == ["1"] * 6 + ["2"] * 6
    assert "batch effect" in summary["batches"][0]


@pytest.mark.parametrize("version", ["v3", "calvin"])
def test_scan_dates(real_data, version):
    scanned = read_scan_date(real_data / f"chips/formats/Test3-1-121502.{version}.CEL")
    assert scanned == datetime(2001, 8, 16, 17, 28, 31)


def test_only_perfect_matches_are_kept():
    probes, types = pd.Index(["A:0:0", "A:0:1", "A:5:5"]), pd.Series({"A:0:0": "pm", "A:0:1": "mm"})
    assert list(perfect_matches(probes, types)) == ["A:0:0"]
    with pytest.raises(GenewinnowError, match=r"'B' chips.*cohort\.layouts"):
        perfect_matches(probes.append(pd.Index(["B:0:0"])), types)
    with pytest.raises(GenewinnowError, match="for the probes of chips"):
        perfect_matches(pd.Index(["TP53"]), types)


def test_a_dead_chip_among_two_real_groups_is_the_one_outlier(tmp_path, real_data):
    files = sorted((real_data / "chips/hgfocus").glob("*.CEL.gz"))
    chips = {file.name.removesuffix(".CEL.gz"): read_cel(file).intensities for file in files}
    write_chips(tmp_path / "chips", chips | {"sample07": shuffled(chips["sample07"])})
    samples = surveyed(tmp_path, tmp_path / "chips")[1]
    assert list(samples.index[samples["outlier"] == 1]) == ["sample07"]
