"""Cross-validated intervals hold the truth, at any number of folds that is not refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from genewinnow.config.evaluate import CrossValidation
from genewinnow.errors import GenewinnowError
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.likelihood import CoxLoss
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.evidence.comparison import paired_difference
from genewinnow.validation.folds.cross_validation import cv_folds
from genewinnow.validation.patients import pooled_ranks

PATIENTS, COHORTS, FOLLOWED = 100, 100, 0.5
EFFECTS = np.r_[[0.4] * 4, np.zeros(26)]
PAIRS = np.random.default_rng(0).normal(size=(2, 20_000, len(EFFECTS)))
HAZARDS, GAPS = np.exp(PAIRS @ EFFECTS), (PAIRS[0] - PAIRS[1]).astype(np.float32)
ORDERED = 1 - np.exp(-FOLLOWED * HAZARDS.sum(axis=0))  # the chance that one of a pair has the event in time
FIRST = expit((PAIRS[0] - PAIRS[1]) @ EFFECTS)


def true_c_index(weights):
    """Of fitted models (features × folds) in the population, on average."""
    right = np.mean(GAPS @ weights.astype(np.float32) > 0, axis=1)
    return np.average(right * FIRST + (1 - right) * (1 - FIRST), weights=ORDERED)


@pytest.mark.parametrize(("folds", "strata"), [(2, 1), (20, 1), (10, 4)])
def test_intervals_cover_the_models_true_c_indices(folds, strata):
    random, covered = np.random.default_rng(folds), []
    for _ in range(COHORTS):
        values = random.normal(size=(len(EFFECTS), PATIENTS))
        time = random.exponential(np.exp(-EFFECTS @ values))
        outcome = Outcome.survival(np.minimum(time, FOLLOWED), time < FOLLOWED)
        outcome = replace(outcome, stratum=random.integers(strata, size=PATIENTS))
        fold = outcome.assign_folds(folds, random)
        # Two cheap learners: every feature weighted by its score statistic, and the best three alone.
        dense = np.array(
            [values[:, fold != k] @ CoxLoss(outcome[fold != k]).residuals() for k in range(folds)]
        ).T
        sparse = dense * (np.abs(dense) >= np.sort(np.abs(dense), axis=0)[-3])
        ours, theirs = ((weights[:, fold] * values).sum(axis=0) for weights in (dense, sparse))
        pairs, truth = Concordance(outcome.time, outcome.event, outcome.stratum, fold), true_c_index(dense)
        found, gain = pairs.estimate(ours), paired_difference(pairs, ours, theirs)
        covered.append(
            [found.low <= truth <= found.high, gain.low <= truth - true_c_index(sparse) <= gain.high]
        )
    assert (np.mean(covered, axis=0) >= 0.92).all()


def test_a_fold_with_no_pair_does_not_count():
    pairs = Concordance([1, 2, 1, 2, 1, 2], [1, 0, 1, 0, 0, 0], fold=np.repeat([0, 1, 2], 2))
    assert pairs.index([1, 0, 1, 0, 0, 1]) == 1


def test_folds_too_small_for_the_batches_are_refused():
    number = np.arange(80)
    split = pd.DataFrame({"sample": number, "set": "train", "time": number + 1.0, "event": number % 2})
    split = split.assign(label=np.nan, batch=(number // 10).astype(str))
    assert len(cv_folds(split, CrossValidation(folds=5), None, "survival", 1)) == 80
    with pytest.raises(GenewinnowError, match=r"only 0 of the 10 .* 8 studies or batches. Lower cv.folds"):
        cv_folds(split, CrossValidation(folds=10), None, "survival", 1)


def test_the_ranks_behind_the_auc_do_not_tell_the_batch():
    patients = pd.DataFrame({"batch": list("aabb"), "score": [1.0, 2, 8, 7]})
    assert pooled_ranks(patients).tolist() == [0.25, 0.75, 0.75, 0.25]
