"""A frozen model: all that it takes to score a new sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.gp.formula import Formula, evaluate, inputs_of
from genewinnow.search.gp.parsing import parse
from genewinnow.search.gp.votes import Vote

if TYPE_CHECKING:
    from genewinnow.prepare.preparer import Inputs, Preparer

MOST_MISSING = 0.5  # the share of a model's inputs that a sample may lack and still be scored


@dataclass(frozen=True)
class Signature:
    """A higher score is worse, and a score at or above the threshold is high risk."""

    name: str
    formulas: Sequence[str]
    threshold: float = 0.0
    is_vote: bool = False
    linear: Mapping[str, float] = field(default_factory=dict)  # weights of features, added to a vote
    preparer: "Preparer | None" = None  # how measurements become the inputs
    curve: SurvivalCurve | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # for people; no score depends on it

    @classmethod
    def from_formula(cls, name: str, text: str) -> Self:
        parse(text)
        return cls(name, [text])

    def tree_of(self, text: str) -> Formula:
        return parse(text)

    @cached_property
    def trees(self) -> list[Formula]:
        return [self.tree_of(text) for text in self.formulas]

    @cached_property
    def vote(self) -> Vote:
        return Vote(self.formulas, self.tree_of)

    @cached_property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([*self.vote.inputs, *self.linear]))

    @property
    def timed_curve(self) -> SurvivalCurve | None:
        """The curve, unless it is of two classes."""
        return self.curve if self.curve and self.curve.times else None

    def score(self, features: FeatureMatrix) -> np.ndarray:
        """A formula's value (NaN where undefined), or the share that votes poor plus the linear part."""
        if not self.is_vote:
            used = inputs_of(self.trees[0])
            rows = dict(zip(used, features.select(used).values, strict=True))
            return np.zeros(len(features.samples)) + evaluate(self.trees[0], rows)
        weights = np.fromiter(self.linear.values(), float)[:, None]
        # Summed feature by feature, so that no sample's score depends on the others or on the BLAS.
        terms = np.cumsum(weights * features.select(list(self.linear)).values, axis=0)
        return self.vote.share(features) + terms[-1:].sum(axis=0)

    def risk(self, scores: np.ndarray) -> np.ndarray:
        return risk_groups(scores, self.threshold)

    def predictions(self, features: FeatureMatrix, horizons: Sequence[float] = ()) -> pd.DataFrame:
        return prediction_table(features.samples, self.score(features), self.threshold, self.curve, horizons)

    def predict(self, inputs: "Inputs", horizons: Sequence[float] = ()) -> pd.DataFrame:
        """The `predictions` of samples from elsewhere, and last a warning for each, which may be empty.

        A sample that lacks most inputs has no score, and one with no score has no survival.
        """
        samples, needed = inputs.matrix.samples, len(self.inputs)
        lacking = np.zeros(len(samples), int)
        if inputs.gaps is not None:
            lacking = inputs.gaps.padded(pd.Index(self.inputs)).values.sum(axis=0)
        scores = np.where(lacking > MOST_MISSING * needed, np.nan, self.score(inputs.matrix))
        table = prediction_table(samples, scores, self.threshold, self.curve, horizons)
        table.loc[np.isnan(scores), table.columns.str.startswith("survival_")] = np.nan
        warnings = [
            f"{_doubt(score, count, needed)} {inputs.sample_warnings.get(sample, '')}".strip()
            for sample, score, count in zip(samples, scores, lacking, strict=True)
        ]
        return table.assign(warning=warnings)


def _doubt(score: float, lacking: int, needed: int) -> str:
    gaps = f"It lacks {lacking:,} of the {needed:,} inputs"
    if lacking > MOST_MISSING * needed:
        return f"{gaps}, so it has no score."
    undefined = "The formula is undefined for it." * bool(np.isnan(score))
    return f"{gaps}; the average stands in. {undefined}".strip() if lacking else undefined


def risk_groups(scores: np.ndarray, threshold: float) -> np.ndarray:
    return np.select([scores >= threshold, scores < threshold], ["high", "low"], "undefined")


def survival_column(years: float) -> str:
    return f"survival_{years:g}"


def prediction_table(
    samples: pd.Index,
    scores: np.ndarray,
    threshold: float,
    curve: SurvivalCurve | None,
    horizons: Sequence[float],
) -> pd.DataFrame:
    """Sample, score, risk and, given a curve, the survival at each horizon."""
    chances = {survival_column(years): curve.survival(scores, years) for years in horizons} if curve else {}
    return pd.DataFrame(
        {"sample": samples, "score": scores, "risk": risk_groups(scores, threshold), **chances}
    )
