from pathlib import Path

from genewinnow.formats.output import write_json, write_tsv
from genewinnow.papers.tiles.spaces import Space
from genewinnow.papers.tiles.tables import (
    list_shapes,
)
from genewinnow.pipeline.job import job


@job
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
