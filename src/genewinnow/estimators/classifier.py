"""A signature for two classes as a scikit-learn classifier."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import ClassifierTags, Tags

from genewinnow.estimators.base import LARGEST, Predictor
from genewinnow.search.search import search


class WinnowClassifier(ClassifierMixin, Predictor):
    """Finds a signature that tells two classes apart.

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
    classes_ : ndarray of shape (2,)
        The labels, sorted. The second is the poor outcome.
    formula_ : str, or list of str for the committee
        Over centred features, named as the columns of X or else x0, x1, ...
    linear_ : dict
        The weights of the features that the committee adds to its vote. Empty for other models.
    inputs_ : list of str
        The features that the model uses.
    threshold_ : float
        The score from which the second class is predicted.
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
        plan = self._plan(headline=self.model)
        found = search(*self._learn_classes(X, y), plan, self._backend(), [self.model])
        self._keep(found.signatures[self.model], found.usage)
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
