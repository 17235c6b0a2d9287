"""The average chip: reference chips are brought to their mean distribution, then averaged probe by probe."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from genewinnow.data.scale import log2
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import read_cel
from genewinnow.prepare.chips.quantiles import by_doubled_rank, rank
from genewinnow.prepare.chips.streaming import ChipStack, in_order
from genewinnow.progress import progress


def read_sized(file: Path, shape: Iterable[int]) -> np.ndarray:
    """The intensities of a chip that must have `shape` (rows, columns)."""
    intensities, (rows, columns) = read_cel(file).intensities, shape
    if intensities.shape != (rows, columns):
        raise GenewinnowError(
            f"{file} has {intensities.shape[1]} × {intensities.shape[0]} cells, where the other chips of its "
            f"type have {columns} × {rows}. Leave it out, or use a reference of its own size."
        )
    return intensities


def average_chip(
    files: Sequence[Path], shape: tuple[int, int], trim: float, scratch: Path, threads: int
) -> np.ndarray:
    """Each probe's mean without the share `trim` at either end. Chips wait under `scratch`, not in memory."""
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".ranks-", dir=scratch) as folder:
        spooled = [Path(folder, f"{number}.npy") for number in range(len(files))]

        def spool(number: int) -> np.ndarray:
            ranks, ordered = rank(read_sized(files[number], shape))
            np.save(spooled[number], ranks)
            return log2(ordered)

        total = np.zeros(shape[0] * shape[1])
        for ordered in progress(in_order(spool, range(len(files)), threads), "Ranking", "chips", len(files)):
            total += ordered
        targets, stack = by_doubled_rank(total / len(files)), ChipStack(spooled)
        cut = int(trim * len(files))

        def trimmed_means(span: range) -> np.ndarray:
            ranks = stack.read(span)
            ranks.sort(axis=1)
            return targets[ranks[:, cut : len(files) - cut]].mean(axis=1, dtype=np.float64)

        means = np.concatenate(list(in_order(trimmed_means, stack.spans(), threads)))
    return means.astype(np.float32).reshape(shape)
