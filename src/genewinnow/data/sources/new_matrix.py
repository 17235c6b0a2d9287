"""Reads a matrix or the counts of new samples, whose orientation a model's inputs tell."""

from collections.abc import Sequence
from pathlib import Path

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.sources.chip_files import CEL_SUFFIX
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import is_cel
from genewinnow.formats.matrices.counts import read_counts
from genewinnow.formats.matrices.reader import Hints, as_matrix, open_sheet


def read_new_matrix(path: Path, inputs: Sequence[str], samples_in: str | None) -> FeatureMatrix:
    if path.is_dir() or _is_chip(path):
        raise GenewinnowError(
            f"{path} is no expression matrix, and the model was trained on one. Give a matrix that was "
            "summarised as the training data were."
        )
    hints = Hints(samples_in, features=inputs)
    return FeatureMatrix.of(as_matrix(open_sheet(path, hints), path, hints))


def read_new_counts(path: Path, genes: Sequence[str], samples_in: str | None) -> FeatureMatrix:
    if not path.is_dir() and _is_chip(path):
        raise GenewinnowError(f"{path} is a chip, and the model was trained on RNA-seq. Give raw counts.")
    return FeatureMatrix.of(read_counts(path, Hints(samples_in, features=genes)))


def _is_chip(path: Path) -> bool:
    return bool(CEL_SUFFIX.search(path.name)) or is_cel(path)
