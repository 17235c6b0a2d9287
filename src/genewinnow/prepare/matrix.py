"""An expression matrix as the search sees it: on a log scale, and centred on the training means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import holds_counts, looks_linear
from genewinnow.data.sources.new_matrix import read_new_matrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.reader import floored, lowest_of
from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.formats.records import STRICT, as_record
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.counts import CountsPreparer, without_depth
from genewinnow.prepare.likeness import (
    MOMENTS,
    RANGES,
    Stored,
    fit_panel,
    panel_record,
    read_panel,
    summarise,
    training_record,
)
from genewinnow.prepare.preparer import Expected, Inputs, Preparer, PreparerFiles, Work
from genewinnow.prepare.rescaling import centred, on_log_scale, rescaled
from genewinnow.prepare.soundness import Panel

if TYPE_CHECKING:
    from genewinnow.config.chips import Chips

BLOCK_VALUES = 1 << 17  # they stay in the cache
CODES_BELOW = -99  # no intensity is this low, even less its background


@dataclass(kw_only=True)
class _Record(Stored):
    log2: Annotated[bool, STRICT]
    lowest: float | None = None


@dataclass(frozen=True)
class MatrixPreparer(Preparer[FeatureMatrix]):
    kind = "matrix"

    log2: bool
    training: pd.DataFrame  # by feature: mean, sd, low, high and missing, after any logarithm
    notes: Sequence[str] = field(default=())
    lowest: float | None = None  # of the training values as given; it stands in for -Inf
    panel: Panel | None = None

    @classmethod
    def fit(  # type: ignore[override]
        cls, data: FeatureMatrix, training: Sequence[str], rules: "Chips", work: Work
    ) -> Self | CountsPreparer:
        """A matrix of counts is prepared as counts, since depth alone can pass for a signature."""
        seen, setting = data.select(samples=training).values, rules.matrix.log2
        if setting == "auto" and holds_counts(seen):
            found = CountsPreparer.fit(data, training, rules, work)
            form = "log2(count + 1)" if found.unit == "logged" else "counts"
            note = f"The matrix holds {form}, so it is corrected for depth, unless chips.matrix.log2 is set."
            return replace(found, notes=[note, *found.notes])
        seen = floored(seen, lowest := lowest_of(seen))
        take_log = looks_linear(seen) if setting == "auto" else setting
        summaries = [summarise(on_log_scale(seen[rows], take_log)) for rows in _blocks(*seen.shape)]
        table = pd.concat(summaries).set_axis(data.features.rename("feature"))
        missing, varies = table["missing"], table["high"] > table["low"]
        gappy = missing > rules.matrix.max_missing
        if not (kept := varies & ~gappy).any():
            raise GenewinnowError(
                f"None of the matrix's {len(seen):,} features is usable in the {len(training)} training "
                f"samples: {gappy.sum():,} have too many missing values and the rest are constant. Check the "
                "matrix, cohort.samples_in and chips.matrix.max_missing."
            )
        notes = [
            _scale_note(take_log, setting),
            f"Kept {kept.sum():,} of {len(seen):,} features. Left out: {(~varies & ~gappy).sum():,} constant "
            f"in the training samples, and {gappy.sum():,} missing in over {rules.matrix.max_missing:.0%} of "
            "them.",
            "Each feature is centred on its training mean, which also stands in for missing values "
            f"({missing[kept].sum() * len(training):,.0f} in the training samples).",
        ]

        def values_of(genes: pd.Index) -> np.ndarray:
            return on_log_scale(seen[table.index.get_indexer(genes)], take_log)

        panel = fit_panel(table[kept], values_of) if work.for_new_samples else None
        return cls(take_log, table.loc[kept, MOMENTS + RANGES], notes, lowest, panel)

    def transform(self, data: FeatureMatrix, work: Work) -> FeatureMatrix:
        names, means = self.training.index, self.training["mean"].to_numpy()
        given, places = floored(np.asarray(data.values), self.lowest), data.feature_positions(names)
        values = np.empty((len(names), len(data.samples)), dtype=np.float32)
        for rows in _blocks(*values.shape):
            values[rows] = centred(on_log_scale(given[places[rows]], self.log2), means[rows])
        return FeatureMatrix(values, names, data.samples)

    def adapt(self, data: FeatureMatrix, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        if absent := [name for name in needed if name not in data.features]:
            raise GenewinnowError(
                f"The matrix lacks {len(absent)} of the model's {len(needed)} inputs: {listed(absent)}. Its "
                f"features are named like {listed(list(data.features[:3]))}. Use data of the model's "
                "platform, or train on the features that both have."
            )
        data = replace(data, values=floored(data.values, self.lowest))
        if scale != "frozen" and holds_counts(data.values):
            data = without_depth(data, logged=not self.log2)
        found = rescaled(data, self.training[self.training.index.isin(data.features)], self.log2, scale)
        return replace(found, matrix=found.matrix.padded(self.training.index))

    def expected(self) -> Expected:
        least = (
            0.0 if self.lowest is not None and self.lowest >= 0 else min(3 * (self.lowest or 0), CODES_BELOW)
        )
        return Expected(self.training, True, self.log2, self.lowest, least if self.log2 else None, self.panel)

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, FeatureMatrix]]:
        return [(str(path), read_new_matrix(path, list(self.training.index), samples_in)) for path in paths]

    def select(self, inputs: Sequence[str]) -> Self:
        return replace(self, training=self.training.loc[list(inputs)])

    def record(self, folder: Path) -> dict[str, Any]:
        lowest = {} if self.lowest is None else {"lowest": self.lowest}
        return {
            "kind": self.kind,
            "log2": self.log2,
            **training_record(self.training),
            **lowest,
        } | panel_record(self.panel)

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        stored = as_record(_Record, record, all_finite=True)
        return cls(stored.log2, stored.training(inputs), lowest=stored.lowest, panel=stored.panel)

    def save(self, files: PreparerFiles) -> None:
        write_tsv(self.training.reset_index(), files.table)
        description = {"kind": self.kind, "log2": self.log2, "notes": self.notes, "lowest": self.lowest}
        write_json(description | panel_record(self.panel), files.description)

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        description = read_json(files.description)
        table = read_tsv(files.table).set_index("feature")
        return cls(
            description["log2"], table, description["notes"], description["lowest"], read_panel(description)
        )


def _blocks(rows: int, columns: int) -> list[slice]:
    step = max(1, BLOCK_VALUES // columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _scale_note(take_log: bool, setting: bool | str) -> str:
    action = "log2 was taken, with values below 1 raised to 1" if take_log else "no logarithm was taken"
    if setting != "auto":
        return f"As chips.matrix.log2 says, {action}."
    return f"The training values {'do not look' if take_log else 'look'} like a log scale, so {action}."
