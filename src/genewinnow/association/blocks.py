"""A scan's second step: one job's share of the triplets. It needs neither pandas nor the cohort."""

import logging
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genewinnow.backends import Backend
from genewinnow.formats.output import read_json, write_array
from genewinnow.progress import progress
from genewinnow.search.triplets.bundles import share_of, triplet_counts
from genewinnow.search.triplets.engine import find_extremes
from genewinnow.search.triplets.hits import Extremes

log = logging.getLogger(__name__)

# The engines rank in float32. With a few spare triplets, float64 decides who makes the last places.
SPARE = 64


class PlanFiles(NamedTuple):
    plan: Path
    members: Path
    scores: Path
    bundles: Path


def scan_block(files: PlanFiles, job: int, top: int, backend: Backend, output: Path) -> None:
    """Writes 2 × kept records: the high end and the low one."""
    started = time.perf_counter()
    bundles = share_of(np.load(files.bundles), job, read_json(files.plan)["jobs"])
    scores = np.load(files.scores, mmap_mode="r")
    watch = partial(progress, what="Liquid Association", unit="batches")
    write_array(np.stack(find_extremes(backend, scores, bundles, _keep(files, top), watch).ends), output)
    triplets = int(triplet_counts(bundles).sum())
    log.info("%s triplets, %.3g a second", f"{triplets:,}", triplets / (time.perf_counter() - started))


def merge_blocks(files: PlanFiles, blocks: Iterable[Path], top: int) -> np.ndarray:
    """The rows of the triplets that one job alone would have kept."""
    best = Extremes(_keep(files, top))
    for block in blocks:
        best.add(np.load(block))
    return best.triplets()


def _keep(files: PlanFiles, top: int) -> int:
    return (top + SPARE) * read_json(files.plan)["repeats"]
