from pathlib import Path

import pandas as pd

from genewinnow.figures import save_figure
from genewinnow.formats.output import read_tsv, write_json, write_tsv
from genewinnow.papers.fujiyama import plots
from genewinnow.papers.fujiyama.times import in_order, median_table, summarise
from genewinnow.pipeline.job import job


@job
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
