from pathlib import Path

from genewinnow.config.eddie import Eddie
from genewinnow.papers.eddie.study import study_stock
from genewinnow.pipeline.job import job


@job
def eddie_stock(
    stock: str, prices: Path | None, settings: Eddie, seed: int, summary: Path, device: str, threads: int
) -> None:
    study_stock(stock, prices, settings, seed, device, threads, summary.parent)
