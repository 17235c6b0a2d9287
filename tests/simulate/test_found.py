from dataclasses import asdict

import numpy as np
import pandas as pd

from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.prepare.chips.images import read_mask, write_mask
from genewinnow.simulate.compare import compare_with_truth
from genewinnow.simulate.planted import Flaw


def test_the_demo_keeps_its_planted_probes(demo):
    planted = read_json(demo / "simulated/truth.json")["prognostic"]
    usage = read_tsv(demo / "winnow/pass2/usage.tsv")
    kept = set(usage.loc[usage["kept"] == 1, "feature"])
    assert (len(planted), len(kept)) == (4, 8)
    assert kept >= set(planted)


def test_the_flawed_chips_are_the_demos_worst_and_are_flagged_in_the_right_place(demo):
    flaws = [Flaw(**fields) for fields in read_json(demo / "simulated/truth.json")["flaws"]]
    worst = read_tsv(demo / "qc/chips.tsv").nlargest(6, "flawed_fraction").set_index(["sample", "chip_type"])
    assert set(worst.index) == {(flaw.sample, flaw.chip_type) for flaw in flaws}
    for flaw in flaws:
        flagged = read_mask(demo / "qc" / worst.loc[(flaw.sample, flaw.chip_type), "mask"]) == 255
        assert flaw.cells(len(flagged))[flagged].mean() > 0.8


def test_the_planted_triplet_is_the_demos_strongest(demo):
    triplets = read_tsv(demo / "la/winnowed/triplets.tsv")
    strongest = triplets.loc[triplets["la"].abs().idxmax()]
    assert set(strongest[["x", "y", "z"]]) == set(read_json(demo / "simulated/truth.json")["triplet"])


def test_the_demo_says_that_it_found_everything(demo):
    found = read_tsv(demo / "simulated/found.tsv")
    assert found["kind"].value_counts().to_dict() == {"probe": 4, "flaw": 6, "triplet": 1}
    assert set(found["found"]) == {"yes"}


def test_what_was_missed_is_reported_as_missed(tmp_path):
    flaws = [Flaw(sample, "A", "blot", 0.5, 0.5, 1.0) for sample in ("right", "clean", "all over")]
    masks = [flaws[0].cells(40), np.zeros((40, 40), bool), np.ones((40, 40), bool)]
    for flaw, mask in zip(flaws, masks, strict=True):
        write_mask(mask, mask, tmp_path / f"{flaw.sample}.png")
    truth = {"prognostic": ["a", "b", "c"], "triplet": ["a", "b", "c"], "flaws": list(map(asdict, flaws))}
    write_json(truth, tmp_path / "truth.json")
    samples = [flaw.sample for flaw in flaws]
    tables = {
        "kept": {"feature": ["a"]},
        "usage": {"feature": ["a", "d", "b"], "uses": [9, 5, 2]},
        "chips": {"sample": samples, "chip_type": "A", "mask": [f"{sample}.png" for sample in samples]},
        "scan": {"x": ["c", "a"], "y": ["a", "b"], "z": ["b", "d"], "la": [0.5, -0.6], "q": 1.0},
    }
    for name, columns in tables.items():
        write_tsv(pd.DataFrame(columns), tmp_path / name)
    kept, usage, chips, scan = (tmp_path / name for name in tables)
    compare_with_truth(tmp_path / "truth.json", kept, [usage], chips, [scan], tmp_path / "found.tsv")
    found = read_tsv(tmp_path / "found.tsv")
    assert found["found"].tolist() == ["yes", "no", "no", "yes", "no", "no", "no"]
    assert found["detail"][1].startswith("rank 3 in pass 1")
    assert found["detail"][6].startswith("rank 2 in the scan")
