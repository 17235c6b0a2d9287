"""Drives kernels/la/cuda.cu. The scores go up once, and only hits that beat a bar come back."""

import numpy as np

from genewinnow.backends import Gpu
from genewinnow.search.triplets.hits import HIT, Extremes

TILE, DEPTH, THREADS = 128, 8, 256
MAX_GRID_LINES = 65535 * TILE
MIN_CAPACITY = 1 << 16
HIT_WORDS = HIT.itemsize // 4  # CuPy has no arrays of records


class GpuScanner:
    batch_lines = 1 << 20

    def __init__(self, gpu: Gpu, scores: np.ndarray) -> None:
        rows, samples = scores.shape
        shape = samples + -samples % DEPTH, rows + -rows % TILE
        self.gpu, self.scores = gpu, gpu.upload_padded(scores.T, shape, 0)
        self.batch_triplets = 1e12 / samples
        self.launch_lines = TILE

    def scan(self, lines: np.ndarray, best: Extremes) -> None:
        # Launches start small: while the bars are low, most triplets beat them.
        while len(lines):
            now, lines = lines[: self.launch_lines], lines[self.launch_lines :]
            while not self._launch(now, best):
                pass  # the hits that did fit have raised the bars, so fewer pass the next time
            self.launch_lines = min(8 * self.launch_lines, MAX_GRID_LINES)

    def _launch(self, lines: np.ndarray, best: Extremes) -> bool:
        """Add the hits to `best`, and say whether there was room for them all."""
        cupy, capacity = self.gpu.cupy, capacity_for(best.keep)
        starts = np.arange(0, len(lines), TILE)
        begins = np.minimum.reduceat(lines[:, 2], starts) // TILE * TILE
        ends = np.maximum.reduceat(lines[:, 3], starts)
        found, counts = cupy.empty((2, capacity, HIT_WORDS), np.int32), cupy.zeros(2, np.uint64)
        self.gpu.launch(
            "la",
            "evaluate_triplets",
            (((ends - begins).max() + TILE - 1) // TILE, len(starts)),
            THREADS,
            self.scores,
            *self.scores.shape,
            cupy.asarray(np.pad(lines, ((0, -len(lines) % TILE), (0, 0)))),
            cupy.asarray(np.column_stack([begins, ends])),
            cupy.asarray(best.bars().view(np.int32)),
            capacity,
            found,
            counts,
        )
        sizes = counts.get().tolist()
        best.add(
            [found[end, : min(size, capacity)].get().ravel().view(HIT) for end, size in enumerate(sizes)]
        )
        return max(sizes) <= capacity


def capacity_for(keep: int) -> int:
    return max(MIN_CAPACITY, 16 * keep)
