from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.formats.output import write_json, write_tsv
from genewinnow.studies.tiles import plots
from genewinnow.studies.tiles.spaces import Space
from genewinnow.studies.tiles.tables import (
    false_pass_table,
    list_shapes,
    rank_table,
    read_tables,
    similarity_table,
)


def list_tile_shapes(
    space: str,
    method: str,
    shape_parts: list[str],
    mutation_parts: list[str],
    shapes: Path,
    mutations: Path,
    summary: Path,
) -> None:
    found = list_shapes(Space.named(space), method, shape_parts, mutation_parts)
    write_tsv(found[0], shapes)
    write_tsv(found[1], mutations)
    write_json(found[2], summary)


def show_tile_shapes(
    space: str, shapes: str, most: int, gallery: list[Path], sizes: list[Path], similarity: Path
) -> None:
    table = read_tables(shapes)
    save_figure(plots.gallery(Space.named(space), table, most), *gallery)
    save_figure(plots.frequency_against_size(Space.named(space), table), *sizes)
    write_tsv(similarity_table(list(table["shape"][:most])), similarity)


def rank_tile_shapes(space: str, shapes: str, smaller: str, table: Path, figure: list[Path]) -> None:
    write_tsv(ranks := rank_table(own := read_tables(shapes), read_tables(smaller)), table)
    save_figure(plots.ranks(Space.named(space), own, ranks), *figure)


def plot_tile_robustness(space: str, shapes: str, figure: list[Path]) -> None:
    save_figure(plots.robustness(Space.named(space), read_tables(shapes)), *figure)


def plot_false_passes(space: str, parts: list[str], runs: int, table: Path, figure: list[Path]) -> None:
    write_tsv(found := false_pass_table(Space.named(space), read_tables(*parts), runs), table)
    save_figure(plots.false_passes(Space.named(space), found), *figure)
