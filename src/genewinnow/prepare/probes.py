"""Chips as the search sees them: each probe's normalised log intensity, less its average."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.cohort import ChipSet
from genewinnow.data.files import MatrixFiles
from genewinnow.data.matrix import FeatureMatrix, save_names
from genewinnow.formats.output import atomic, read_json, write_json, write_tsv
from genewinnow.formats.records import as_record
from genewinnow.prepare.chips import checks, flaws
from genewinnow.prepare.chips.names import probe_cells, probe_names, probe_place
from genewinnow.prepare.chips.pairing import each_chip, read_chip_set
from genewinnow.prepare.chips.reference import Reference, open_matching
from genewinnow.prepare.chips.sources import build_reference, refuse_held_out
from genewinnow.prepare.chips.streaming import ChipStack, in_order
from genewinnow.prepare.preparer import Expected, Inputs, Preparer, PreparerFiles, Work

MATCH_IGNORED = "Chips are always brought to the reference's scale, so the scale `match` changes nothing."


def dead_chips(doubted: Mapping[str, str]) -> dict[str, str]:
    """Those of the samples from `check_chips` that measured nothing."""
    return {sample: text for sample, text in doubted.items() if checks.DEAD in text}


@dataclass(kw_only=True)
class _Record:
    reference: str
    sha256: dict[str, str]
    mask_radius: Annotated[int, ("ge", 0), ("le", 50)] | None


@dataclass(frozen=True)
class ProbePreparer(Preparer[ChipSet]):
    kind = "chips"

    folder: Path  # of the reference
    checksums: Mapping[str, str]  # of the average of each chip type that is needed
    mask_radius: int | None
    inputs: Sequence[str] | None = field(default=None)  # None for every probe

    @classmethod
    def fit(cls, data: ChipSet, training: Sequence[str], rules: Chips, work: Work) -> Self:
        if rules.reference.saved:
            reference = Reference.open(Path(rules.reference.saved).expanduser())
            refuse_held_out(reference, data.table, training)
        else:
            reference = build_reference(
                data.table, training, rules.reference, work.folder / "reference", work.threads
            )
        checksums = {name: entry["sha256"] for name, entry in reference.chip_types.items()}
        return cls(reference.folder, checksums, rules.masking_radius)

    @cached_property
    def reference(self) -> Reference:
        return open_matching(self.folder, self.checksums)

    def transform(self, data: ChipSet, work: Work) -> FeatureMatrix:
        if self.inputs is None:
            self.write(data, work, files := MatrixFiles.under(work.folder / "features"))
            return FeatureMatrix.open(files)
        cells = probe_cells(self.inputs, self.reference)
        values = np.empty((len(self.inputs), len(data.samples)), dtype=np.float32)
        for chip_type, (rows, x, y) in cells.items():
            for column, deviations in enumerate(self._normalised(data, chip_type, work.threads)):
                values[rows, column] = deviations[y, x]
        return FeatureMatrix(values, pd.Index(self.inputs), data.samples)

    def write(self, data: ChipSet, work: Work, files: MatrixFiles) -> None:
        """Chip by chip, and then block by block, in bounded memory."""
        sizes = {name: self.reference.shape(name) for name in sorted(self.checksums)}
        features = [name for chip_type, shape in sizes.items() for name in probe_names(chip_type, *shape)]
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(features), len(data.samples))}
        with (
            TemporaryDirectory(dir=work.folder) as scratch,
            atomic(files.values) as partial,
            partial.open("wb") as file,
        ):
            np.lib.format.write_array_header_1_0(file, header)
            spooled = [Path(scratch, f"{number}.npy") for number in range(len(data.samples))]
            for chip_type in sizes:
                for deviations, path in zip(
                    self._normalised(data, chip_type, work.threads), spooled, strict=True
                ):
                    np.save(path, deviations)
                stack = ChipStack(spooled)
                for block in in_order(stack.read, stack.spans(), work.threads):
                    file.write(block.data)
        save_names(files, features, data.samples)

    def adapt(self, data: ChipSet, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        there = {*data.table["chip_type"], *probe_cells(needed, self.reference)}
        checksums = {name: checksum for name, checksum in self.checksums.items() if name in there}
        matrix = (replace(self, checksums=checksums) if self.inputs is None else self).transform(data, work)
        note = "Each chip was quantile normalised on its own to the models' reference."
        doubted = checks.check_chips(data, self.reference, self.cells(needed), work.threads)
        warnings = [MATCH_IGNORED] * (scale == "match") + checks.batch_warnings(doubted)
        return Inputs(matrix, [note], warnings, sample_warnings=doubted, faults=dead_chips(doubted))

    def expected(self) -> Expected:
        """The reference holds no spreads, so a probe's counts as 1."""
        assert self.inputs is not None
        means = np.empty(len(self.inputs))
        for chip_type, (rows, x, y) in probe_cells(self.inputs, self.reference).items():
            means[rows] = self.reference.average(chip_type).values[y, x]
        return Expected(pd.DataFrame({"mean": means, "sd": 1.0}, list(self.inputs)))

    def cells(self, features: Sequence[str]) -> pd.DataFrame:
        """Where these lie on the chips."""
        places = probe_cells(features, self.reference).items()
        rows = [(features[row], name, x, y) for name, cells in places for row, x, y in cells.T]
        return pd.DataFrame(rows, columns=checks.CELL_COLUMNS)

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, ChipSet]]:
        return [("The chips", read_chip_set(paths, self.reference, self.checksums.keys()))]

    def select(self, inputs: Sequence[str]) -> Self:
        used = {place[0] for place in map(probe_place, inputs) if place}
        checksums = {name: checksum for name, checksum in self.checksums.items() if name in used}
        return replace(self, checksums=checksums, inputs=inputs)

    def record(self, folder: Path) -> dict[str, Any]:
        reference = os.path.relpath(self.folder, folder)
        return {
            "kind": self.kind,
            "reference": reference,
            "sha256": self.checksums,
            "mask_radius": self.mask_radius,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str] | None, folder: Path) -> Self:
        stored = as_record(_Record, record)
        return cls(
            Path(os.path.normpath(folder / stored.reference)), stored.sha256, stored.mask_radius, inputs
        )

    def save(self, files: PreparerFiles) -> None:
        types, radius = self.reference.chip_types, self.mask_radius
        counts = " and ".join(f"{entry['chips']:,} {name}" for name, entry in types.items())
        notes = [
            f"Each chip was quantile normalised to the average of {counts} chips ({self.reference.source}).",
            "Each feature is a probe's normalised log2 intensity minus its average.",
            "Spatial flaws were flagged, and their values kept."
            if radius is None
            else f"Deviations were set to 0 at flagged cells and up to a distance of {radius} from them.",
        ]
        write_tsv(
            pd.DataFrame(columns=["feature", "mean", "sd"]), files.table
        )  # the reference holds the means
        write_json(
            self.record(files.description.parent) | {"chip_types": types, "notes": notes}, files.description
        )

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        return cls.from_record(read_json(files.description), None, files.description.parent)

    def _normalised(self, data: ChipSet, chip_type: str, threads: int) -> Iterable[np.ndarray]:
        """Each sample's chip of that type in turn, with its flawed regions set to 0 if that is wanted."""
        average = self.reference.average(chip_type)

        def normalise(intensities: np.ndarray) -> np.ndarray:
            deviations = average.deviations(intensities)
            if self.mask_radius is None:
                return deviations
            return np.where(flaws.grow(flaws.flag(deviations), self.mask_radius), np.float32(0), deviations)

        return each_chip(normalise, data, chip_type, self.reference, self.checksums, threads)
