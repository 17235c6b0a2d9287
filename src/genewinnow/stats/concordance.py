"""How well scores rank patients: Harrell's C-index."""

import itertools
import math
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from genewinnow.stats.intervals import CV_WIDENING, Estimate, Z, proportion
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import start_of

SHUFFLES = 9999
MOST_PATIENTS_TO_ENUMERATE = 8
MOST_PAIRS_TO_SHUFFLE = 100_000
PAIRS_AT_ONCE = 2_000_000


def ranks(score: ArrayLike) -> np.ndarray:
    """Mean ranks from 0 to 1. Infinite scores rank at the ends, and an undefined one in the middle."""
    values = np.asarray(score, dtype=float)
    ordered = np.sort(values[~np.isnan(values)])
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), 0.5, below / max(2 * len(ordered), 1))


class Concordance:
    """The pairs of patients whose order is known: one had the event while the other was at risk.

    With equal times and the class as the event, the pairs are poor against good, and C is the ROC area.
    No pair crosses a `stratum` or a `fold`, and each fold that has a pair counts the same.
    With folds, a `patient` may recur.
    """

    def __init__(
        self,
        time: ArrayLike,
        event: ArrayLike,
        stratum: np.ndarray | None = None,
        fold: np.ndarray | None = None,
        patient: np.ndarray | None = None,
        entry: np.ndarray | None = None,
    ) -> None:
        times, events = np.asarray(time, dtype=float), np.asarray(event, dtype=bool)
        self.widening = 1.0 if fold is None else CV_WIDENING
        self.patient = np.arange(len(times)) if patient is None else patient
        stratum, fold = (np.zeros(len(times), int) if codes is None else codes for codes in (stratum, fold))
        groups, found = fold * (stratum.max(initial=0) + 1) + stratum, [np.zeros((2, 0), int)]
        start = start_of(times, np.zeros(len(times)) if entry is None else entry)
        for members in (np.flatnonzero(groups == group) for group in np.unique(groups)):
            cases = members[events[members]]
            at, own = times[cases, None], times[members]
            rows, columns = np.nonzero(
                ((own > at) | ((own == at) & ~events[members])) & (start[members] < at)
            )
            found.append(np.array([cases[rows], members[columns]]))
        self.patients, self._folds = len(times), fold
        earlier, later = np.hstack(found)
        self._use(earlier, later, np.ones(len(times)))

    def weighted(self, weights: np.ndarray) -> Self:
        """With each pair weighted as the patient who has the event is. Uno's C is one such."""
        other, counts = copy(self), weights[self.earlier] > 0
        other._use(self.earlier[counts], self.later[counts], weights)
        return other

    def _use(self, earlier: np.ndarray, later: np.ndarray, weights: np.ndarray) -> None:
        self.earlier, self.later, self.pairs, fold = earlier, later, len(earlier), self._folds[earlier]
        sizes = np.bincount(fold, weights[earlier])
        self.folds = np.count_nonzero(sizes)  # that have a pair
        self.weight = weights[earlier] / (sizes[fold] * self.folds)
        self.smaller_side: int = min(
            len(np.flatnonzero(np.bincount(self.patient[side]))) for side in (earlier, later)
        )

    @classmethod
    def of(cls, outcome: Outcome, fold: np.ndarray | None = None, patient: np.ndarray | None = None) -> Self:
        time = np.zeros(len(outcome)) if outcome.time is None else outcome.time
        return cls(time, outcome.event, outcome.stratum, fold, patient, outcome.entry)

    def index(self, score: ArrayLike) -> float:
        """The share of pairs in which the earlier event has the higher score; a tie counts half."""
        return (
            round(0.5 + float(self._agreement(ranks(score)) @ self.weight) / 2, 13)
            if self.pairs
            else math.nan
        )

    def estimate(self, score: ArrayLike) -> Estimate:
        """The interval is taken on the logit scale, from the standard error of R's `concordance`."""
        if not self.pairs:
            return Estimate(note="no two patients have outcomes that can be ordered")
        value = self.index(score)
        if value in (0.0, 1.0):  # the standard error is then 0, however few the patients
            return proportion(value * self.smaller_side, self.smaller_side)
        reach = Z * np.linalg.norm(self.influence(score)) / (value * (1 - value))
        low, high = 1 / (1 + (1 - value) / value * np.exp([reach, -reach]))
        return Estimate(value, float(low), float(high))

    def influence(self, score: ArrayLike) -> np.ndarray:
        """Each patient's pull on C (the infinitesimal jackknife). Its norm is the standard error."""
        agreement = self._agreement(ranks(score))
        # About the mean of all folds: a small fold's own mean would take up most of its pairs' variance.
        excess = self.widening * (agreement - agreement @ self.weight) * self.weight / 2
        earlier, later = (
            np.bincount(self.patient[side], excess, self.patients) for side in (self.earlier, self.later)
        )
        return earlier + later

    def p_value(self, score: ArrayLike, seed: int = 1) -> float:
        """One-sided: the chance of so high a C if the scores were given to the patients at random.

        Only for patients who shaped no score, and so not for folds.
        """
        if not self.pairs:
            return math.nan
        order = np.unique(ranks(score), return_inverse=True)[1].astype(np.int32)
        observed = int(self._agreement(order).sum())
        if self.pairs > MOST_PAIRS_TO_SHUFFLE:
            spread = math.sqrt(self._variance_under_shuffling(order))
            return math.erfc(observed / spread / math.sqrt(2)) / 2 if spread else 1.0
        if self.patients <= MOST_PATIENTS_TO_ENUMERATE:
            orders = np.array(list(itertools.permutations(order)))
        else:
            orders = np.random.default_rng(seed).permuted(np.tile(order, (SHUFFLES + 1, 1)), axis=1)
            orders[0] = order
        batches = np.array_split(orders, 1 + len(orders) * self.pairs // PAIRS_AT_ONCE)
        totals = np.concatenate([self._agreement(batch.T.copy()).sum(axis=0) for batch in batches])
        return float(np.mean(totals >= observed))

    def _agreement(self, order: np.ndarray) -> np.ndarray:
        return np.sign(order[self.earlier] - order[self.later])

    def _variance_under_shuffling(self, order: np.ndarray) -> float:
        """Of the summed agreement, exactly (Daniels 1944). With so many pairs the sum is close to normal."""
        n, ties = self.patients, np.bincount(order).astype(float)
        net = np.bincount(self.earlier, minlength=n) - np.bincount(self.later, minlength=n)
        outcome_pairs, score_pairs = 2.0 * self.pairs, n**2 - ties @ ties
        outcome_triples = np.sum(net.astype(float) ** 2) - outcome_pairs
        score_triples = np.sum((n * (2 * ranks(order) - 1)) ** 2) - score_pairs
        return (outcome_triples * score_triples / (n - 2) + outcome_pairs * score_pairs / 2) / (n * (n - 1))


def c_index(time: ArrayLike, event: ArrayLike, score: ArrayLike) -> float:
    """Harrell's C for scores where higher is worse. NaN if no pair can be ordered."""
    return Concordance(time, event).index(score)
