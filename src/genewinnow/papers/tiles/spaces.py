"""Spaces of genomes, and how a genome is written."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from genewinnow.errors import GenewinnowError

MAX_TILES, MAX_LABELS = 8, 16  # of one tile set; kernels/assembly/grid.h
MAX_SPACE_TILES, MAX_SPACE_BITS = 6, 48  # keeps every count within 64 bits
SUBSET = "S3_8_subset32"


@dataclass(frozen=True)
class Space:
    """All tile sets of one size. A genome is the number whose digits are its labels, seed tile first."""

    tiles: int
    labels: int
    subset: bool = False  # the paper's sixteenth of S(3,8): the last four bits are 0

    def __post_init__(self) -> None:
        fits = 1 <= self.tiles <= MAX_SPACE_TILES and 2 <= self.labels <= MAX_LABELS
        if not fits or self.labels**self.edges > 2**MAX_SPACE_BITS:
            raise GenewinnowError(
                f"tiles: the space {self.name} is beyond the limit of 1 to {MAX_SPACE_TILES} tiles, 2 to "
                f"{MAX_LABELS} labels and 2^{MAX_SPACE_BITS} genomes. The largest are S3_16, S4_8 and S6_4."
            )

    @classmethod
    def named(cls, name: str) -> "Space":
        if name == SUBSET:
            return cls(3, 8, subset=True)
        if not (found := re.fullmatch(r"S([1-9]\d*)_([1-9]\d*)", name)):
            raise GenewinnowError(
                f"tiles: {name!r} is not a space. Write S2_8 for 2 tiles and 8 labels, or {SUBSET}."
            )
        return cls(int(found[1]), int(found[2]))

    @property
    def name(self) -> str:
        return SUBSET if self.subset else f"S{self.tiles}_{self.labels}"

    @property
    def title(self) -> str:
        return f"{'the 2³² subset of ' * self.subset}S({self.tiles},{self.labels})"

    @property
    def edges(self) -> int:
        return 4 * self.tiles

    @property
    def pairs(self) -> int:
        """Labels 1 and 2 bind, 3 and 4, and so on; the rest are inert."""
        return (self.labels - 1) // 2

    @property
    def fixed_bits(self) -> int:
        return 4 if self.subset else 0

    @property
    def genomes(self) -> int:
        return self.labels**self.edges >> self.fixed_bits

    @property
    def whole(self) -> "Space":
        return Space(self.tiles, self.labels)

    @property
    def has_bit_flips(self) -> bool:
        """Whether every flip of a bit gives a label, and some labels bind."""
        return self.labels in (4, 8, 16)

    @property
    def arrangements(self) -> int:
        """The ways to turn every tile and to order those after the seed."""
        return 4**self.tiles * math.factorial(self.tiles - 1)

    def labels_of(self, genome: int) -> list[int]:
        return [genome // self.labels**power % self.labels for power in reversed(range(self.edges))]


def genome_text(labels: Sequence[int]) -> str:
    return "".join(f"{label:x}" for label in labels)


def parse_genome(text: str) -> list[int]:
    """The labels of a genome written one digit each. Spaces, commas and hyphens may separate tiles."""
    digits = re.sub(r"[\s,-]", "", text)
    if not re.fullmatch(rf"([0-9a-fA-F]{{4}}){{1,{MAX_TILES}}}", digits):
        raise GenewinnowError(
            f"{text!r} is not a genome. Give 1 to {MAX_TILES} tiles, each as four labels (0-9, a-f) for "
            "north, east, south and west, as in 00130204."
        )
    return [int(digit, 16) for digit in digits]
