"""Whether sets of genes go with the outcome, by permuting patients, which keeps the genes' correlation."""

from typing import NamedTuple

import numpy as np

from genewinnow.stats.risk_sets import sum_by

FEWEST_PERMUTATIONS, PERMUTATIONS_A_SET = 10_000, 50  # so that one set alone can reach a q of 0.02
ENOUGH = 50  # permutations as extreme, after which a set's p is known to about 15%
AT_ONCE = 1000
STREAM = 0x5E75


class SetTests(NamedTuple):
    z: np.ndarray  # above 0 where more of the set goes with a worse outcome
    p: np.ndarray  # two-sided
    permutations: int  # the most that a set may take


def standardised(values: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """Rows × patients, centred within each stratum, with a standard deviation of 1, or else all 0."""
    centred = values - (sum_by(stratum, values) / np.maximum(np.bincount(stratum), 1))[:, stratum]
    spread = centred.std(axis=1, keepdims=True)
    return np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 1e-9)


def permute_sets(levels: np.ndarray, residuals: np.ndarray, stratum: np.ndarray, seed: int) -> SetTests:
    """`levels` is sets × patients, each the sum of its `standardised` genes.

    A gene's score statistic is its product with the residuals, so a set's sum of them is its level's. A set
    drops out once its p is clearly not small (Besag and Clifford 1991).
    """
    order = np.argsort(stratum, kind="stable")
    levels, residuals = standardised(levels, stratum)[:, order], residuals[order]
    strata = np.split(np.arange(len(order)), np.flatnonzero(np.diff(stratum[order])) + 1)
    # The exact variance under permutation within the strata.
    variance = sum(
        (levels[:, own] ** 2).sum(axis=1) * (residuals[own] ** 2).sum() / max(len(own) - 1, 1)
        for own in strata
    )
    observed, random = levels @ residuals, np.random.default_rng([seed, STREAM])
    as_extreme, tried = np.zeros((2, len(levels)))
    rounds = -(-max(FEWEST_PERMUTATIONS, PERMUTATIONS_A_SET * len(levels)) // AT_ONCE)
    for _ in range(rounds):
        if not (open_ := as_extreme < ENOUGH).any():
            break
        shuffled = np.hstack(
            [random.permuted(np.tile(residuals[own], (AT_ONCE, 1)), axis=1) for own in strata]
        )
        as_extreme[open_] += (np.abs(shuffled @ levels[open_].T) >= np.abs(observed[open_]) - 1e-9).sum(
            axis=0
        )
        tried[open_] += AT_ONCE
    z = observed / np.sqrt(np.maximum(variance, 1e-12))
    return SetTests(z.round(6), (1 + as_extreme) / (1 + tried), rounds * AT_ONCE)
