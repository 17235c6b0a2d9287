"""Winnowing as a scikit-learn feature selector."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from genewinnow.estimators.base import Winnower
from genewinnow.search.passes import kept_features
from genewinnow.search.search import search


class WinnowSelector(SelectorMixin, Winnower):
    """Keeps the features that the last winnowing pass keeps, for two classes or for survival.

    Parameters
    ----------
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
    support_ : ndarray of bool, of shape (n_features,)
        Whether each feature is kept.
    classes_ : ndarray of shape (2,)
        The labels, sorted, if y held classes.
    mean_ : ndarray of shape (n_features,)
        The training means, on which the features are centred.
    usage_ : list of DataFrame
        For each pass: feature, uses, kept.
    """

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), classifier_tags=ClassifierTags(multi_class=False))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Run the winnowing passes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            On a log scale, with no missing value.
        y : array-like or structured array of shape (n_samples,)
            Two classes; or whether the event was seen and the time, as in scikit-survival.

        Returns
        -------
        self : WinnowSelector
        """
        learn = self._learn_times if np.asarray(y).dtype.names else self._learn_classes
        training, objective = learn(X, y)
        self.usage_ = search(training, objective, self._plan(), self._backend(), names=(), pairs=()).usage
        kept = kept_features(self.usage_[-1]) if self.usage_ else training.features
        self.support_ = training.features.isin(kept)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_
