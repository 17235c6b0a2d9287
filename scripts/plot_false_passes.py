from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.tiles import plots
from genewinnow.papers.tiles.spaces import Space
from genewinnow.papers.tiles.tables import (
    false_pass_table,
    read_tables,
)
from genewinnow.pipeline.job import job


@job
def plot_false_passes(space: str, parts: list[str], runs: int, table: Path, figure: list[Path]) -> None:
    write_tsv(found := false_pass_table(Space.named(space), read_tables(*parts), runs), table)
    save_figure(plots.false_passes(Space.named(space), found), *figure)
