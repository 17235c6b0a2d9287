from pathlib import Path

from genewinnow.config.lgp import Lgp
from genewinnow.studies.lgp.gather import join_tables
from genewinnow.studies.lgp.study import study_problem
from genewinnow.studies.lgp.timing import compare_backends


def lgp_problem(
    problem: str, table: Path | None, settings: Lgp, seed: int, trials: Path, device: str, threads: int
) -> None:
    study_problem(problem, table, settings, seed, device, threads, trials.parent)


def lgp_time(
    problem: str, table: Path | None, settings: Lgp, seed: int, ratios: Path, device: str, threads: int
) -> None:
    compare_backends(problem, table, settings, seed, device, threads, ratios.parent)


def lgp_gather(each_trials: list[Path], each_summary: list[Path], trials: Path, summary: Path) -> None:
    join_tables(each_trials, trials)
    join_tables(each_summary, summary)
