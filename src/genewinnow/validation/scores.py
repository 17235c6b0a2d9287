"""Models' scores of some samples, with the curves that turn them into chances of surviving."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv
from genewinnow.model.curve import INCIDENCE, SURVIVAL, Scale, SurvivalCurve, chance_column
from genewinnow.model.signature import Signature, risk_groups
from genewinnow.training.prepared import Prepared

CHANCE_POOR = "chance_poor"  # in place of survival, with two classes
OFFSET = "competing_offset"  # what a model's clinical terms add to the competing events' log hazard
CURVE = "curve"


class ScoreFiles(NamedTuple):
    table: Path
    curves: Path


class Scored(NamedTuple):
    score: np.ndarray  # of all samples
    threshold: float
    curve: SurvivalCurve | None


@dataclass(frozen=True)
class Scores:
    table: pd.DataFrame  # sample, model, score, risk, and scaled_score in the training patients' deviations
    curves: dict[str, SurvivalCurve | None]

    @classmethod
    def of(cls, data: Prepared, models: Mapping[str, Scored]) -> "Scores":
        tables = []
        for name, (score, threshold, curve) in models.items():
            table = pd.DataFrame({"sample": data.features.samples, "model": name, "score": score}).assign(
                risk=risk_groups(score, threshold), scaled_score=Scale.of(score[data.columns])(score)
            )
            if curve and curve.needs_terms:
                table[OFFSET] = curve.offset(data.covariates)
            tables.append(table)
        return cls(pd.concat(tables), {name: model.curve for name, model in models.items()})

    @classmethod
    def by(cls, data: Prepared, models: Mapping[str, Signature]) -> "Scores":
        scored = {}
        for name, model in models.items():
            score = model.score(data.features.padded(pd.Index(model.inputs)), data.clinical)
            scored[name] = Scored(score, model.threshold, model.curve)
        return cls.of(data, scored)

    def joined(self, other: "Scores") -> "Scores":
        """A name that both have stays ours."""
        added = other.table[~other.table["model"].isin(self.curves)]
        return Scores(pd.concat([self.table, added]), other.curves | self.curves)

    def only(self, samples: Iterable[str]) -> "Scores":
        return Scores(self.table[self.table["sample"].isin(samples)], self.curves)

    def predictions(self, horizons: Sequence[float]) -> pd.DataFrame:
        """The table, with each horizon's chances where there is a curve."""
        tables = []
        for name, own in self.table.groupby("model", sort=False):
            score, chances = own["score"].to_numpy(), {}
            if curve := self.curves[name]:
                chances = (
                    curve.chances(score, horizons, own[OFFSET].to_numpy() if curve.needs_terms else None)
                    if curve.times
                    else {CHANCE_POOR: curve.risk(score, 0)}
                )
            tables.append(own.assign(**chances))
        return pd.concat(tables, ignore_index=True).drop(columns=OFFSET, errors="ignore")

    def save(self, files: ScoreFiles) -> None:
        write_tsv(self.table, files.table)
        write_json({name: curve and asdict(curve) for name, curve in self.curves.items()}, files.curves)

    @classmethod
    def open(cls, files: ScoreFiles) -> "Scores":
        curves = TypeAdapter(dict[str, SurvivalCurve | None]).validate_python(read_json(files.curves))
        return cls(read_tsv(files.table, ("sample", "model")), curves)


def with_curves(predictions: pd.DataFrame, sources: Sequence[Scores]) -> pd.DataFrame:
    """Each row with the curve that gave it, for `risks_by_time`. Both are in the order of their repeats."""

    def numbered(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(turn=table.groupby(["sample", "model"]).cumcount())

    parts = (
        own.table.reindex(columns=["sample", "model", OFFSET]).assign(
            **{CURVE: [own.curves[name] for name in own.table["model"]]}
        )
        for own in sources
    )
    return numbered(predictions).merge(numbered(pd.concat(parts)), "left").drop(columns="turn")


def risks_by_time(patients: pd.DataFrame, times: np.ndarray) -> np.ndarray:
    """Patients × times, each by the curve of their own fold."""
    risks, owners = np.empty((len(patients), len(times))), np.array(list(map(id, patients[CURVE])))
    for who in (owners == owner for owner in np.unique(owners)):
        curve, own = patients[CURVE][who].iloc[0], patients[who]
        risks[who] = curve.risk(own["score"].to_numpy(), times, own[OFFSET].fillna(0).to_numpy())
    return risks


def predicted_risk(patients: pd.DataFrame, years: float) -> np.ndarray | str | None:
    """From the columns that `Scores.predictions` adds, if it did; or why they cannot be judged."""
    if CHANCE_POOR in patients:
        return patients[CHANCE_POOR].to_numpy()
    survival, incidence = (chance_column(kind, years) for kind in (SURVIVAL, INCIDENCE))
    if survival not in patients:
        return None
    if incidence in patients and "competing" not in patients:
        return "the model allows for competing events, and this cohort has no competing_value to tell them by"
    risk = patients[incidence].to_numpy() if incidence in patients else 1 - patients[survival].to_numpy()
    if not (late := np.isnan(risk)).any():
        return risk
    whose = "the training patients" if late.all() else "some folds' training patients"
    return f"the horizon lies beyond the follow-up of {whose}"
