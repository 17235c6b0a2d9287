"""Two blocks of rows that multiply as one matrix. To join them would cost more than most products do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Stacked:
    top: np.ndarray
    bottom: np.ndarray

    __array_ufunc__ = None  # so that `array @ stacked` comes here

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        return np.concatenate([self.top @ vector, self.bottom @ vector])

    def __rmatmul__(self, vector: np.ndarray) -> np.ndarray:
        return vector[: len(self.top)] @ self.top + vector[len(self.top) :] @ self.bottom

    def __getitem__(self, places: Sequence[int]) -> np.ndarray:
        rows = [self.top[at] if at < len(self.top) else self.bottom[at - len(self.top)] for at in places]
        return np.array(rows).reshape(len(rows), self.top.shape[1])

    def joined(self) -> np.ndarray:
        return np.vstack([self.top, self.bottom])
