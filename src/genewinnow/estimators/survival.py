"""A signature for censored times, with the interface of scikit-survival's models."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from lifelines.utils import concordance_index
from numpy.typing import ArrayLike

from genewinnow.errors import GenewinnowError
from genewinnow.estimators.base import LARGEST, Predictor, survival_outcome
from genewinnow.search.calibration import out_of_fold_scores, with_curves
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.search import search


@dataclass(frozen=True, eq=False)
class SurvivalFunction:
    """One sample's chance of surviving: 1 before the first of the times `x`, and `y[i]` from `x[i]` on."""

    x: np.ndarray
    y: np.ndarray

    def __call__(self, times: ArrayLike) -> np.ndarray:
        """The chance at a time, or at each of several."""
        return np.r_[1.0, self.y][np.searchsorted(self.x, np.asarray(times), "right")]


class WinnowSurvival(Predictor):
    """Finds a prognostic signature, and a survival curve that is calibrated by an inner cross-validation.

    Parameters
    ----------
    model : {"compact", "committee", "paper"}, default="compact"
        A formula of up to 8 features, a vote of many formulas with a linear part, or one evolved program.
    grid : (int, int), default=(256, 256)
        The width and height of the population. The default suits some thousands of features.
    tile : int, default=32
        The side of the squares whose best program is recorded.
    generations : int, default=10
        Generations bred after the random first one.
    passes : list of dict, default=None
        The winnowing passes, each with `runs` and with `min_uses` or `top`. None stands for
        ``[{"runs": 4, "min_uses": 2}, {"runs": 4, "top": 8}]``.
    device : {"auto", "cpu", "cuda"}, default="auto"
        Where the search runs. It changes no result.
    n_jobs : int, default=1
        Threads; -1 for all. It changes no result.
    random_state : int, RandomState or None, default=1
        Decides every random choice.

    Attributes
    ----------
    formula_ : str, or list of str for the committee
        Over centred features, named as the columns of X or else x0, x1, ...
    linear_ : dict
        The weights of the features that the committee adds to its vote. Empty for other models.
    inputs_ : list of str
        The features that the model uses.
    threshold_ : float
        The score from which the risk is high.
    unique_times_ : ndarray of shape (n_times,)
        Where the survival functions step. The last is the end of the training samples' follow-up.
    mean_ : ndarray of shape (n_features,)
        The training means, on which the features are centred.
    usage_ : list of DataFrame
        For each pass: feature, uses, kept.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for the signature, and fit its curve.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            On a log scale, with no missing value.
        y : structured array of shape (n_samples,)
            Whether the event was seen, as a boolean, and the time, as in scikit-survival.

        Returns
        -------
        self : WinnowSurvival
        """
        plan, backend = self._plan(headline=self.model), self._backend()
        training, objective = self._learn_times(X, y)
        found = search(training, objective, plan, backend, [self.model])
        inner = out_of_fold_scores(training, objective, plan, backend, [self.model], found.pairs)
        self._keep(with_curves(found.signatures, training, objective.outcome, inner)[self.model], found.usage)
        self.unique_times_ = np.array(self._curve.times)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Score samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Higher is worse. They are finite: an undefined score gives `threshold_`.
        """
        return np.nan_to_num(self._scores(X).clip(-LARGEST, LARGEST), nan=self.threshold_)

    def predict_survival_function(self, X: ArrayLike, return_array: bool = False) -> np.ndarray:
        """Give each sample's chance of surviving, by time.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.
        return_array : bool, default=False
            Whether to return the chances at `unique_times_` in place of functions.

        Returns
        -------
        survival : ndarray of shape (n_samples,) or (n_samples, n_times)
            Step functions, to be called with times in the unit of y. They have the attributes `x` and `y`,
            and stay level beyond the training samples' follow-up.
        """
        scores = self.predict(X)
        chances = np.column_stack([self._curve.survival(scores, time) for time in self.unique_times_])
        return (
            chances if return_array else np.array([SurvivalFunction(self.unique_times_, y) for y in chances])
        )

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Measure how well the scores order the times.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.
        y : structured array of shape (n_samples,)
            Whether the event was seen, as a boolean, and the time, as in scikit-survival.

        Returns
        -------
        c_index : float
            Harrell's concordance index: 0.5 is chance, and 1 is perfect.
        """
        outcome = survival_outcome(y)
        try:
            return float(concordance_index(outcome.time, -self.predict(X), outcome.event))
        except ZeroDivisionError:
            raise GenewinnowError(
                "No sample in y outlasts another's event, so there is no C-index."
            ) from None

    @property
    def _curve(self) -> SurvivalCurve:
        assert self._fitted.curve is not None
        return self._fitted.curve
