"""A signature for two classes as a scikit-learn classifier."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import ClassifierTags, Tags

from genewinnow.estimators.base import LARGEST, Predictor


class WinnowClassifier(ClassifierMixin, Predictor):
    """Finds a signature that tells two classes apart.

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
    classes_ : ndarray of shape (2,)
        The labels, sorted. The second is the poor outcome.
    signature_ : Signature
        The model, as `load_model` gives one. Its `save` writes a file for `genewinnow predict`.
    formula_ : str, or list of str for the committee
        Over centred features, named as the columns of X or else x0, x1, ...
    linear_ : dict
        The weights of the features that the committee adds to its vote. Empty for other models.
    inputs_ : list of str
        The features that the model uses.
    threshold_ : float
        The score from which the second class is the likelier, and is predicted.
    mean_ : ndarray of shape (n_features,)
        The training means, on which the features are centred.
    usage_ : list of DataFrame
        For each pass: feature, uses, kept.
    """

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), classifier_tags=ClassifierTags(multi_class=False))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for the signature.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            On a log scale, with no missing value.
        y : array-like of shape (n_samples,)
            Two classes.

        Returns
        -------
        self : WinnowClassifier
        """
        self._fit(X, self._classes(y))
        curve = self._curve  # with no slope, the threshold lies far out on the side of the rarer class
        self.threshold_ = curve.scale.centre - curve.scale.spread * curve.intercept / max(curve.slope, 1e-3)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.

        Returns
        -------
        margins : ndarray of shape (n_samples,)
            The score less the threshold, made finite for scikit-learn's metrics: undefined gives 0.
        """
        margins = self._scores(X) - self.threshold_
        # A score at the threshold is high risk, and scikit-learn wants that class above 0.
        return np.nan_to_num(np.where(margins == 0, np.finfo(float).tiny, margins).clip(-LARGEST, LARGEST))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give each class's probability, as calibrated by an inner cross-validation.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, 2)
            In the order of `classes_`.
        """
        scores = self._scores(X)
        good = self._curve.survival(scores, 0)
        return np.column_stack([good, 1 - good])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Classify samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measured as in `fit`.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            From `classes_`. An undefined score gives the first.
        """
        is_poor = self.decision_function(X) > 0
        return self.classes_[is_poor.astype(int)]
