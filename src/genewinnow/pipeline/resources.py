"""Helpers for the rule files, kept here so that the rules hold no logic."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from genewinnow.config.settings import Settings
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json

START_MINUTES = 10  # of a job's time: for starting, reading and writing, on any device
GPU_GAIN = 50  # over the slow core for which run times are written; an assumption, meant to be low


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop Snakemake with our message alone; it would wrap an exception in a traceback."""
    try:
        yield
    except GenewinnowError as error:
        print(f"genewinnow ERROR: {error}", file=sys.stderr)
        raise SystemExit(1) from None


def growing(base: float, per_input_mb: float = 0.0) -> Callable[..., int]:
    """A resource (MB or minutes) that scales with the job's input and doubles on each retry."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        size = sum(_size_mb(Path(name)) for name in input) if per_input_mb else 0.0
        return math.ceil((base + per_input_mb * size) * 2 ** (attempt - 1))

    return amount


def stamps(files: Iterable[Path]) -> list[tuple[int, int]]:
    """A parameter for users' files. Snakemake misses a replacement with an older date, as from `cp -p`."""
    return [(status.st_size, int(status.st_mtime)) for file in files for status in [file.stat()]]


def read_plan(path: Path) -> dict[str, Any]:
    """A checkpoint's JSON file."""
    with plain_errors():
        return read_json(Path(path))


def gpu_request(settings: Settings) -> dict[str, int]:
    """The resources of a rule that can use a GPU. Only `device: cuda` makes a scheduler wait for one."""
    return {"gpu": 1} if settings.device == "cuda" else {}


def engine_minutes(settings: Settings, on_cpu: Callable[..., int]) -> Callable[..., int]:
    """The run time of a job whose work is all an engine's."""

    @wraps(on_cpu)  # Snakemake passes the arguments that `on_cpu` names
    def on_gpu(*arguments: Any, **named: Any) -> int:
        start = START_MINUTES * 2 ** (named["attempt"] - 1)
        return math.ceil(start + max(on_cpu(*arguments, **named) - start, 0) / GPU_GAIN)

    return on_gpu if gpu_request(settings) else on_cpu


def _size_mb(path: Path) -> float:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
