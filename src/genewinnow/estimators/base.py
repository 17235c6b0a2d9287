"""What the estimators share: their parameters, and the way from X and y to `train`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from genewinnow.config.cohort import Source
from genewinnow.config.search import COMBINED
from genewinnow.config.settings import Settings, read_settings
from genewinnow.data.clinical.table import as_stored, standardise
from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.frames import frame_table
from genewinnow.formats.tables.reader import listed
from genewinnow.model.checks import checks_of, gross_only
from genewinnow.model.curve import SurvivalCurve
from genewinnow.model.screening import screen
from genewinnow.prepare.preparer import Work
from genewinnow.prepare.soundness import say
from genewinnow.prior.matching import resolve_prior
from genewinnow.prior.table import prior_section
from genewinnow.stats.outcome import Outcome
from genewinnow.training.prepared import Fold
from genewinnow.training.setup import Setup, z_by_feature
from genewinnow.training.train import Trained, train
from genewinnow.wording import counted

LARGEST = float(np.finfo(np.float32).max)
Passes = Sequence[Mapping[str, int]] | None


class Winnower(BaseEstimator):
    def __init__(
        self,
        *,
        grid: tuple[int, int] | None = None,
        tile: int | None = None,
        generations: int = 10,
        passes: Passes = None,
        clinical: Sequence[str] | None = None,
        adjust: bool = False,
        prior: Any = None,
        device: str = "auto",
        n_jobs: int = 1,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.grid = grid
        self.tile = tile
        self.generations = generations
        self.passes = passes
        self.clinical = clinical
        self.adjust = adjust
        self.prior = prior
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _classes(self, y: ArrayLike) -> Outcome:
        labels = validate_data(self, y=y)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            found = "1 class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise GenewinnowError(f"Only binary classification is supported. y holds {found}.")
        return Outcome.classes(classes == 1)

    def _train(self, X: ArrayLike, outcome: Outcome, names: Sequence[str], **models: Any) -> Trained:
        """The patients are in the order of their ids, as the workflow's are."""
        matrix, table = self._parts(X, reset=True)
        check_consistent_length(matrix.samples, outcome.event)
        self.mean_ = matrix.values.mean(axis=1, dtype=float)
        patients = pd.DataFrame(
            {
                "sample": matrix.samples,
                "set": "train",
                "label": outcome.label,
                "time": outcome.time,
                "event": outcome.event,
            }
        ).sort_values("sample")
        settings, source = self._settings(outcome, models), Source()
        described = standardise(table, source)
        clinical = as_stored(described.table, {"source": "X", "faults": described.faults})
        summary = {"kind": "matrix", "columns": {}}
        cohort = Cohort(summary, patients[["sample"]], clinical, matrix, pd.DataFrame(), source)
        work, prior = Work(Path(), effective_n_jobs(self.n_jobs)), self._prior(cohort, matrix, patients)
        setup = Setup(cohort, settings.method, None, work, self.device, z_by_feature(prior))
        trained = train(setup, Fold(patients, settings.seed), names)
        self.usage_ = trained.usage
        return trained

    def _prior(self, cohort: Cohort, matrix: FeatureMatrix, patients: pd.DataFrame) -> pd.DataFrame | None:
        given = self.prior
        if isinstance(given, np.ndarray | list):
            if np.shape(given) != matrix.features.shape:
                raise GenewinnowError(
                    f"As an array, `prior` needs a z for each of {len(matrix.features)} genes."
                )
            given = pd.Series(given, matrix.features)
        section, frame = prior_section(given)
        if not (rules := read_settings({"prior": section}).prior).table:
            return None
        table = rules.table if frame is None else frame
        return resolve_prior(table, rules.column, cohort, matrix, patients, cohort.annotation)

    def _parts(self, X: ArrayLike, reset: bool) -> tuple[FeatureMatrix, pd.DataFrame]:
        """The features, and a table of text with the clinical columns. A sample is named by its id's rank."""
        named = list(self.clinical or ())
        if named and not (isinstance(X, pd.DataFrame) and set(named) <= set(X.columns)):
            raise GenewinnowError(f"X must be a DataFrame with the `clinical` columns {listed(named)}.")
        if named:
            validate_data(self, X, reset=reset, skip_check_array=True)
            values = check_array((genes := X.drop(columns=named)), dtype=np.float64)  # type: ignore[union-attr]
            features = genes.columns.astype(str)
        else:
            values = validate_data(self, X, dtype=np.float64, reset=reset, ensure_min_samples=1 + reset)
            features = getattr(self, "feature_names_in_", [f"x{i}" for i in range(values.shape[1])])
        ids = np.array(list(map(str, X.index if isinstance(X, pd.DataFrame) else range(len(values)))))
        samples = pd.Index([f"{rank:09}" for rank in np.argsort(np.argsort(ids, kind="stable"))])
        table = pd.DataFrame(X)[named] if named else pd.DataFrame({"none": 0}, samples)
        matrix = FeatureMatrix(np.ascontiguousarray(values.T, np.float32), pd.Index(features), samples)
        return matrix, frame_table(table.set_axis(samples), "X")

    def _settings(self, outcome: Outcome, models: Mapping[str, Any]) -> Settings:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        gp = {
            name: np.asarray(getattr(self, name)).tolist()
            for name in ("grid", "tile", "generations", "adjust")
        }
        gp["passes"] = None if self.passes is None else [dict(rule) for rule in self.passes]
        gp["objective"] = "labels" if outcome.time is None else "survival"
        evaluate = {"clinical": list(self.clinical or ())}
        return read_settings({"seed": int(seed), "gp": gp, "models": models, "evaluate": evaluate})


class Predictor(Winnower):
    """An estimator that ends in one signature."""

    def __init__(
        self,
        model: str = "compact",
        *,
        n_genes: int | Literal["auto"] = 8,
        grid: tuple[int, int] | None = None,
        tile: int | None = None,
        generations: int = 10,
        passes: Passes = None,
        clinical: Sequence[str] | None = None,
        adjust: bool = False,
        prior: Any = None,
        device: str = "auto",
        n_jobs: int = 1,
        random_state: int | np.random.RandomState | None = 1,
    ) -> None:
        self.model = model
        self.n_genes = n_genes
        super().__init__(
            grid=grid,
            tile=tile,
            generations=generations,
            passes=passes,
            clinical=clinical,
            adjust=adjust,
            prior=prior,
            device=device,
            n_jobs=n_jobs,
            random_state=random_state,
        )

    def _fit(self, X: ArrayLike, outcome: Outcome) -> None:
        size = np.asarray(self.n_genes).tolist()
        models = self._train(X, outcome, [self.model], headline=self.model, compact_inputs=size).models
        self.signature_ = signature = models.get(COMBINED, models[self.model])
        self.inputs_, self.threshold_ = signature.inputs, signature.threshold
        self.formula_ = list(signature.formulas) if signature.is_vote else signature.formulas[0]
        self.linear_ = dict(signature.linear)

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "signature_")
        (matrix, table), signature = self._parts(X, reset=False), self.signature_
        clinical, faults = None, [""] * len(table)
        if signature.clinical:
            clinical, faults = signature.clinical.read(table.set_axis(matrix.samples), impute=True)
        scores, warnings = screen(signature, gross_only(checks_of(signature)), matrix, clinical).without(
            faults
        )
        unsound = [row for row in np.flatnonzero(np.isnan(scores)) if warnings[row] != say("undefined")]
        if unsound:
            first = X.index[unsound[0]] if isinstance(X, pd.DataFrame) else unsound[0]
            raise GenewinnowError(
                f"X is unlike the training data in {counted(len(unsound), 'sample')}, such as {first}. "
                f"{warnings[unsound[0]]} `signature_.predict` scores the others."
            )
        return scores

    @property
    def _curve(self) -> SurvivalCurve:
        assert self.signature_.curve is not None
        return self.signature_.curve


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
