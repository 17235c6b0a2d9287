"""What the benchmarks share: timing, and tables in Markdown for docs/performance.md."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

THREADS = 2


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of several tries: noise only ever adds."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def real_data() -> Path:
    if folder := os.environ.get("GENEWINNOW_TEST_DATA"):
        return Path(folder)
    raise SystemExit("Set GENEWINNOW_TEST_DATA to the folder of real data; see docs/development.md.")
