"""A matrix on disk: a folder of matrix.npy (features × samples, float32), features.tsv and samples.tsv."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.data.files import MatrixFiles
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.reader import Matrix, read_matrix
from genewinnow.formats.output import read_tsv, write_array, write_tsv
from genewinnow.wording import listed


@dataclass(frozen=True)
class FeatureMatrix:
    values: np.ndarray  # features × samples
    features: pd.Index
    samples: pd.Index
    ids: Mapping[str, str] = field(default_factory=dict)  # by feature: its other names in the user's file

    @classmethod
    def open(cls, place: MatrixFiles | Path) -> "FeatureMatrix":
        """The values are memory-mapped, so only what is used is read."""
        files = MatrixFiles.under(place) if isinstance(place, Path) else place
        features = read_tsv(files.features, ("feature", "ids")).set_index("feature")
        return cls(
            np.load(files.values, mmap_mode="r"),
            features.index,
            pd.Index(read_tsv(files.samples)["sample"]),
            features["ids"].dropna().to_dict() if "ids" in features else {},
        )

    @classmethod
    def read(
        cls, path: Path, sample_ids: Iterable[str] | None = None, samples_in: str | None = None
    ) -> "FeatureMatrix":
        """A user's file, as `read_matrix` reads it."""
        return cls.of(read_matrix(path, sample_ids, samples_in))

    @classmethod
    def of(cls, read: Matrix) -> "FeatureMatrix":
        return cls(read.values, read.features, read.samples, read.ids)

    def save(self, place: MatrixFiles | Path) -> None:
        files = MatrixFiles.under(place) if isinstance(place, Path) else place
        write_array(np.asarray(self.values, dtype=np.float32), files.values)
        save_names(files, self.features, self.samples, self.ids)

    def select(
        self, features: Sequence[str] | None = None, samples: Sequence[str] | None = None
    ) -> "FeatureMatrix":
        """The named rows and columns, in the order given. None stands for all."""
        values, kept_features, kept_samples = self.values, self.features, self.samples
        if features is not None:
            rows = self.feature_positions(features)
            values, kept_features = values[rows], self.features[rows]
        if samples is not None:
            columns = self.sample_positions(samples)
            values, kept_samples = np.take(values, columns, axis=1), self.samples[columns]
        return FeatureMatrix(np.asarray(values), kept_features, kept_samples, self.ids)

    def feature_positions(self, features: Sequence[str]) -> np.ndarray:
        return _positions(self.features, features, "features")

    def sample_positions(self, samples: Sequence[str]) -> np.ndarray:
        return _positions(self.samples, samples, "samples")

    def padded(self, features: pd.Index) -> "FeatureMatrix":
        """These features, of which any that it lacks is 0: the average, once prepared."""
        if features.equals(self.features):
            return self
        rows = self.features.get_indexer(features)
        values = np.zeros((len(features), len(self.samples)), self.values.dtype)
        values[rows >= 0] = self.values[rows[rows >= 0]]
        return FeatureMatrix(values, features, self.samples)


def save_names(
    files: MatrixFiles, features: Sequence[str], samples: Sequence[str], ids: Mapping[str, str] | None = None
) -> None:
    """For a writer that streams matrix.npy itself."""
    others = {"ids": [ids.get(name) for name in features]} if ids else {}
    write_tsv(pd.DataFrame({"feature": features, **others}), files.features)
    write_tsv(pd.DataFrame({"sample": samples}), files.samples)


def _positions(known: pd.Index, wanted: Sequence[str], what: str) -> np.ndarray:
    if isinstance(wanted, pd.Index) and known.equals(wanted):
        return np.arange(len(known))
    positions = known.get_indexer(wanted)
    if (positions < 0).any():
        absent = [str(name) for name, position in zip(wanted, positions, strict=True) if position < 0]
        raise GenewinnowError(
            f"The data lack {len(absent)} of the {len(wanted)} {what} needed: {listed(absent, 8)}"
        )
    return positions
