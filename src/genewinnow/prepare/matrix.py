"""An expression matrix as the search sees it: on a log scale, and centred on the training means."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, FiniteFloat, StrictBool

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.new_matrix import read_new_matrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrix import floored, lowest_of
from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.formats.tables import listed
from genewinnow.prepare.preparer import Inputs, Preparer, PreparerFiles, Work
from genewinnow.prepare.rescaling import centred, looks_linear, on_log_scale, rescaled, stored_moments

BLOCK_VALUES = 1 << 21


class _Record(BaseModel):
    log2: StrictBool
    mean: dict[str, FiniteFloat]
    sd: dict[str, FiniteFloat]
    lowest: FiniteFloat | None = None


@dataclass(frozen=True)
class MatrixPreparer(Preparer[FeatureMatrix]):
    kind = "matrix"

    log2: bool
    training: pd.DataFrame  # by feature: mean and sd, after any logarithm
    notes: Sequence[str] = field(default=())
    lowest: float | None = None  # of the training values as given; it stands in for -Inf

    @classmethod
    def fit(cls, data: FeatureMatrix, training: Sequence[str], rules: Chips, work: Work) -> Self:
        seen, setting = data.select(samples=training).values, rules.matrix.log2
        seen = floored(seen, lowest := lowest_of(seen))
        take_log = looks_linear(seen) if setting == "auto" else setting
        summaries = [_summarise(on_log_scale(seen[rows], take_log)) for rows in _blocks(*seen.shape)]
        mean, sd, missing, varies = map(np.concatenate, zip(*summaries, strict=True))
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
        table = pd.DataFrame({"mean": mean, "sd": sd}, data.features.rename("feature"))
        return cls(take_log, table[kept], notes, lowest)

    def transform(self, data: FeatureMatrix, work: Work) -> FeatureMatrix:
        data = replace(data, values=floored(data.values, self.lowest))
        names, means = self.training.index, self.training["mean"].to_numpy()
        values = np.empty((len(names), len(data.samples)), dtype=np.float32)
        for rows in _blocks(*values.shape):
            values[rows] = centred(on_log_scale(data.select(names[rows]).values, self.log2), means[rows])
        return FeatureMatrix(values, names, data.samples)

    def adapt(self, data: FeatureMatrix, scale: str, work: Work, needed: Sequence[str]) -> Inputs:
        if absent := [name for name in needed if name not in data.features]:
            raise GenewinnowError(
                f"The matrix lacks {len(absent)} of the model's {len(needed)} inputs: {listed(absent)}. Its "
                f"features are named like {listed(list(data.features[:3]))}. Use data of the model's "
                "platform, or train on the features that both have."
            )
        data = replace(data, values=floored(data.values, self.lowest))
        found = rescaled(data, self.training[self.training.index.isin(data.features)], self.log2, scale)
        return replace(found, matrix=found.matrix.padded(self.training.index))

    def read(self, paths: Sequence[Path], samples_in: str | None) -> list[tuple[str, FeatureMatrix]]:
        return [(str(path), read_new_matrix(path, list(self.training.index), samples_in)) for path in paths]

    def select(self, inputs: Sequence[str]) -> Self:
        return replace(self, training=self.training.loc[list(inputs)])

    def record(self, folder: Path) -> dict[str, Any]:
        lowest = {} if self.lowest is None else {"lowest": self.lowest}
        return {"kind": self.kind, "log2": self.log2, **self.training.to_dict(), **lowest}

    @classmethod
    def from_record(cls, record: Mapping[str, Any], inputs: Sequence[str], folder: Path) -> Self:
        stored = _Record.model_validate(record)
        training = stored_moments(stored.mean, stored.sd, inputs)
        return cls(stored.log2, training, lowest=stored.lowest)

    def save(self, files: PreparerFiles) -> None:
        write_tsv(self.training.reset_index(), files.table)
        description = {"kind": self.kind, "log2": self.log2, "notes": self.notes, "lowest": self.lowest}
        write_json(description, files.description)

    @classmethod
    def load(cls, files: PreparerFiles) -> Self:
        description = read_json(files.description)
        table = read_tsv(files.table).set_index("feature")
        return cls(description["log2"], table, description["notes"], description["lowest"])


def _summarise(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each row's mean, standard deviation and share of missing values, and whether it varies."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # rows with no value give NaN
        varies = np.nanmax(values, axis=1) > np.nanmin(values, axis=1)
        return np.nanmean(values, axis=1), np.nanstd(values, axis=1), np.isnan(values).mean(axis=1), varies


def _blocks(rows: int, columns: int) -> list[slice]:
    step = max(1, BLOCK_VALUES // columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _scale_note(take_log: bool, setting: bool | str) -> str:
    action = "log2 was taken, with values below 1 raised to 1" if take_log else "no logarithm was taken"
    if setting != "auto":
        return f"As chips.matrix.log2 says, {action}."
    return f"The training values {'do not look' if take_log else 'look'} like a log scale, so {action}."
