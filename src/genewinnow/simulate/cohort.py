"""Draws the cohort and writes it as a GEO mirror, with its layouts and a record of what was planted."""

import gzip
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np

from genewinnow.config.cohort import Simulation
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic, write_json, write_text
from genewinnow.progress import progress
from genewinnow.simulate import ACCESSION, CHIP_TYPES, NOTICE, PLATFORMS
from genewinnow.simulate.affymetrix import cdf_text, cel_bytes
from genewinnow.simulate.design import PROBE_SPREAD, draw_design
from genewinnow.simulate.patients import draw_patients
from genewinnow.simulate.planted import Flaw, Probe, plant_flaws, plant_probes
from genewinnow.simulate.series import Hybridisation, annotation, family_soft, hybridisations


def simulate_cohort(
    settings: Simulation, seed: int, geo: Path, layouts: Sequence[Path], truth: Path, threads: int = 1
) -> None:
    """Write the mirror folder `geo`, a layout for each chip type, and the record of what was planted."""
    if settings.flawed_chips > settings.patients:
        raise GenewinnowError(
            f"cohort.simulate.flawed_chips is {settings.flawed_chips}, but each flaw goes to another of "
            f"the {settings.patients} patients. Lower it."
        )
    random = np.random.default_rng(seed)
    patients = draw_patients(settings.patients, random)
    designs = [draw_design(chip_type, settings.side, random) for chip_type in CHIP_TYPES]
    probes = plant_probes(designs, patients.aggressive, settings.probes, settings.effect, random)
    flaws = plant_flaws(patients.ids, CHIP_TYPES, settings.flawed_chips, random)
    chips = hybridisations(len(patients.ids), designs)

    with atomic(geo) as mirror, ThreadPoolExecutor(threads) as pool:

        def write_chip(chip: Hybridisation, own_random: np.random.Generator) -> None:
            own_flaws = [flaw for flaw in flaws if flaw.sample == patients.ids[chip.patient]]
            intensities = _hybridise(chip, probes, own_flaws, own_random)
            _write_gzip(cel_bytes(chip.design.chip_type, intensities), mirror / chip.file)

        # Each chip has its own stream, so the thread count changes no byte.
        written = pool.map(write_chip, chips, random.spawn(len(chips)))
        for _ in progress(written, "Simulating", "chips", len(chips)):
            pass
        soft = mirror / f"series/{ACCESSION[:-3]}nnn/{ACCESSION}/soft/{ACCESSION}_family.soft.gz"
        _write_gzip(family_soft(patients, designs, chips).encode(), soft)
        for design in designs:
            platform = PLATFORMS[design.chip_type]
            genes = mirror / f"platforms/{platform[:-3]}nnn/{platform}/annot/{platform}.annot.gz"
            _write_gzip(annotation(design).encode(), genes)
    for design, layout in zip(designs, layouts, strict=True):
        write_text(cdf_text(design), layout)
    planted = {
        "notice": NOTICE,
        **settings.model_dump(),
        "prognostic": [probe.name for probe in probes],
        "triplet": [probe.name for probe in probes[:3]],
        "flaws": [asdict(flaw) for flaw in flaws],
    }
    write_json(planted, truth)


def _hybridise(
    chip: Hybridisation, probes: Sequence[Probe], flaws: Sequence[Flaw], random: np.random.Generator
) -> np.ndarray:
    design = chip.design
    deviations = design.draw_deviations(random)
    for probe in probes:
        if probe.chip_type == design.chip_type:
            deviations[probe.y, probe.x] = PROBE_SPREAD * probe.values[chip.patient]
    for flaw in flaws:
        if flaw.chip_type == design.chip_type:
            deviations[flaw.cells(design.side)] += flaw.shift
    return design.scan(deviations, random)


def _write_gzip(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, compresslevel=1, mtime=0))
