"""Drives kernels/la/cpu.cpp."""

import numpy as np

from genewinnow.backends import Cpu, aligned_empty
from genewinnow.search.triplets.hits import HIT, Extremes

MULTIPLY_ADDS_PER_THREAD = 2e10  # a batch of under a second, so that progress shows and Ctrl-C works


class CpuScanner:
    batch_lines = 1 << 17

    def __init__(self, cpu: Cpu, scores: np.ndarray) -> None:
        self.cpu, self.scores = cpu, scores
        self.batch_triplets = MULTIPLY_ADDS_PER_THREAD * cpu.threads / scores.shape[1]
        self.panels = _as_panels(scores, cpu.call("la", "panel_rows"))

    def scan(self, lines: np.ndarray, best: Extremes) -> None:
        found, counts = np.empty((2, best.keep), HIT), np.zeros(2, np.int64)
        data = (self.scores, self.panels, self.scores.shape[1], lines, len(lines))
        self.cpu.call("la", "scan_lines", *data, best.bars(), best.keep, self.cpu.threads, found, counts)
        best.add([hits[:count] for hits, count in zip(found, counts, strict=True)])


def _as_panels(scores: np.ndarray, width: int) -> np.ndarray:
    rows, samples = scores.shape
    whole, rest = divmod(rows, width)
    panels = aligned_empty((whole + 1, samples, width), np.float32)
    panels[:whole] = scores[: whole * width].reshape(whole, width, samples).transpose(0, 2, 1)
    panels[whole] = 0
    panels[whole, :, :rest] = scores[whole * width :].T
    return panels
