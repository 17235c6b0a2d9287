from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.papers.tiles import plots
from genewinnow.papers.tiles.spaces import Space
from genewinnow.papers.tiles.tables import (
    read_tables,
)
from genewinnow.pipeline.job import job


@job
def plot_tile_robustness(space: str, shapes: str, figure: list[Path]) -> None:
    save_figure(plots.robustness(Space.named(space), read_tables(shapes)), *figure)
