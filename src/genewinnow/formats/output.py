"""Writes result files whole or not at all, and reads our own tables back."""

import hashlib
import json
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from genewinnow.errors import GenewinnowError

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to; it takes the name `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        if partial.is_dir() and path.is_dir():
            shutil.rmtree(path)
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A temporary folder on the results' disk, named so that the run after a kill removes it."""
    with TemporaryDirectory(prefix=f".partial-{os.getpid()}-", dir=path.parent) as folder:
        yield Path(folder)


def write_text(text: str, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_array(values: np.ndarray, path: Path) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.save(file, values, allow_pickle=False)


def write_tsv(table: "pd.DataFrame", path: Path) -> None:
    """A missing value is an empty cell."""
    with atomic(path) as partial:
        table.to_csv(partial, sep="\t", index=False, lineterminator="\n")


def read_tsv(path: Path, text: Sequence[str] = ("sample", "feature", "batch")) -> "pd.DataFrame":
    """A table that `write_tsv` wrote. The `text` columns keep ids such as 007 and NA as they are."""
    import pandas as pd  # jobs that read no table start faster without it

    return pd.read_csv(
        path,
        sep="\t",
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        low_memory=False,
    )


def write_json(content: Any, path: Path) -> None:
    """NumPy values become plain ones, and numbers that JSON lacks become null."""
    write_text(json.dumps(_plain(content), indent=1, ensure_ascii=False) + "\n", path)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise GenewinnowError(f"{path} is not valid JSON ({error}). Is it the right file?") from None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
