"""Chips as probe sets: each one's frozen RMA expression, less its mean over the reference's chips."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.cohort import ChipSet
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.formats.records import Finite, as_record
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.chips import checks, frozen_rma
from genewinnow.prepare.chips.pairing import each_chip, read_chip_set
from genewinnow.prepare.chips.reference import DESCRIPTION_FILE, Reference, open_matching
from genewinnow.prepare.chips.sources import build_rma, open_rma
from genewinnow.prepare.preparer import Expected, Inputs, Preparer, PreparerFiles, Work
from genewinnow.prepare.probes import MATCH_IGNORED, dead_chips

TEXT_COLUMNS = ("feature", "chip_type")


@dataclass(kw_only=True)
class _Record:
    reference: str
    sha256: dict[str, str]
    mean: dict[str, Finite]
    sd: dict[str, Finite]
    chip_type: dict[str, str]


@dataclass(frozen=True)
class ProbeSetPreparer(Preparer[ChipSet]):
    kind = "probe_sets"

    folder: Path  # of the reference
    checksums: Mapping[str, str]  # of the probes' table of each chip type that is needed
    training: pd.DataFrame  # by feature: mean, sd and chip_type

    @classmethod
    def fit(cls, data: ChipSet, training: Sequence[str], rules: Chips, work: Work) -> Self:
        if rules.reference.saved:
            fitted = open_rma(Path(rules.reference.saved), data.table, training)
        else:
            folder = work.folder / "reference" / frozen_rma.FOLDER
            fitted = build_rma(data.table, training, rules.reference, work.layouts, folder, work.threads)
        summary = read_tsv(fitted.folder / frozen_rma.SUMMARY_FILE, TEXT_COLUMNS).set_index("feature")
        checksums = {name: entry["sha256"] for name, entry in fitted.chip_types.items()}
        usable = summary["chip_type"].isin(data.table["chip_type"]) & (summary["sd"] > 0)
        if not usable.any():
            raise GenewinnowError(
                f"No probe set varies among {fitted.source}. RMA needs two or more different chips."
            )
        return cls(fitted.folder.parent, checksums, summary).select(summary.index[usable])

    @cached_property
    def reference(self) -> Reference:
        return open_matching(self.folder / frozen_rma.FOLDER, self.checksums)

    def transform(self, data: ChipSet, work: Work) -> FeatureMatrix:
        values = np.empty((len(self.training), len(data.samples)), dtype=np.float32)
        for chip_type in self.checksums:
            frozen = frozen_rma.FrozenRma.open(self.reference, chip_type)
            rows = (self.training["chip_type"] == chip_type).to_numpy()
            places, means = (
                frozen.features.get_indexer(self.training.index[rows]),
                self.training["mean"].to_numpy()[rows],
            )
            if unknown := list(self.training.index[rows][places < 0]):
                raise GenewinnowError(
                    f"The model's input {listed(unknown)} is no probe set of {self.folder}."
                )
            chips = each_chip(
                frozen.expression, data, chip_type, self.reference, self.checksums, work.threads
            )
            for column, expression in enumerate(chips):
                values[rows, column] = expression[places] - means
        return FeatureMatrix(values, self.training.index, data.samples)

    def adapt(self, data: ChipSet, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        there = self.training["chip_type"].isin(data.table["chip_type"]) | self.training.index.isin(needed)
        matrix = self.select(self.training.index[there]).transform(data, work).padded(self.training.index)
        note = "Each chip was summarised on its own, by RMA with the models' quantiles and probe effects."
        warnings, doubted = [MATCH_IGNORED] * (scale == "match"), {}
        if (self.folder / DESCRIPTION_FILE).exists():  # a fold's reference has no average chip
            doubted = checks.check_chips(data, Reference.open(self.folder), self.cells(needed), work.threads)
        return Inputs(
            matrix,
            [note],
            warnings + checks.batch_warnings(doubted),
            sample_warnings=doubted,
            faults=dead_chips(doubted),
        )

    def expected(self) -> Expected:
        return Expected(self.training[["mean", "sd"]], has_level=True)

    def cells(self, features: Sequence[str]) -> pd.DataFrame:
        """Where their perfect matches lie on the chips."""
        tables = [
            read_tsv(self.reference.folder / f"{name}.tsv").assign(chip_type=name) for name in self.checksums
        ]
        cells = pd.concat(tables or [pd.DataFrame(columns=checks.CELL_COLUMNS)])
        return cells.loc[cells["feature"].isin(features), checks.CELL_COLUMNS]

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, ChipSet]]:
        return [("The chips", read_chip_set(paths, self.reference, self.checksums.keys()))]

    def select(self, inputs: Sequence[str]) -> Self:
        training = self.training.loc[list(inputs)]
        checksums = {name: self.checksums[name] for name in sorted(set(training["chip_type"]))}
        return replace(self, checksums=checksums, training=training)

    def record(self, folder: Path) -> dict[str, Any]:
        return self._place(folder) | self.training.to_dict()

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        stored = as_record(_Record, record)
        columns = {"mean": stored.mean, "sd": stored.sd, "chip_type": stored.chip_type}
        training = pd.DataFrame(columns).reindex(inputs)
        whole = training.notna().all(axis=1) & training["chip_type"].isin(stored.sha256)
        if lacking := list(training.index[~whole]):
            raise GenewinnowError(f"its preparation lacks the mean, sd or chip type of {listed(lacking)}")
        return cls(Path(os.path.normpath(folder / stored.reference)), stored.sha256, training)

    def save(self, files: PreparerFiles) -> None:
        types = {name: self.reference.chip_types[name] for name in self.checksums}
        counts = " and ".join(f"{entry['chips']:,} {name}" for name, entry in types.items())
        notes = [
            f"RMA's quantiles and probe effects were fitted to {counts} chips ({self.reference.source}), and "
            "frozen. Each chip was then summarised on its own.",
            f"Each of the {len(self.training):,} features is a probe set's log2 expression minus its mean "
            "over those chips.",
        ]
        write_tsv(self.training.reset_index(), files.table)
        description = self._place(files.description.parent) | {"chip_types": types, "notes": notes}
        write_json(description, files.description)

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        stored, training = read_json(files.description), read_tsv(files.table, TEXT_COLUMNS)
        folder = Path(os.path.normpath(files.description.parent / stored["reference"]))
        return cls(folder, stored["sha256"], training.set_index("feature"))

    def _place(self, folder: Path) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "reference": os.path.relpath(self.folder, folder),
            "sha256": self.checksums,
        }
