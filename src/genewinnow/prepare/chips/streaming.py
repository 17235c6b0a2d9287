"""Work over any number of chips in bounded memory."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_VALUES = 1 << 22


def in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on threads, never far ahead of its reader. Unzipping, parsing and sorting release the GIL."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class ChipStack:
    """One .npy file for each chip, all of one shape and type, read across the chips."""

    def __init__(self, files: Sequence[Path]) -> None:
        first = np.load(files[0], mmap_mode="r")
        self.files, self.shape, self._dtype, self._offset = files, first.shape, first.dtype, first.offset

    def spans(self) -> list[range]:
        """Runs of cells, the shorter the more chips there are."""
        cells, step = math.prod(self.shape), max(BLOCK_VALUES // len(self.files), 1)
        return [range(start, min(start + step, cells)) for start in range(0, cells, step)]

    def read(self, span: range) -> np.ndarray:
        """Cells × chips."""
        block = np.empty((len(self.files), len(span)), dtype=self._dtype)
        for row, path in zip(block, self.files, strict=True):
            with path.open("rb") as file:
                file.seek(self._offset + span.start * block.itemsize)
                if file.readinto(row) != row.nbytes:
                    raise OSError(f"{path} is cut off; delete its folder and run again")
        return np.ascontiguousarray(block.T)
