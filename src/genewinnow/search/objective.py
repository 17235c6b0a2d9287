"""What the search is rewarded for: putting each training patient on their side of 0, by weight."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.answers import MAX_WEIGHT, Answers
from genewinnow.stats.likelihood import Loss, fit, loss_of
from genewinnow.stats.outcome import Outcome

CLINICAL_RIDGE = 0.01  # keeps the weight of a category with no events finite


@dataclass(frozen=True)
class Objective:
    """With times, a patient's martingale residual gives their side and its size their weight.

    With two classes, each class weighs the same, which is the paper's balanced accuracy.
    """

    outcome: Outcome
    offset: np.ndarray | None = None  # the clinical model's score, when the search is for what adds to it
    prior: pd.Series | None = None  # z-scores from other patients, by feature

    @classmethod
    def of(
        cls, outcome: Outcome, kind: str, covariates: np.ndarray | None = None, prior: pd.Series | None = None
    ) -> Self:
        """`kind` is labels or survival. `covariates` (terms × patients) are those to adjust for."""
        if kind == "survival" and outcome.time is None:
            raise GenewinnowError(
                "gp.objective is survival, which needs a time and an event for every training patient, and "
                "at least one event. Check cohort.columns, or set `objective: labels`."
            )
        learnt = outcome if kind == "survival" else outcome.as_classes()
        return cls(
            learnt, None if covariates is None else clinical_weights(covariates, learnt) @ covariates, prior
        )

    def __getitem__(self, who: np.ndarray) -> Self:
        return replace(
            self, outcome=self.outcome[who], offset=None if self.offset is None else self.offset[who]
        )

    @cached_property
    def loss(self) -> Loss:
        return loss_of(self.outcome, self.offset)

    @cached_property
    def residuals(self) -> np.ndarray:
        """Positive for patients who did worse than expected. They sum to 0 in each stratum."""
        return self.loss.residuals().round(9)  # so that no last bit of a library decides a side or a weight

    @cached_property
    def answers(self) -> Answers:
        poor, size = self.residuals > 0, np.abs(self.residuals)
        largest = np.where(poor, size[poor].max(initial=0), size[~poor].max(initial=0))
        weight = np.rint(MAX_WEIGHT * size / np.maximum(largest, 1e-300)).astype(np.int64)
        for side in (poor, ~poor):  # equal weights become 1
            weight[side] //= max(np.gcd.reduce(weight[side]), 1)
        return Answers(poor, weight)


def clinical_weights(covariates: np.ndarray, outcome: Outcome) -> np.ndarray:
    """The clinical model: a Cox or logistic regression on standardised columns, terms × patients."""
    return fit(covariates, loss_of(outcome), CLINICAL_RIDGE).weights
