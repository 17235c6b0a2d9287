"""Winnowing as a scikit-learn feature selector."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from genewinnow.estimators.base import Winnower, survival_outcome
from genewinnow.search.passes import kept_features


class WinnowSelector(SelectorMixin, Winnower):
    """Keeps the features that the last winnowing pass keeps, for two classes or for survival.

    Parameters
    ----------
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
        Columns of the DataFrame X that are clinical. They are never searched, and always kept.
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
        outcome = survival_outcome(y) if np.asarray(y).dtype.names else self._classes(y)
        data = self._train(X, outcome, names=(), interactions=False).data
        kept = kept_features(self.usage_[-1]) if self.usage_ else data.features.features
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        self.support_ = pd.Index(names).isin([*kept, *(self.clinical or ())])
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_
