import gzip

import numpy as np
import pytest
from scipy import stats

from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import read_cel
from genewinnow.formats.geo.soft import read_family
from genewinnow.formats.output import read_json
from genewinnow.simulate.design import draw_design
from genewinnow.simulate.planted import Flaw, plant_probes
from support.simulated import simulate_cohort

SMALL = {"patients": 12, "side": 33, "probes": 4, "effect": 2, "flawed_chips": 4}


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    simulate_cohort(folder, SMALL, seed=1)
    return folder


def test_every_file_says_that_it_is_simulated(cohort):
    files = contents(cohort)
    assert len(files) == 24 + 1 + 2 + 2 + 1  # chips, family, annotations, layouts, truth
    for name, content in files.items():
        assert b"Simulated by genewinnow" in (gzip.decompress(content) if name.suffix == ".gz" else content)


def test_the_seed_alone_decides_the_bytes(cohort, tmp_path):
    simulate_cohort(tmp_path / "threads", SMALL, seed=1, threads=3)
    simulate_cohort(tmp_path / "seed", SMALL, seed=2)
    assert contents(tmp_path / "threads") == contents(cohort)
    assert contents(tmp_path / "seed") != contents(cohort)


def test_flaws_lie_on_the_chips_and_in_the_places_that_the_truth_names(cohort):
    series = read_family(next(cohort.rglob("*.soft.gz")))
    chips = {}
    for accession, patient, chip_type in series.tables[1].to_numpy():
        chip = read_cel(next(cohort.rglob(f"{accession}*.CEL.gz")))
        assert (chip.chip_type, chip.intensities.shape) == (chip_type, (33, 33))
        chips[patient, chip_type] = np.log2(chip.intensities)
    flaws = [Flaw(**fields) for fields in read_json(cohort / "truth.json")["flaws"]]
    assert len(flaws) == 4
    for flaw in flaws:
        usual = np.median([chip for (_, kind), chip in chips.items() if kind == flaw.chip_type], axis=0)
        deviations, cells = chips[flaw.sample, flaw.chip_type] - usual, flaw.cells(33)
        assert deviations[cells].mean() - deviations[~cells].mean() == pytest.approx(flaw.shift, abs=0.2)


@pytest.mark.parametrize("effect", [0, 2])
def test_probes_have_the_effect_asked_for_and_three_are_a_triplet(effect):
    random = np.random.default_rng(0)
    aggressive = np.arange(20_000) < 7_000
    probes = plant_probes([draw_design("A", 24, random)], aggressive, 6, effect, random)
    values = np.array([probe.values for probe in probes])
    assert len({probe.name for probe in probes}) == 6
    differences = values[:, aggressive].mean(axis=1) - values[:, ~aggressive].mean(axis=1)
    assert abs(np.delete(differences, 2)) == pytest.approx([effect] * 5, abs=0.05)
    assert 0.75 * effect - 0.05 < differences[2] < effect + 0.05  # z has only its sign from the class
    scores = stats.norm.ppf(stats.rankdata(values, axis=1) / 20_001)
    assert scores[:3].prod(axis=0).mean() > 0.9
    assert abs(scores[3:].prod(axis=0).mean()) < 0.2


def test_more_flaws_than_patients_are_refused(tmp_path):
    with pytest.raises(GenewinnowError, match="flawed_chips is 13"):
        simulate_cohort(tmp_path, SMALL | {"flawed_chips": 13}, seed=1)
    assert not contents(tmp_path)
