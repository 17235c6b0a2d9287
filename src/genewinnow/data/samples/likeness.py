"""How alike two samples are in what is their own, once what a subtype or batch shares has been damped."""

import numpy as np
from scipy.special import ndtri

from genewinnow.data.samples.profiles import Profiles

USUAL_REPLICATES, MOST_REPLICATES = 6, 20  # samples of one patient
LARGEST_COMPONENT = 4  # in samples' worth of variance: replicates stay as they are, and subtypes shrink
GAP, UNUSUAL = 3, 4  # in standard deviations of a sample's likeness to the others
ROWS_AT_ONCE, COMPARED_WITH = 1000, 500


class Likeness:
    """Pairs are rows of two places among the samples. No matrix of all pairs is ever held."""

    def __init__(self, profiles: Profiles) -> None:
        self._units = units = _own_parts(profiles)
        count, features = units.shape
        others = np.sort(np.random.default_rng(0).permutation(count)[:COMPARED_WITH])
        low, self._centre, high = np.percentile(_fisher(units @ units[others].T), [25, 50, 75], axis=1)
        spread = np.maximum((high - low) / 1.349, features**-0.5)
        neighbours, nearest = _nearest(units, min(MOST_REPLICATES, count // 3) + 1)

        gaps = -np.diff(nearest) / spread[:, None]
        near = {
            (sample, other)
            for sample in np.flatnonzero(gaps.max(axis=1) > GAP)
            for other in neighbours[sample, : gaps[sample].argmax() + 1]
        }
        mutual = sorted(pair for pair in near if pair[0] < pair[1] and pair[::-1] in near)
        self.isolated = np.array(mutual, int).reshape(-1, 2)  # of groups that are far from all the rest

        with_nearest = np.column_stack([np.arange(count), neighbours[:, 0]])
        self.nearest = np.unique(np.sort(with_nearest, axis=1), axis=0)

        # In a subtype many samples are near, and then none of them is unusually so.
        rank = min(USUAL_REPLICATES, nearest.shape[1])
        expected = max(-ndtri((rank - 0.5) / count), 1)
        self._spread = np.maximum(spread, (nearest[:, rank - 1] - self._centre) / expected)
        is_unusual = nearest > (self._centre + UNUSUAL * self._spread)[:, None]
        self.unusual_share = max(is_unusual.sum() / count / (count - 1), 1e-4)  # of all pairs

    def of(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's correlation, and by how many standard deviations it exceeds its samples' usual one."""
        parts = np.array_split(pairs, 1 + len(pairs) // ROWS_AT_ONCE)
        r = np.concatenate([self._units[part].prod(axis=1).sum(axis=1) for part in parts])
        return r, ((_fisher(r)[:, None] - self._centre[pairs]) / self._spread[pairs]).mean(axis=1)


def _own_parts(profiles: Profiles) -> np.ndarray:
    """Unit rows, in which the larger a component was, the less is left of it."""
    values, (sizes, scores) = profiles.values, profiles.components
    count, features = values.shape
    noise = (1 + np.sqrt(count / features)) ** 2  # the largest component of pure noise
    cap = max(LARGEST_COMPONENT, noise) * np.square(values).sum(dtype=float) / count
    scores, damping = scores[:, sizes > cap], 1 - cap / sizes[sizes > cap]
    values = values - ((scores * damping) @ (scores.T @ values)).astype(np.float32)
    values -= values.mean(axis=1, keepdims=True)
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-6)


def _nearest(units: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's nearest others, in order, and Fisher's z of their correlations."""
    places, correlations = [], []
    for rows in np.array_split(np.arange(len(units)), 1 + len(units) // ROWS_AT_ONCE):
        block = units[rows] @ units.T
        block[np.arange(len(rows)), rows] = -1
        some = np.argpartition(-block, count, axis=1)[:, :count]
        places.append(np.take_along_axis(some, np.argsort(-np.take_along_axis(block, some, 1)), 1))
        correlations.append(np.take_along_axis(block, places[-1], 1))
    return np.vstack(places), _fisher(np.vstack(correlations))


def _fisher(correlations: np.ndarray) -> np.ndarray:
    return np.arctanh(correlations.clip(-0.999, 0.999))
