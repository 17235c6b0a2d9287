from pathlib import Path

import pandas as pd

from genewinnow.backends import choose_backend
from genewinnow.config.fujiyama import Assembly, Target
from genewinnow.figures import save_figure
from genewinnow.formats.output import read_tsv, write_json, write_tsv
from genewinnow.studies.fujiyama import assembly, plots
from genewinnow.studies.fujiyama.engine import DEVICE_CHECK
from genewinnow.studies.fujiyama.mutation_speed import time_mutations
from genewinnow.studies.fujiyama.times import in_order, median_table, summarise


def summarise_fujiyama(
    parts: list[Path],
    cut_off: int,
    goal: int,
    bootstrap: int,
    seed: int,
    runs: Path,
    medians: Path,
    summary: Path,
    figure: list[Path],
) -> None:
    write_tsv(times := in_order(pd.concat(map(read_tsv, parts))), runs)
    write_tsv(table := median_table(times, bootstrap, seed), medians)
    write_json(summarise(table), summary)
    save_figure(plots.times(table, cut_off, goal), *figure)


def time_mutation(table: Path, figure: list[Path]) -> None:
    write_tsv(times := time_mutations(), table)
    save_figure(plots.mutation_speed(times), *figure)


def evolve_tile_sets(
    search: Assembly,
    wanted: Target,
    runs_at_once: int,
    seed: int,
    runs: Path,
    history: Path,
    figure: list[Path],
    device: str,
    threads: int,
) -> None:
    found = assembly.evolve_tile_sets(
        choose_backend(device, threads, DEVICE_CHECK), search, wanted, seed, runs_at_once
    )
    write_tsv(found[0], runs)
    write_tsv(found[1], history)
    save_figure(plots.progress(found[1], search, wanted), *figure)
