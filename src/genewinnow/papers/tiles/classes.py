"""How many genomes a symmetry class holds. The kernel divides these numbers by a class's own symmetries."""

from math import comb, perm

import numpy as np

from genewinnow.papers.tiles.spaces import Space


def class_weights(space: Space, zero_unpartnered: bool) -> np.ndarray:
    """Class sizes by the pairs of labels in use, the seed's zeros, and the other tiles' zeros."""
    weights = np.zeros((space.pairs + 1, 5, space.edges - 3), np.uint64)
    inert = space.labels - 2 * space.pairs
    for pairs, seed_zeros, other_zeros in np.ndindex(weights.shape):
        namings = perm(space.pairs, pairs) * 2**pairs * space.arrangements
        spare_pairs = space.pairs - pairs if zero_unpartnered else 0
        zeros = seed_zeros + other_zeros
        if not space.subset:
            weight = namings * _unbinding_strings(zeros, inert, spare_pairs)
        elif other_zeros:
            # One of the eight edges after the seed comes last and must be 0. Exchanging every label with
            # its partner, and 0 with 7, shows that the label before it is even in half of the genomes.
            weight = namings * other_zeros * _unbinding_strings(zeros - 1, inert, spare_pairs) // 16
        else:
            weight = 0
        weights[pairs, seed_zeros, other_zeros] = weight
    return weights


def estimate_candidates(space: Space) -> int:
    """About how many tile sets the symmetry method looks at."""
    endings = (2 * space.pairs + 1) ** 4
    if space.tiles == 1:
        return endings
    # Strings that name their pairs in order of appearance, by the number of pairs that they use.
    strings = [1] + [0] * space.pairs
    for _ in range(space.edges - 4):
        fewer = [0, *strings]
        strings = [count * (2 * pairs + 1) + fewer[pairs] for pairs, count in enumerate(strings)]
    return endings * (sum(strings) // Space(space.tiles - 1, space.labels).arrangements + 1)


def move_into_subset(labels: list[int]) -> list[int]:
    """A genome of the same class whose last tile is (x1, x2, even, 0). Some edge after the seed must be 0."""
    seed, second, third = labels[:4], labels[4:8], labels[8:]
    if 0 not in third:
        second, third = third, second
    cut = third.index(0) + 1
    moved = [*seed, *second, *third[cut:], *third[:cut]]
    odd = moved[-2]
    exchange = {odd: odd + 1, odd + 1: odd} if odd % 2 else {}
    return [exchange.get(label, label) for label in moved]


def _unbinding_strings(length: int, inert: int, pairs: int) -> int:
    """Strings of inert labels and labels of `pairs` pairs, in which no label meets its partner.

    By inclusion and exclusion: a pair may show its first label or its second, which counts twice
    the strings that show neither.
    """
    return sum(
        comb(pairs, shown) * 2**shown * (-1) ** (pairs - shown) * (inert + shown) ** length
        for shown in range(pairs + 1)
    )
