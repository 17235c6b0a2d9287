"""The target `eddie` for one stock: many runs, each judged on days that it never saw."""

import logging
from dataclasses import fields
from pathlib import Path

import pandas as pd

from genewinnow.backends import Backend, choose_backend
from genewinnow.backends.random import stream_key
from genewinnow.config.eddie import Eddie
from genewinnow.errors import GenewinnowError
from genewinnow.formats.prices import Prices, read_prices
from genewinnow.papers.eddie.decisions import prune
from genewinnow.papers.eddie.engine import DEVICE_CHECK, Days, Search, evolve
from genewinnow.papers.eddie.results import Stock, write_results
from genewinnow.papers.eddie.simulated import simulate_prices
from genewinnow.papers.eddie.trees import Tree
from genewinnow.papers.eddie.windows import cut_windows, days_needed
from genewinnow.progress import progress

log = logging.getLogger(__name__)

BYTES_PER_BATCH = 4e8  # runs share a launch until their trees take this much


def study_stock(
    name: str,
    file: Path | None,
    settings: Eddie,
    seed: int,
    device: str,
    threads: int,
    folder: Path,
) -> None:
    search = search_from(settings)
    prices = prices_of(file, settings, seed)
    windows = cut_windows(prices, settings)
    for part, window in windows.items():
        share = window.days.signals.mean()
        log.info("%s: %s to %s, with a signal on %.0f%% of days", part, *window.dates[[0, -1]], 100 * share)

    backend, training = choose_backend(device, threads, DEVICE_CHECK), windows["train"].days
    evolved, convergence = evolve_runs(backend, training, search, seed, settings.runs)
    trees = [prune(tree, training) for tree in evolved] if settings.prune else evolved
    write_results(Stock(name, file is None, prices, windows, settings), trees, convergence, folder)


def prices_of(file: Path | None, settings: Eddie, seed: int) -> Prices:
    """Without a `file`, they are simulated."""
    if file is None:
        return simulate_prices(days_needed(settings), seed)
    return read_prices(file, settings.price_column, settings.date_order)


def search_from(settings: Eddie) -> Search:
    if abs(settings.crossover + settings.reproduction - 1) > 1e-9:
        raise GenewinnowError(
            f"eddie.crossover ({settings.crossover}) and eddie.reproduction ({settings.reproduction}) "
            "must add up to 1. Change one of them."
        )
    return Search(**{field.name: getattr(settings, field.name) for field in fields(Search)})


def evolve_runs(
    backend: Backend, days: Days, search: Search, seed: int, runs: int
) -> tuple[list[Tree], pd.DataFrame]:
    """Each run's champion, and its best training fitness so far at each generation."""
    size = max(1, int(BYTES_PER_BATCH // search.bytes_per_run()))
    batches = [range(runs)[first : first + size] for first in range(0, runs, size)]
    champions, rows = [], []
    for batch in progress(batches, f"{runs} runs of EDDIE", "batches"):
        found = evolve(backend, days, search, stream_key(seed), batch)
        champions += found.champions
        for run, best in zip(batch, found.best_so_far, strict=True):
            rows += [(run + 1, generation, fitness) for generation, fitness in enumerate(best)]
    return champions, pd.DataFrame(rows, columns=["run", "generation", "best_fitness"])
