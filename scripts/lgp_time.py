from pathlib import Path

from genewinnow.config.lgp import Lgp
from genewinnow.papers.lgp.timing import compare_backends
from genewinnow.pipeline.job import job


@job
def lgp_time(
    problem: str, table: Path | None, settings: Lgp, seed: int, ratios: Path, device: str, threads: int
) -> None:
    compare_backends(problem, table, settings, seed, device, threads, ratios.parent)
