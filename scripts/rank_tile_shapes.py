from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.tiles import plots
from genewinnow.papers.tiles.spaces import Space
from genewinnow.papers.tiles.tables import (
    rank_table,
    read_tables,
)
from genewinnow.pipeline.job import job


@job
def rank_tile_shapes(space: str, shapes: str, smaller: str, table: Path, figure: list[Path]) -> None:
    write_tsv(ranks := rank_table(own := read_tables(shapes), read_tables(smaller)), table)
    save_figure(plots.ranks(Space.named(space), own, ranks), *figure)
