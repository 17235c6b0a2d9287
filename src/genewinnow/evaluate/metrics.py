"""How well scores rank patients (Harrell's C-index) and how often risk groups are right."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from genewinnow.evaluate.estimate import CV_WIDENING, Estimate, Z, proportion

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
    """The pairs of patients whose order is known: one had the event while the other was still followed.

    With equal times and the class as the event, the pairs are poor against good, and C is the ROC area.
    No pair crosses a `study` or a `fold`, and each fold counts the same. With folds, a `patient` may recur.
    """

    def __init__(
        self,
        time: ArrayLike,
        event: ArrayLike,
        study: np.ndarray | None = None,
        fold: np.ndarray | None = None,
        patient: np.ndarray | None = None,
    ) -> None:
        times, events = np.asarray(time, dtype=float), np.asarray(event, dtype=bool)
        self.widening = 1.0 if fold is None else CV_WIDENING
        self.patient = np.arange(len(times)) if patient is None else patient
        study, fold = (np.zeros(len(times), int) if codes is None else codes for codes in (study, fold))
        strata, found = fold * (study.max(initial=0) + 1) + study, [np.zeros((2, 0), int)]
        for members in (np.flatnonzero(strata == stratum) for stratum in np.unique(strata)):
            cases = members[events[members]]
            at, own = times[cases, None], times[members]
            rows, columns = np.nonzero((own > at) | ((own == at) & ~events[members]))
            found.append(np.array([cases[rows], members[columns]]))
        self.earlier, self.later = np.hstack(found)
        self.patients, self.pairs, self.fold = len(times), len(self.earlier), fold[self.earlier]
        sizes = np.bincount(self.fold)
        self.weight = 1 / (sizes[self.fold] * np.count_nonzero(sizes))
        self.smaller_side: int = min(
            len(np.flatnonzero(np.bincount(self.patient[side]))) for side in (self.earlier, self.later)
        )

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
        means = np.bincount(self.fold, agreement) / np.maximum(np.bincount(self.fold), 1)
        excess = self.widening * (agreement - means[self.fold]) * self.weight / 2
        earlier, later = (
            np.bincount(self.patient[side], excess, self.patients) for side in (self.earlier, self.later)
        )
        return earlier + later

    def p_value(self, score: ArrayLike, seed: int = 1) -> float:
        """One-sided: the chance of so high a C if the scores were dealt to the patients at random.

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
            deals = np.array(list(itertools.permutations(order)))
        else:
            deals = np.random.default_rng(seed).permuted(np.tile(order, (SHUFFLES + 1, 1)), axis=1)
            deals[0] = order
        batches = np.array_split(deals, 1 + len(deals) * self.pairs // PAIRS_AT_ONCE)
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


def classification(poor: np.ndarray, risk: np.ndarray) -> dict[str, Estimate]:
    """Of labelled patients. An undefined risk is wrong, as it is in training."""
    right = np.where(poor, risk == "high", risk == "low")
    sensitivity = proportion(right[poor].sum(), poor.sum())
    specificity = proportion(right[~poor].sum(), (~poor).sum())
    return {
        "balanced_accuracy": _mean_of_proportions(sensitivity, specificity),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "accuracy": proportion(right.sum(), len(right)),
    }


def _mean_of_proportions(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's way to combine two Wilson intervals."""
    if first.note or second.note:
        return Estimate(note="needs both poor and good outcomes")
    value = (first.value + second.value) / 2
    below = math.hypot(first.value - first.low, second.value - second.low) / 2
    above = math.hypot(first.high - first.value, second.high - second.value) / 2
    return Estimate(value, value - below, value + above)
