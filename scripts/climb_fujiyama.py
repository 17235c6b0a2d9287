from pathlib import Path

from genewinnow.backends import choose_backend
from genewinnow.config.fujiyama import Fujiyama
from genewinnow.formats.output import write_tsv
from genewinnow.papers.fujiyama.engine import DEVICE_CHECK
from genewinnow.papers.fujiyama.times import run_rates
from genewinnow.pipeline.job import job


@job
def climb_fujiyama(
    search: Fujiyama, crossover: str, first: int, last: int, seed: int, runs: Path, device: str, threads: int
) -> None:
    write_tsv(
        run_rates(
            choose_backend(device, threads, DEVICE_CHECK), search, crossover, seed, range(first - 1, last)
        ),
        runs,
    )
