"""Finds the highest and lowest scores among a scan's triplets, on either back end."""

from collections.abc import Callable, Iterable

import numpy as np

from genewinnow.backends import Backend, Cpu, DeviceCheck, require_array, require_memory
from genewinnow.errors import GenewinnowError
from genewinnow.search.triplets import bundles as work
from genewinnow.search.triplets.cpu_scanner import CpuScanner
from genewinnow.search.triplets.gpu_scanner import GpuScanner, capacity_for
from genewinnow.search.triplets.hits import HIT, Extremes

MAX_ROWS = 2**31 - 256  # row numbers, padded to a whole tile, are 32 bits wide
MAX_SCORE = 1e6  # far above any normal score, and no sum can overflow
LINE_BYTES = 64  # a line, and the arrays that make it


def find_extremes(
    backend: Backend,
    scores: np.ndarray,
    bundles: np.ndarray,
    keep: int,
    watch: Callable[[list[np.ndarray]], Iterable[np.ndarray]] = iter,
) -> Extremes:
    """`scores` is rows × samples, in float32 or integers. `watch` wraps the batches, to show progress."""
    _check(scores, bundles, keep)
    best = Extremes(keep)
    if len(bundles):
        remedy = "Filter the scan (most_variable, pm_only), or lower la.top."
        require_memory(backend, _needed_bytes(backend, scores, keep), "The Liquid Association scan", remedy)
        scanner = (
            CpuScanner(backend, scores)
            if isinstance(backend, Cpu)
            else GpuScanner(backend, scores.astype(np.float32, copy=False))
        )
        for batch in watch(work.batches(bundles, scanner.batch_triplets, scanner.batch_lines)):
            scanner.scan(work.lines_of(batch), best)
    return best


def _needed_bytes(backend: Backend, scores: np.ndarray, keep: int) -> int:
    if isinstance(backend, Cpu):
        hits, lines = 8 * keep * (backend.threads + 1), CpuScanner.batch_lines
    else:
        hits, lines = 2 * capacity_for(keep), GpuScanner.batch_lines
    return 4 * scores.size + hits * HIT.itemsize + lines * LINE_BYTES


def _check(scores: np.ndarray, bundles: np.ndarray, keep: int) -> None:
    require_array(
        "scores", scores, scores.dtype.type if scores.dtype.kind == "i" else np.float32, (None, None)
    )
    require_array("bundles", bundles, np.int32, (None, 5))
    if keep < 1 or scores.shape[1] < 1 or len(scores) > MAX_ROWS:
        raise GenewinnowError(f"Cannot keep {keep} triplets of a matrix of the shape {scores.shape}")
    if not -MAX_SCORE < scores.min(initial=0) <= scores.max(initial=0) < MAX_SCORE:
        raise GenewinnowError("scores must be normal scores: finite, with 0 for a missing value")
    inside = (bundles >= 0).all() and (bundles <= len(scores)).all()
    filled = (work.line_counts(bundles) > 0).all() and (work.triplet_counts(bundles) > 0).all()
    if not (inside and filled and (bundles[:, work.SECOND] < len(scores)).all()):
        raise GenewinnowError(f"bundles must hold ranges, none empty, of the {len(scores)} rows")


def _small_case(backend: Backend) -> list[np.ndarray]:
    """Small whole numbers sum exactly, so every device must agree: on many ties, then on many samples."""
    random, seconds = np.random.default_rng(0), np.arange(150)
    bundles = work.make_bundles(seconds, np.maximum(seconds - 3, 0), seconds, seconds + 1, len(seconds))
    found: list[np.ndarray] = []
    for samples, largest in ((19, 3), (301, 10)):
        scores = random.integers(-largest, largest + 1, (len(seconds), samples)).astype(np.float32)
        for hits in find_extremes(backend, scores, bundles, 50).ends:
            found += (hits[field] for field in HIT.names or ())
    return found


DEVICE_CHECK = DeviceCheck("la", _small_case)
