"""Reads a run's result files for the page."""

import base64
import io
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from genewinnow.evaluate.estimate import Estimate
from genewinnow.formats.output import read_json, read_tsv

NAME_COLUMNS = (
    *("sample", "duplicate_of", "chip_type", "model", "feature", "probe_set", "probe_number", "gene"),
    *("x", "y", "z", "x_gene", "y_gene", "z_gene", "fold", "cohort", "variable", "level"),
)
WIDEST_PICTURE = 1400


class Results:
    """Names are relative to the run's folder."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self.folder = folder
        self.names = [
            file.relative_to(folder) for file in dict.fromkeys(files) if file.is_relative_to(folder)
        ]

    def matching(self, pattern: str) -> list[str]:
        """Only this run's own files match, never those that an earlier config left in the folder."""
        depth = len(Path(pattern).parts)
        return [name.as_posix() for name in self.names if len(name.parts) == depth and name.match(pattern)]

    def exists(self, name: str) -> bool:
        return (self.folder / name).exists()

    def table(self, name: str) -> pd.DataFrame:
        return read_tsv(self.folder / name, text=NAME_COLUMNS)

    def text_table(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / name, sep="\t", dtype=str, keep_default_na=False)

    def json(self, name: str) -> Any:
        return read_json(self.folder / name)

    @cached_property
    def annotation(self) -> pd.DataFrame:
        return self.table("features/annotation.tsv").drop_duplicates("feature").set_index("feature")

    def metrics(self, name: str) -> "Metrics":
        return Metrics(self.table(name))

    def picture(self, name: str) -> str:
        """The picture as a data address, so that the page needs no other file."""
        path = self.folder / name
        kind, content = ("svg+xml", path.read_bytes()) if path.suffix == ".svg" else ("webp", _shrunk(path))
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


class Metrics:
    """The rows of a metrics.tsv, by name."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._found: dict[tuple[Any, ...], Estimate] = {}
        for row in table.fillna({"note": ""})[
            ["model", "set", "metric", "horizon", *Estimate._fields]
        ].to_numpy():
            for key in (tuple(row[:4]), (*row[:3], None)):
                self._found.setdefault(key, Estimate(*row[4:]))
        self.models = list(table["model"].unique())

    def get(
        self, model: str, metric: str, patients: str = "held_out", horizon: float | None = None
    ) -> Estimate | None:
        """By default at the first horizon."""
        return self._found.get((model, patients, metric, horizon))

    def has(self, columns: Iterable[tuple[str, str]], metric: str, horizon: float | None = None) -> bool:
        """Whether any (model, set) has a number, or a reason for lacking one."""
        return any(self.get(model, metric, patients, horizon) for model, patients in columns)


def _shrunk(path: Path) -> bytes:
    with Image.open(path) as image:
        image.thumbnail((WIDEST_PICTURE, 2 * WIDEST_PICTURE))
        image.convert("RGB").save(content := io.BytesIO(), "webp", quality=85, method=2)
    return content.getvalue()
