"""The settings of mutation and crossover, and bit strings packed as the kernels hold them."""

from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from genewinnow.errors import GenewinnowError

MUTATIONS = ("poisson", "bit_by_bit")
CROSSOVERS = ("none", "single_point", "uniform")
MAX_BITS = 2**24
CERTAIN = 2**64 - 1
CHANCES_AT_ONCE = 8  # kernels/fujiyama/operators.h


@dataclass(frozen=True)
class Operators:
    bits: int
    mutation_rate: float  # µL, the mean number of flips in a genome
    crossover: str = "none"
    mutation: str = "poisson"

    def __post_init__(self) -> None:
        if not 2 <= self.bits <= MAX_BITS:
            raise GenewinnowError(f"fujiyama: a genome has 2 to {MAX_BITS:,} bits, not {self.bits}")
        if not 0 <= self.mutation_rate <= self.bits:
            raise GenewinnowError(
                f"fujiyama: a mutation rate of {self.mutation_rate} does not fit a genome of {self.bits} "
                "bits. It is the mean number of bits flipped; lower it."
            )
        if self.crossover not in CROSSOVERS or self.mutation not in MUTATIONS:
            raise GenewinnowError(f"fujiyama: crossover is one of {CROSSOVERS}, mutation of {MUTATIONS}")

    @property
    def words(self) -> int:
        return -(-self.bits // 64)

    def fields(self) -> tuple[int, int, int]:
        """As `Operators` in kernels/fujiyama/operators.h."""
        return self.bits, MUTATIONS.index(self.mutation), CROSSOVERS.index(self.crossover)

    def chances(self) -> np.ndarray:
        """Thresholds for 64 random bits. Decimal arithmetic makes them the same on every machine."""
        if self.mutation == "bit_by_bit":
            return np.array([min(int(Fraction(self.mutation_rate) / self.bits * 2**64), CERTAIN)], np.uint64)
        at_most = np.full(self.bits + CHANCES_AT_ONCE, CERTAIN, np.uint64)
        with localcontext(prec=40, Emin=-(10**9)):
            rate = Decimal(self.mutation_rate)
            total = term = (-rate).exp()
            for flips in range(self.bits):
                if (threshold := int(total * 2**64)) >= CERTAIN:
                    break
                at_most[flips] = threshold
                term *= rate / (flips + 1)
                total += term
        return at_most


def pack(bits: np.ndarray) -> np.ndarray:
    """Booleans along the last axis, as 64-bit words."""
    padding = [(0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 64)]
    return np.packbits(np.pad(bits, padding), axis=-1, bitorder="little").view(np.uint64)


def unpack(words: np.ndarray, bits: int) -> np.ndarray:
    as_bytes = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=bits, bitorder="little").view(bool)
