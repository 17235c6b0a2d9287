from pathlib import Path

from genewinnow.pipeline.job import job
from genewinnow.simulate import compare


@job
def compare_with_truth(
    truth: Path, kept: Path, usage: list[Path], chips: Path, scans: list[Path], found: Path
) -> None:
    compare.compare_with_truth(truth, kept, usage, chips, scans, found)
