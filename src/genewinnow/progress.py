"""How far long work has come, and how much memory it took."""

import logging
import resource
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

log = logging.getLogger("genewinnow")
Item = TypeVar("Item")

SECONDS_BETWEEN_PROGRESS_LINES = 15


def progress(items: Iterable[Item], what: str, unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, show progress on the terminal if they take a while, and log their rate."""
    started, count = time.perf_counter(), 0
    pause = 1 if sys.stderr.isatty() else SECONDS_BETWEEN_PROGRESS_LINES
    for item in tqdm(items, what, total, unit=f" {unit}", delay=2 * pause, mininterval=pause, leave=False):
        yield item
        count += 1
    seconds = time.perf_counter() - started
    log.info("%s: %d %s in %.1f s, %.3g a second", what, count, unit, seconds, count / max(seconds, 1e-9))


@contextmanager
def quiet() -> Iterator[None]:
    """For repetitions of work that has given its warnings once."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        yield
    finally:
        logging.disable(before)


def peak_mb() -> float:
    """The most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss would also count the process that started this one
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
