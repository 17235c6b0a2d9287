"""The classic classifiers of expression profiles. Values are standardised features × samples.

scikit-learn's take a second to import, and its SVC takes hours on 50,000 patients.
"""

import numpy as np

from genewinnow.search.baselines.training import blocks

NEIGHBOURS, MOST_CANDIDATES = 5, 5000


def dlda_weights(known: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """The difference of the classes' means, over the variance within them."""
    difference = known @ contrast
    explained = difference**2 / (len(contrast) * (contrast @ contrast) or 1)
    return difference / np.maximum(1 - explained, 1e-6)


def neighbour_count(patients: int) -> int:
    return min(NEIGHBOURS, (patients + 1) // 2)


def neighbour_votes(known: np.ndarray, poor: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The share of each sample's nearest known patients who are poor. A huge cohort is thinned evenly."""
    every, count = -(-len(poor) // MOST_CANDIDATES), neighbour_count(len(poor))
    known, poor, votes = known[:, ::every].copy(), poor[::every], np.empty(values.shape[1])
    half_squares = (known**2).sum(axis=0) / 2
    for part in blocks(len(votes), len(poor)):
        distance = (half_squares - values[:, part].T @ known).round(9)
        rows, votes[part] = np.arange(len(distance)), 0
        for _ in range(count):  # unlike a partition, this breaks ties the same way on every processor
            nearest = distance.argmin(axis=1)
            votes[part] += poor[nearest]
            distance[rows, nearest] = np.inf
    return votes / count


def svm_scores(known: np.ndarray, contrast: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A linear SVM with C = 1 and sides of equal weight, by a primal-dual interior-point method."""
    if not (counts := contrast != 0).any():
        return np.zeros(values.shape[1])
    signed = (np.vstack([known, np.ones(len(contrast))]) * np.sign(contrast))[:, counts]
    ridge, cost = np.diag([*np.ones(len(known)), 1e-9]), np.abs(contrast[counts]) * len(contrast) / 2
    state = np.array([cost / 2, cost / 2, np.ones(len(cost)), np.ones(len(cost))])
    for _ in range(200):
        dual, room, surplus, slack = state  # room is cost − dual; a margin is 1 + surplus − slack
        gap = np.mean(dual * surplus + room * slack) / 10
        influence, target = 1 / (slack / room + surplus / dual), 1 - gap / room + gap / dual
        weights = np.linalg.solve(
            ridge + (signed * influence) @ signed.T, signed @ (dual + influence * target)
        )
        if gap < 1e-10:
            break
        change = influence * (target - weights @ signed)
        step = np.array(
            [
                change,
                -change,
                (gap - surplus * change) / dual - surplus,
                (gap + slack * change) / room - slack,
            ]
        )
        state = state + step / max(1, (-step / state).max() / 0.99)
    return weights[:-1] @ values + weights[-1]
