"""Permutation tests whose statistic is itself noisy, as that of a cross-validation is."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome

LEVEL = 0.05
YES, NO, TOO_CLOSE = "yes", "no", "too close to call"
# In standard errors of the Monte Carlo noise. The gap between them keeps two seeds from contradicting.
TO_CLAIM, TO_DENY = 2.0, 2.5
SWEEPS = 60
TRUST_IN_THE_NULL = 4  # its noise counts as so many repeats of the true outcomes
MOST_NOISE = 0.4  # the share of the null's variance that is put down to the folds; a quarter is usual


class Test(NamedTuple):
    observed: float  # the mean over the repeats
    repeats: int
    permutations: int
    as_good: int
    p: float  # one-sided
    margin: float  # of `observed` over the null's 95th percentile, in standard errors of the noise of both
    answer: str


def permutation_test(observed: np.ndarray, permuted: np.ndarray) -> Test:
    """`observed` has the statistic in each repeat, and a row of `permuted` in two repeats of a permutation.

    A mean of more repeats varies less than one of two, so p errs on the safe side.
    """
    value, null, critical = float(observed.mean()), permuted.mean(axis=1), ndtri(1 - LEVEL)
    as_good = int(np.sum(~(null < value - 1e-12)))
    p = (1 + as_good) / (1 + len(null))
    noise = permuted.var(axis=1, ddof=1).mean()
    squares = TRUST_IN_THE_NULL * noise + np.square(observed - value).sum()
    of_repeats = squares / (TRUST_IN_THE_NULL + len(observed) - 1) / len(observed)
    margin, error = 0.0, math.inf
    if len(null) > 1:
        whole = null.var(ddof=1)
        # The error allows for the folds' noise, so the bar must not: it is that of endless repeats.
        chance = min(noise / permuted.shape[1], MOST_NOISE * whole)
        of_spread = (whole**2 + chance**2) / (2 * (whole - chance)) if whole else 0.0
        error = math.sqrt(of_repeats + (whole + critical**2 * of_spread) / len(null))
        margin = (value - null.mean() - critical * math.sqrt(whole - chance)) / error if error else 0.0
    is_clear = margin >= TO_CLAIM if p <= LEVEL else margin <= -TO_DENY or (error == 0 and as_good > 0)
    answer = TOO_CLOSE if not is_clear else YES if p <= LEVEL else NO
    return Test(value, len(observed), len(null), as_good, p, float(margin), answer)


def reassign(
    outcome: Outcome, group: np.ndarray, risk: np.ndarray | None, random: np.random.Generator
) -> np.ndarray:
    """Whose outcome each patient gets, within their `group`: anyone's, or as a model's `risk` makes likely.

    The latter is the conditional permutation test of Berrett, Wang, Barber and Samworth (2020): pairs of
    patients swap their outcomes at the odds that the model's likelihood gives.
    """

    def shuffled() -> np.ndarray:
        return np.lexsort((random.random(len(group)), group))

    source = np.empty(len(group), int)
    source[np.argsort(group, kind="stable")] = shuffled()
    if risk is None:
        return source
    event, hazard = outcome.event * 1.0, np.exp(risk - risk.mean())
    # The baseline hazard that each outcome's time at risk adds up to.
    exposure = 0 * event if outcome.time is None else (event - loss_of(outcome).residuals(risk)) / hazard
    for sweep in range(SWEEPS):
        order = shuffled()[sweep % 2 :]
        one, other = order[: len(order) // 2 * 2].reshape(-1, 2).T
        log_odds = (risk[one] - risk[other]) * (event[source[other]] - event[source[one]])
        log_odds -= (hazard[one] - hazard[other]) * (exposure[source[other]] - exposure[source[one]])
        swaps = (group[one] == group[other]) & (random.logistic(size=len(one)) < log_odds)
        one, other = one[swaps], other[swaps]
        source[one], source[other] = source[other], source[one]
    return source
