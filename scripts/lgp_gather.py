from pathlib import Path

from genewinnow.papers.lgp.gather import join_tables
from genewinnow.pipeline.job import job


@job
def lgp_gather(each_trials: list[Path], each_summary: list[Path], trials: Path, summary: Path) -> None:
    join_tables(each_trials, trials)
    join_tables(each_summary, summary)
