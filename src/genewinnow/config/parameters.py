"""The settings of one GP run. The defaults are Table 1 of the paper. The engine needs no pydantic."""

import math
from dataclasses import dataclass

from genewinnow.errors import GenewinnowError

MAX_CELLS = 2**31 - 1
BYTES_A_CELL = 136  # two generations of programs, with their fitness
MAX_TILE = 2**14
MAX_DEME = 101  # four tournament draws share one 64-bit random number
INPUTS_IN_A_FIRST_PROGRAM = 23 / 12  # half of the mean leaves of full (2, 4, 8) and grown (2, 3, 4) trees


@dataclass(frozen=True)
class Parameters:
    grid: tuple[int, int] = (2560, 2048)
    tile: int = 256
    generations: int = 10
    deme: int = 21
    tournament: int = 4
    crossover: float = 0.5
    point_mutation: float = 0.225
    constant_mutation: float = 0.225
    subtree_mutation: float = 0.05

    def __post_init__(self) -> None:
        sound_grid = len(self.grid) == 2 and min(self.grid) >= 1
        demands = {
            "gp.grid must be a width and a height": sound_grid,
            f"gp.grid must have at most {MAX_CELLS:,} cells, and its {self.cells:,} would need about "
            f"{self.cells * BYTES_A_CELL / 1e9:,.0f} GB of memory": self.cells <= MAX_CELLS,
            f"gp.tile must be from 1 to {MAX_TILE:,}": 1 <= self.tile <= MAX_TILE,
            f"gp.deme must be odd, from 1 to {MAX_DEME}": self.deme % 2 == 1 and 1 <= self.deme <= MAX_DEME,
            "gp.tournament must be from 1 to 1,000": 1 <= self.tournament <= 1000,
            "gp.generations must not be negative": self.generations >= 0,
            "gp.crossover and the three mutation rates must be shares that sum to 1": min(self.rates) >= 0
            and math.isclose(sum(self.rates), 1, abs_tol=1e-6),
        }
        if broken := [demand for demand, met in demands.items() if not met]:
            raise GenewinnowError("; ".join(broken))

    @property
    def rates(self) -> tuple[float, ...]:
        return (self.crossover, self.point_mutation, self.constant_mutation, self.subtree_mutation)

    @property
    def cells(self) -> int:
        return math.prod(self.grid)

    @property
    def tiles(self) -> int:
        return math.prod(math.ceil(side / self.tile) for side in self.grid)

    @property
    def programs(self) -> int:
        """Those of one run, the random first generation included."""
        return self.cells * (self.generations + 1)

    def coverage(self, inputs: int) -> float:
        """The share of inputs that a run's first generation is expected to hold."""
        return -math.expm1(-self.cells * INPUTS_IN_A_FIRST_PROGRAM / inputs)
