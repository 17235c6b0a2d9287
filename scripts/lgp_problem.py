from pathlib import Path

from genewinnow.config.lgp import Lgp
from genewinnow.papers.lgp.study import study_problem
from genewinnow.pipeline.job import job


@job
def lgp_problem(
    problem: str, table: Path | None, settings: Lgp, seed: int, trials: Path, device: str, threads: int
) -> None:
    study_problem(problem, table, settings, seed, device, threads, trials.parent)
