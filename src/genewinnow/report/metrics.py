"""The rows of a metrics table, by name."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from genewinnow.stats.intervals import Estimate


class Metrics:
    def __init__(self, table: pd.DataFrame) -> None:
        self._found: dict[tuple[Any, ...], Estimate] = {}
        columns = ["model", "set", "metric", "horizon", *Estimate._fields]
        for row in table.reindex(columns=columns).fillna({"note": ""}).to_numpy():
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
