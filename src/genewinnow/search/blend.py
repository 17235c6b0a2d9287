"""What is learnt from the training patients beside the vote. Both `committee` and `compact` come from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from genewinnow.search.objective import Objective
from genewinnow.search.ridge import Ridge, fit_ridge
from genewinnow.search.space import Space
from genewinnow.search.terms.term import Term


@dataclass(frozen=True)
class Blend:
    ridge: Ridge
    terms: Sequence[Term]
    term_values: np.ndarray  # × patients
    objective: Objective

    @classmethod
    def of(cls, space: Space, also: np.ndarray, objective: Objective, terms: Sequence[Term] = ()) -> Self:
        """The ridge sees the space's rows, and those in `also`."""
        training = space.training
        own = np.array([training.features.get_loc(name) for term in terms for name in term.inputs], int)
        screen = space.screen(np.append(also, own))
        values = np.array([term.values(training) for term in terms]).reshape(-1, len(training.samples))
        places = np.flatnonzero(np.isin(screen.rows, own)).tolist()
        return cls(fit_ridge(space, screen, objective, values, places), terms, values, objective)

    @cached_property
    def features(self) -> pd.Index:
        return self.ridge.space.training.features[self.ridge.screen.rows]

    def details(self, funnel: dict[str, int]) -> dict[str, Any]:
        space = self.ridge.space
        stages = {"all features": len(space.spreads)} | funnel
        found = {"funnel": list(map(list, stages.items())), "terms": [term.record() for term in self.terms]}
        if self.objective.prior is None or space.prior is None:
            return found
        known = int(np.isfinite(space.prior[self.ridge.screen.rows]).sum())
        return found | {"prior": {"weight": round(self.ridge.prior_weight, 3) + 0.0, "features": known}}


def threshold(scores: np.ndarray, objective: Objective) -> float:
    """Half way between the two classes' means or, with times, the median."""
    poor = objective.outcome.event
    middle = (scores[poor].mean() + scores[~poor].mean()) / 2 if objective.outcome.time is None else None
    return round(float(np.median(scores) if middle is None else middle), 4) + 0.0  # never -0
