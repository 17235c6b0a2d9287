"""A signature for censored times, with the interface of scikit-survival's models."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genewinnow.errors import GenewinnowError
from genewinnow.estimators.base import LARGEST, Predictor, survival_outcome
from genewinnow.stats.concordance import Concordance


@dataclass(frozen=True, eq=False)
class StepFunction:
    """`start` before the first of the times `x`, and `y[i]` from `x[i]` on."""

    x: np.ndarray
    y: np.ndarray
    start: float

    def __call__(self, times: ArrayLike) -> np.ndarray:
        """The value at a time, or at each of several. As in scikit-survival, none may lie beyond `x`."""
        if np.any(np.asarray(times) > self.x[-1]):
            raise ValueError(
                f"The training samples were followed until {self.x[-1]:g}; ask for no later time."
            )
        return np.r_[self.start, self.y][np.searchsorted(self.x, np.asarray(times), "right")]


class WinnowSurvival(Predictor):
    """Finds a prognostic signature, and a survival curve that is calibrated by an inner cross-validation.

    Parameters
    ----------
    model : {"compact", "committee", "paper"}, default="compact"
        A short formula, a vote of many formulas with a linear part, or one evolved program.
    n_genes : int or "auto", default=8
        The most features in the compact formula: 1 to 100, or "auto" to choose among the training samples.
    grid : (int, int), default=None
        The width and height of the population. By default it is fitted to the data, as in the workflow.
    tile : int, default=None
        The side of the squares whose best program is recorded. By default an eighth of the grid's.
    generations : int, default=10
        Generations bred after the random first one.
    passes : list of dict, default=None
        The winnowing passes, each with `runs` and with `min_uses` or `top`. None stands for
        ``[{"runs": 4, "top": 200}, {"runs": 2, "top": 8}]``.
    clinical : list of str, default=None
        Columns of the DataFrame X that are clinical. They are never searched, and join the genes' score in
        the model `combined`, which then predicts.
    adjust : bool, default=False
        Whether to search for what adds to the clinical columns.
    prior : Series, DataFrame, path, dict or array, optional
        z-scores from other patients, positive where more is worse: a table by gene, a dict of the config's
        `table` and `column`, or one for each gene of X. One that has seen the patients of X is refused.
    device : {"auto", "cpu", "cuda"}, default="auto"
        Where the search runs. It changes no result.
    n_jobs : int, default=1
        Threads; -1 for all. It changes no result.
    random_state : int, RandomState or None, default=1
        Decides every random choice.

    Attributes
    ----------
    signature_ : Signature
        The model, as `load_model` gives one. Its `save` writes a file for `genewinnow predict`.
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
        self._fit(X, survival_outcome(y))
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
            and raise a ValueError beyond the training samples' follow-up.
        """
        chances = self._curve.survival(self.predict(X), self.unique_times_)
        return chances if return_array else self._functions(chances, 1.0)

    def predict_cumulative_hazard_function(self, X: ArrayLike, return_array: bool = False) -> np.ndarray:
        """Give each sample's cumulative hazard, by time.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.
        return_array : bool, default=False
            Whether to return the hazards at `unique_times_` in place of functions.

        Returns
        -------
        cumulative_hazard : ndarray of shape (n_samples,) or (n_samples, n_times)
            Step functions, as from `predict_survival_function`.
        """
        hazards = -np.log(self.predict_survival_function(X, return_array=True).clip(1e-300))
        return hazards if return_array else self._functions(hazards, 0.0)

    def _functions(self, values: np.ndarray, start: float) -> np.ndarray:
        return np.array([StepFunction(self.unique_times_, row, start) for row in values])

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
        if math.isnan(found := Concordance(outcome.time, outcome.event).index(self.predict(X))):  # type: ignore[arg-type]
            raise GenewinnowError("No sample in y outlasts another's event, so there is no C-index.")
        return found
