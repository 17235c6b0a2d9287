"""Models' scores of some samples, with the curves that turn them into chances of surviving."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.signature import risk_groups, survival_column

CHANCE_POOR = "chance_poor"  # in place of survival, with two classes


class ScoreFiles(NamedTuple):
    table: Path
    curves: Path


class Scored(NamedTuple):
    score: np.ndarray
    threshold: float
    curve: SurvivalCurve


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # sample, model, score, risk
    curves: dict[str, SurvivalCurve]

    @classmethod
    def of(cls, samples: pd.Index, models: dict[str, Scored]) -> "Scores":
        tables = (
            pd.DataFrame(
                {"sample": samples, "model": name, "score": score, "risk": risk_groups(score, threshold)}
            )
            for name, (score, threshold, _) in models.items()
        )
        return cls(pd.concat(tables), {name: model.curve for name, model in models.items()})

    def joined(self, other: "Scores") -> "Scores":
        """A name that both have stays ours."""
        added = other.table[~other.table["model"].isin(self.curves)]
        return Scores(pd.concat([self.table, added]), other.curves | self.curves)

    def only(self, samples: Iterable[str]) -> "Scores":
        return Scores(self.table[self.table["sample"].isin(samples)], self.curves)

    def predictions(self, horizons: Sequence[float]) -> pd.DataFrame:
        """The table, with each horizon's survival, and the score in the training patients' deviations."""
        tables = []
        for name, own in self.table.groupby("model", sort=False):
            curve, score = self.curves[name], own["score"].to_numpy()
            chances = {survival_column(years): curve.survival(score, years) for years in horizons}
            chances = chances if curve.times else {CHANCE_POOR: 1 - curve.survival(score, 0)}
            tables.append(own.assign(**chances, scaled_score=curve.scale(score)))
        return pd.concat(tables, ignore_index=True)

    def save(self, files: ScoreFiles) -> None:
        write_tsv(self.table, files.table)
        write_json({name: asdict(curve) for name, curve in self.curves.items()}, files.curves)

    @classmethod
    def open(cls, files: ScoreFiles) -> "Scores":
        curves = TypeAdapter(dict[str, SurvivalCurve]).validate_python(read_json(files.curves))
        return cls(read_tsv(files.table, ("sample", "model")), curves)


def predicted_risk(patients: pd.DataFrame, years: float) -> np.ndarray:
    """From the columns that `Scores.predictions` adds."""
    return (
        patients[CHANCE_POOR] if CHANCE_POOR in patients else 1 - patients[survival_column(years)]
    ).to_numpy()
