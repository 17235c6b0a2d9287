"""What a user would fit instead. Each takes patients × standardised genes, and gives a scorer."""

from collections.abc import Callable
from functools import partial

import numpy as np
from abess import CoxPHSurvivalAnalysis as BestSubset
from sksurv.ensemble import ComponentwiseGradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.util import Surv

from genewinnow.stats.concordance import Concordance
from genewinnow.stats.outcome import Outcome

MOST_GENES, SMALL, INNER_FOLDS = 3000, 8, 5
Scorer = Callable[[np.ndarray], np.ndarray]


def c_index(outcome: Outcome, scores: np.ndarray) -> float:
    return Concordance.of(outcome).index(np.nan_to_num(scores))


def elastic_net(genes: np.ndarray, outcome: Outcome) -> Scorer:
    return _linear(_tuned(genes, outcome, 0.1, n_alphas=20, alpha_min_ratio=0.05))


def ridge(genes: np.ndarray, outcome: Outcome) -> Scorer:
    axes = np.linalg.svd(genes, full_matrices=False)[2][:-1]  # a ridge is the same on these, and far quicker
    penalties = genes.shape[1] / len(genes) * np.geomspace(30, 0.03, 13)
    return _linear(_tuned(genes @ axes.T, outcome, 1e-6, alphas=penalties) @ axes)


def lasso(genes: np.ndarray, outcome: Outcome) -> Scorer:
    path = _coxnet(genes, outcome, l1_ratio=1.0, alpha_min_ratio=0.4, n_alphas=50).coef_
    return _linear(path[:, np.flatnonzero(np.count_nonzero(path, axis=0) <= SMALL)[-1]])


def best_single_genes(genes: np.ndarray, outcome: Outcome) -> Scorer:
    """The sum of those that follow the martingale residuals best, each weighted by how well."""
    null = CoxPHSurvivalAnalysis(alpha=1).fit(np.zeros((len(genes), 1)), _surv(outcome))
    slopes = (outcome.event - null.cum_baseline_hazard_(outcome.time)) @ genes
    return _linear(slopes * (np.abs(slopes) >= np.sort(np.abs(slopes))[-SMALL]))


def best_subset(genes: np.ndarray, outcome: Outcome) -> Scorer:
    model = BestSubset(support_size=[SMALL], approximate_Newton=True)
    return _linear(model.fit(genes, np.c_[outcome.time, outcome.event]).coef_)


def boosting(genes: np.ndarray, outcome: Outcome) -> Scorer:
    """100 steps of 0.1, the defaults here and in R's mboost."""
    return ComponentwiseGradientBoostingSurvivalAnalysis(random_state=0).fit(genes, _surv(outcome)).predict


def forest(genes: np.ndarray, outcome: Outcome) -> Scorer:
    """With leaves of 15 patients, as in R's randomForestSRC. Times in 32 steps save most of its work."""
    steps = np.searchsorted(np.quantile(outcome.time, np.linspace(0, 1, 33)[1:]), outcome.time) + 1.0
    model = RandomSurvivalForest(200, min_samples_leaf=15, low_memory=True, random_state=0)
    return model.fit(genes, Surv.from_arrays(outcome.event, steps)).predict


PEERS = {
    "elastic net": elastic_net,
    "ridge": ridge,
    "boosting": boosting,
    "survival forest": forest,
    "lasso, 8 genes": lasso,
    "best subset, 8 genes": best_subset,
    "8 best single genes": best_single_genes,
}


def peer_scores(
    name: str, training: np.ndarray, outcome: Outcome, tested: np.ndarray, takes_all: bool
) -> np.ndarray:
    """Both matrices are genes × patients. Unless it takes all, the peer gets the most variable genes."""
    mean, spread = training.mean(axis=1, dtype=float), training.std(axis=1, dtype=float)
    kept = np.argsort(-spread, kind="stable")[
        : min(len(spread) if takes_all else MOST_GENES, np.count_nonzero(spread))
    ]
    known, new = ((values[kept].T - mean[kept]) / spread[kept] for values in (training, tested))
    return PEERS[name](known, outcome)(new)


def _linear(weights: np.ndarray) -> Scorer:
    return partial(np.inner, weights)


def _surv(outcome: Outcome) -> np.ndarray:
    return Surv.from_arrays(outcome.event, outcome.time)


def _coxnet(genes: np.ndarray, outcome: Outcome, **options: object) -> CoxnetSurvivalAnalysis:
    return CoxnetSurvivalAnalysis(tol=1e-5, **options).fit(genes, _surv(outcome))


def _tuned(genes: np.ndarray, outcome: Outcome, l1_ratio: float, **options: object) -> np.ndarray:
    """The weights at the penalty with the best C-index in an inner cross-validation."""
    path = _coxnet(genes, outcome, l1_ratio=l1_ratio, **options)
    merit, homes = np.zeros(len(path.alphas_)), outcome.assign_folds(INNER_FOLDS, np.random.default_rng(0))
    for test in (homes == fold for fold in range(INNER_FOLDS)):
        inner = _coxnet(genes[~test], outcome[~test], l1_ratio=l1_ratio, alphas=path.alphas_)
        pairs, scores = Concordance.of(outcome[test]), genes[test] @ inner.coef_
        merit += [pairs.index(scores[:, min(step, scores.shape[1] - 1)]) for step in range(len(merit))]
    return path.coef_[:, merit.argmax()]
