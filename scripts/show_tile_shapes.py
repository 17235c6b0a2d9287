from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_tsv
from genewinnow.papers.tiles import plots
from genewinnow.papers.tiles.spaces import Space
from genewinnow.papers.tiles.tables import (
    read_tables,
    similarity_table,
)
from genewinnow.pipeline.job import job


@job
def show_tile_shapes(
    space: str, shapes: str, most: int, gallery: list[Path], sizes: list[Path], similarity: Path
) -> None:
    table = read_tables(shapes)
    save_figure(plots.gallery(Space.named(space), table, most), *gallery)
    save_figure(plots.frequency_against_size(Space.named(space), table), *sizes)
    write_tsv(similarity_table(list(table["shape"][:most])), similarity)
