"""Which triplets a scan covers. Each has three different members, and counts once in any order."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations
from typing import Protocol

import numpy as np

from genewinnow.search.triplets.bundles import make_bundles

ORDERS = np.array(sorted(permutations(range(3)), key=lambda order: -order[2]))


class Scope(Protocol):
    """Members are numbered from 0. The engine sees them as rows in another order, which suits its tiles."""

    order: np.ndarray  # the member in each row
    repeats: int  # the most times that the bundles hold one triplet

    def count(self) -> int: ...

    def bundles(self) -> np.ndarray: ...

    def allows(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray: ...


class SetScope:
    """x, y and z each come from a set of members. The sets may overlap in any way.

    Members that belong to the same sets form a group of adjacent rows. A triplet is then rows i < j < k
    of three groups that can fill the three roles. The largest groups come last, which makes lines long.
    """

    repeats = 1

    def __init__(self, in_x: np.ndarray, in_y: np.ndarray, in_z: np.ndarray) -> None:
        self.sets = (in_x, in_y, in_z)
        roles = in_x + 2 * in_y + 4 * in_z
        groups = sorted(
            ((np.flatnonzero(roles == bits), bits) for bits in range(1, 8)), key=lambda g: len(g[0])
        )
        self.order = np.concatenate([members for members, _ in groups])
        stops = np.cumsum([len(members) for members, _ in groups]).tolist()
        self._groups = [
            (range(stop - len(members), stop), bits)
            for (members, bits), stop in zip(groups, stops, strict=True)
            if len(members)
        ]

    def count(self) -> int:
        return sum(
            math.prod(math.comb(len(rows), times) for rows, times in Counter(box).items())
            for box in self._boxes()
        )

    def bundles(self) -> np.ndarray:
        parts = [np.empty((0, 5), np.int32)]
        for firsts, seconds, thirds in self._boxes():
            second = np.arange(seconds.start, seconds.stop)
            first_end, begin = np.minimum(firsts.stop, second), np.maximum(thirds.start, second + 1)
            parts.append(make_bundles(second, firsts.start, first_end, begin, thirds.stop))
        return np.concatenate(parts)

    def allows(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self.sets[0][x] & self.sets[1][y] & self.sets[2][z]

    def _boxes(self) -> Iterator[tuple[range, ...]]:
        for box in combinations_with_replacement(self._groups, 3):
            if any(x & 1 and y & 2 and z & 4 for x, y, z in permutations(bits for _, bits in box)):
                yield tuple(rows for rows, _ in box)


class PairScope:
    """Given pairs (x, y), each with every z of a set."""

    repeats = 3  # once for each of its pairs that is given

    def __init__(self, pairs: np.ndarray, in_z: np.ndarray) -> None:
        _, firsts = np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)
        self.pairs, self.in_z = pairs[np.sort(firsts)], in_z
        self.order = np.concatenate([np.flatnonzero(in_z), np.unique(pairs[~in_z[pairs]])])

    def count(self) -> int:
        """By inclusion and exclusion: two pairs that share a member can make the same triplet."""
        partners_in_z: dict[int, set[int]] = {member: set() for member in self.pairs.ravel().tolist()}
        for one, other in np.concatenate([self.pairs, self.pairs[:, ::-1]]).tolist():
            if self.in_z[other]:
                partners_in_z[one].add(other)
        listed = len(self.pairs) * int(self.in_z.sum()) - int(self.in_z[self.pairs].sum())
        twice = sum(math.comb(len(partners), 2) for partners in partners_in_z.values())
        within_z = self.pairs[self.in_z[self.pairs].all(axis=1)].tolist()
        triangles = sum(len(partners_in_z[x] & partners_in_z[y]) for x, y in within_z) // 3
        return listed - twice + triangles

    def bundles(self) -> np.ndarray:
        row_of = np.zeros(len(self.in_z), np.int64)
        row_of[self.order] = np.arange(len(self.order))
        first, second = row_of[self.pairs].T
        return make_bundles(second, first, first + 1, 0, int(self.in_z.sum()))

    def allows(self, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
        base = np.int64(len(self.in_z))
        return np.isin(x * base + y, self.pairs[:, 0] * base + self.pairs[:, 1]) & self.in_z[z]


def make_scope(sets: np.ndarray, pairs: np.ndarray) -> Scope:
    """`sets` is 3 × members: who may be x, y and z. Any pairs take the place of x and y."""
    return PairScope(pairs, sets[2]) if len(pairs) else SetScope(*sets)


def assign_roles(scope: Scope, triplets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each triplet's members as x, y and z, and whether that z is the only one that the scope allows."""
    arranged = np.sort(triplets, axis=1)[:, ORDERS]
    allowed = scope.allows(arranged[..., 0], arranged[..., 1], arranged[..., 2])
    chosen = arranged[np.arange(len(triplets)), allowed.argmax(axis=1)]
    return chosen, ~(allowed & (arranged[..., 2] != chosen[:, 2:])).any(axis=1)
