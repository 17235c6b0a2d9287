"""Drives kernels/la/cpu.cpp."""

import numpy as np

from genewinnow.backends import Cpu, aligned_empty
from genewinnow.search.triplets.hits import HIT, Extremes

MULTIPLY_ADDS_PER_THREAD = 2e10  # a batch of under a second, so that progress shows and Ctrl-C works


class CpuScanner:
    batch_lines = 1 << 17

    def __init__(self, cpu: Cpu, scores: np.ndarray) -> None:
        twins = _as_twins(scores) if cpu.call("la", "takes_twins") else None
        self.cpu, self.scores = cpu, scores.astype(np.float32, copy=False) if twins is None else twins
        self.kernel = "scan_lines" if twins is None else "scan_twins"
        self.batch_triplets = MULTIPLY_ADDS_PER_THREAD * cpu.threads / scores.shape[1]
        self.panels = _as_panels(self.scores, cpu.call("la", "panel_rows"))

    def scan(self, lines: np.ndarray, best: Extremes) -> None:
        found, counts = np.empty((2, best.keep), HIT), np.zeros(2, np.int64)
        data = (self.scores, self.panels, self.scores.shape[1], lines, len(lines))
        self.cpu.call("la", self.kernel, *data, best.bars(), best.keep, self.cpu.threads, found, counts)
        best.add([hits[:count] for hits, count in zip(found, counts, strict=True)])


def _as_twins(scores: np.ndarray) -> np.ndarray | None:
    """Two samples to a cell, if all are whole numbers so small that no product or sum can overflow."""
    (rows, samples), largest = scores.shape, max(float(scores.max()), -float(scores.min()))
    if largest**2 >= 2**15 or largest**3 * samples >= 2**31 or (scores[-1] % 1).any():
        return None
    halves = np.zeros((rows, samples + samples % 2), np.int16)
    halves[:, :samples] = scores
    return halves.view(np.int32) if np.array_equal(halves[:, :samples], scores) else None


def _as_panels(scores: np.ndarray, width: int) -> np.ndarray:
    rows, samples = scores.shape
    whole, rest = divmod(rows, width)
    panels = aligned_empty((whole + 1, samples, width), scores.dtype.type)
    panels[:whole] = scores[: whole * width].reshape(whole, width, samples).transpose(0, 2, 1)
    panels[whole] = 0
    panels[whole, :, :rest] = scores[whole * width :].T
    return panels
