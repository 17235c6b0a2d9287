"""What the estimators share: their parameters, and the way from X and y to a search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from genewinnow.backends import Backend, choose_backend
from genewinnow.config.search import Plan
from genewinnow.config.settings import read_settings
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.outcome import Outcome
from genewinnow.errors import GenewinnowError
from genewinnow.search.gp.engine import DEVICE_CHECK
from genewinnow.search.objective import Objective
from genewinnow.search.signature import Signature

SMALL_SEARCH = ({"runs": 4, "min_uses": 2}, {"runs": 4, "top": 8})
LARGEST = float(np.finfo(np.float32).max)
Passes = Sequence[Mapping[str, int]] | None


class Winnower(BaseEstimator):
    def __init__(
        self,
        *,
        grid: tuple[int, int] = (256, 256),
        tile: int = 32,
        generations: int = 10,
        passes: Passes = None,
        device: str = "auto",
        n_jobs: int = 1,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.grid = grid
        self.tile = tile
        self.generations = generations
        self.passes = passes
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _learn_classes(self, X: ArrayLike, y: ArrayLike) -> tuple[FeatureMatrix, Objective]:
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            found = "1 class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise GenewinnowError(f"Only binary classification is supported. y holds {found}.")
        self.mean_ = values.mean(axis=0)
        return self._centred(values), Objective(Outcome.classes(classes == 1))

    def _learn_times(self, X: ArrayLike, y: ArrayLike) -> tuple[FeatureMatrix, Objective]:
        values, outcome = validate_data(self, X, dtype=np.float64, ensure_min_samples=2), survival_outcome(y)
        check_consistent_length(values, outcome.event)
        self.mean_ = values.mean(axis=0)
        return self._centred(values), Objective(outcome)

    def _centred(self, values: np.ndarray) -> FeatureMatrix:
        deviations = np.ascontiguousarray((values - self.mean_).T, dtype=np.float32)
        return FeatureMatrix(deviations, self._names(), pd.RangeIndex(len(values)))

    def _names(self) -> pd.Index:
        return pd.Index(getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]))

    def _plan(self, **models: Any) -> Plan:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        gp = {
            "grid": np.asarray(self.grid).tolist(),
            "tile": int(self.tile),
            "generations": int(self.generations),
            "passes": [dict(rule) for rule in (SMALL_SEARCH if self.passes is None else self.passes)],
        }
        settings = read_settings({"seed": int(seed), "gp": gp, "models": models})
        return Plan.of(settings.gp, settings.gp, settings.models, settings.seed)

    def _backend(self) -> Backend:
        return choose_backend(self.device, effective_n_jobs(self.n_jobs), DEVICE_CHECK)


class Predictor(Winnower):
    """An estimator that ends in one signature."""

    def __init__(
        self,
        model: str = "compact",
        *,
        grid: tuple[int, int] = (256, 256),
        tile: int = 32,
        generations: int = 10,
        passes: Passes = None,
        device: str = "auto",
        n_jobs: int = 1,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.model = model
        super().__init__(
            grid=grid,
            tile=tile,
            generations=generations,
            passes=passes,
            device=device,
            n_jobs=n_jobs,
            random_state=random_state,
        )

    def _keep(self, signature: Signature, usage: list[pd.DataFrame]) -> None:
        self._fitted, self.usage_ = signature, usage
        self.inputs_, self.threshold_ = signature.inputs, signature.threshold
        self.formula_ = list(signature.formulas) if signature.is_vote else signature.formulas[0]
        self.linear_ = dict(signature.linear)

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "formula_")
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return self._fitted.score(self._centred(values))


def survival_outcome(y: ArrayLike) -> Outcome:
    """From a structured array of an event and a time, in either order."""
    records = np.asarray(y)
    names = records.dtype.names or ()
    fields = {records[name].dtype.kind: records[name] for name in names}
    if records.ndim != 1 or len(names) != 2 or "".join(sorted(fields)) not in ("bf", "bi", "bu"):
        raise GenewinnowError(
            "y must be a structured array with two fields: whether the event was seen, as a boolean, and the "
            "time. Make it with sksurv.util.Surv.from_arrays(event, time) or numpy.rec.fromarrays."
        )
    event, time = (fields[kind] for kind in sorted(fields))
    if (wrong := np.flatnonzero(~np.isfinite(time) | (time < 0))).size:
        raise GenewinnowError(f"y[{wrong[0]}] has the time {time[wrong[0]]}. Give times of 0 or more.")
    if not event.any():
        raise GenewinnowError("y holds no event, as all its times are censored. True must mean an event.")
    return Outcome.survival(time, event)
