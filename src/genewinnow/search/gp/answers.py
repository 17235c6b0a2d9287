"""How the kernels judge each patient. Mirrors Answers in kernels/gp/generation.h."""

from dataclasses import dataclass

import numpy as np

from genewinnow.backends import aligned_empty
from genewinnow.errors import GenewinnowError

MAX_WEIGHT = 255  # one sweep's tally of each side must fit 16 bits
MAX_PATIENTS = 100_000


@dataclass(frozen=True)
class Answers:
    """Fitness is the mean of the two sides' weighted shares of right answers, less 1 if a side has none."""

    poor: np.ndarray  # whether the right output is 0 or more
    weight: np.ndarray

    def __post_init__(self) -> None:
        if self.poor.dtype != bool or self.poor.ndim != 1 or self.weight.shape != self.poor.shape:
            raise GenewinnowError("GP needs one true or false outcome, and one weight, for each patient")
        if self.weight.dtype.kind not in "iu" or not np.all((self.weight >= 0) & (self.weight <= MAX_WEIGHT)):
            raise GenewinnowError(f"GP needs weights that are whole numbers from 0 to {MAX_WEIGHT}")
        if len(self.poor) > MAX_PATIENTS:
            raise GenewinnowError(f"GP trains on at most {MAX_PATIENTS:,} patients, not {len(self.poor):,}.")
        if not all(self.totals):
            raise GenewinnowError(
                f"GP needs training patients of both kinds, and has {self.poor.sum()} poor and "
                f"{(~self.poor).sum()} good. Check `outcome`, `split` and `cv`."
            )

    @property
    def totals(self) -> tuple[int, int]:
        """The weights of the poor side and of the good."""
        return int(self.weight[self.poor].sum()), int(self.weight[~self.poor].sum())

    @property
    def shift(self) -> int:
        """The low bits that a fitness gives up to fit 32."""
        return max(0, (2 * self.totals[0] * self.totals[1]).bit_length() - 31)

    @property
    def whole(self) -> int:
        """The integer that stands for a fitness of 1 more."""
        return 2 * self.totals[0] * self.totals[1] >> self.shift

    def rows(self, stride: int) -> np.ndarray:
        rows, patients = aligned_empty((3, stride), np.float32), len(self.poor)
        rows[:] = 0
        rows[0, :patients] = np.where(self.poor, 1, -1)
        rows[1, :patients] = np.where(self.poor, 0, np.finfo(np.float32).tiny)
        rows[2, :patients].view(np.int32)[:] = self.weight.astype(np.int32) << np.where(self.poor, 0, 16)
        return rows
