"""The best triplets so far at both ends, in the order of kernels/la/triplets.h."""

from collections.abc import Sequence

import numpy as np

HIT = np.dtype([("strength", np.float32), ("first", np.int32), ("second", np.int32), ("third", np.int32)])


class Extremes:
    """The `keep` highest and lowest. The order in which hits are added makes no difference."""

    def __init__(self, keep: int) -> None:
        self.keep = keep
        self.ends = [np.empty(0, HIT), np.empty(0, HIT)]  # high and low, each with its strongest first

    def add(self, found: Sequence[np.ndarray]) -> None:
        for end, new in enumerate(found):
            if len(new):
                hits = np.concatenate([self.ends[end], new])
                hits = hits[np.lexsort((hits["third"], hits["second"], hits["first"], -hits["strength"]))]
                self.ends[end] = hits[np.append(True, hits[1:] != hits[:-1])][: self.keep]

    def bars(self) -> np.ndarray:
        """For each end, the hit that a newcomer must beat."""
        bars = np.array([(-np.inf, 0, 0, 0)] * 2, HIT)
        for end, hits in enumerate(self.ends):
            if len(hits) == self.keep:
                bars[end] = hits[-1]
        return bars

    def triplets(self) -> np.ndarray:
        """The rows of every kept triplet, in rising order, and each triplet once."""
        hits = np.concatenate(self.ends)
        rows = np.column_stack([hits["first"], hits["second"], hits["third"]])
        return np.unique(np.sort(rows, axis=1), axis=0)
