"""`genewinnow assemble`: classifies one tile genome and draws its assembly."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from genewinnow.backends import Cpu
from genewinnow.errors import GenewinnowError
from genewinnow.figures import save_figure
from genewinnow.formats.shapes import crop, parse_shape, shape_name
from genewinnow.papers.tiles.drawing import as_figure, as_text
from genewinnow.papers.tiles.engine import DETERMINISTIC, VERDICTS, assemble
from genewinnow.papers.tiles.hashing import invariant_hash, plain_hash
from genewinnow.papers.tiles.similarity import differences, similarity
from genewinnow.papers.tiles.spaces import genome_text, parse_genome

REMARKS = (
    "it reaches the edge of the grid",
    "the order of growth matters; this is one growth, up to where that showed",
)


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="genewinnow assemble",
        description="Classify one tile genome and draw its assembly. A is the seed tile, B the next, and so "
        "on; an arrow shows where a tile's north edge points.",
    )
    parser.add_argument("genome", help="each tile's north, east, south and west labels, as in 00130204")
    parser.add_argument("-o", "--output", type=Path, help="also save a picture: .png, .svg or .pdf")
    parser.add_argument("--compare", metavar="SHAPE", help="give the similarity to a shape such as '##/#.'")
    options = parser.parse_args(arguments)
    if options.output and options.output.suffix not in (".png", ".svg", ".pdf"):
        raise GenewinnowError(f"{options.output}: name a file that ends in .png, .svg or .pdf")
    labels = parse_genome(options.genome)
    other = None if options.compare is None else parse_shape(options.compare)

    (verdict,), (grid,) = assemble(Cpu(), np.array([labels], np.uint8))
    shape = crop(grid >= 0)
    title = f"{genome_text(labels)}: {VERDICTS[verdict]}"
    if verdict == DETERMINISTIC:
        title += f", {shape.sum()} cell{'s' * (shape.size > 1)}"
        name = shape_name(shape)
        print(title, as_text(grid), sep="\n\n", end="\n\n")
        print(f"shape           {name}")
        print(f"hash            0x{plain_hash(parse_shape(name)):08x}")
        print(f"invariant hash  0x{invariant_hash(shape):08x}")
        if other is not None:
            difference = differences([shape, other])[0, 1]
            print(f"similarity      {similarity(difference):.4f} (cells that differ: {difference})")
    else:
        print(f"{title} ({REMARKS[verdict]})", as_text(grid), sep="\n\n")
        if other is not None:
            print("\nIt has no shape to compare.")
    if options.output:
        save_figure(as_figure(labels, grid, title), options.output)
    return 0
