"""The paper's 32-bit shape hashes, built on Jenkins's one-at-a-time hash."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from genewinnow.formats.shapes import parse_shape, rotations

_WORD = 2**32


def one_at_a_time(key: bytes) -> int:
    value = 0
    for byte in key:
        value = (value + byte) * (1 + 2**10) % _WORD
        value ^= value >> 6
    value = value * (1 + 2**3) % _WORD
    value ^= value >> 11
    return value * (1 + 2**15) % _WORD


def plain_hash(shape: np.ndarray) -> int:
    """Hashes the column and the row of each cell, row by row. They count from 1, as zeros hash to 0."""
    return one_at_a_time((np.argwhere(shape)[:, ::-1] + 1).astype(np.uint8).tobytes())


def invariant_hash(shape: np.ndarray) -> int:
    """Hashes the sorted plain hashes of the four rotations."""
    hashes = sorted(map(plain_hash, rotations(shape)))
    return one_at_a_time(b"".join(value.to_bytes(4, "big") for value in hashes))


def collisions(shapes: Iterable[str], hash_of: Callable[[np.ndarray], int]) -> list[list[str]]:
    """The groups of different shapes that share a hash."""
    by_hash = defaultdict(list)
    for text in sorted(set(shapes)):
        by_hash[hash_of(parse_shape(text))].append(text)
    return [group for group in by_hash.values() if len(group) > 1]
