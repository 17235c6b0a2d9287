from pathlib import Path

from genewinnow.backends import choose_backend
from genewinnow.config.eddie import Eddie
from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.eddie.engine import DEVICE_CHECK
from genewinnow.papers.eddie.study import prices_of, search_from
from genewinnow.papers.eddie.timing import time_populations, times_figure
from genewinnow.papers.eddie.windows import cut_windows
from genewinnow.pipeline.job import job


@job
def eddie_time(
    stock: str,
    prices: Path | None,
    settings: Eddie,
    seed: int,
    table: Path,
    figure: list[Path],
    device: str,
    threads: int,
) -> None:
    days = cut_windows(prices_of(prices, settings, seed), settings)["train"].days
    times = time_populations(choose_backend(device, threads, DEVICE_CHECK), days, search_from(settings), seed)
    write_tsv(times.assign(simulated=int(prices is None)), table)
    save_figure(times_figure(times, stock), *figure, simulated=prices is None)
