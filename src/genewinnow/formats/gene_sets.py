"""Lists of genes: a name on each line, or one set of a GMT file."""

import re
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables import listed
from genewinnow.formats.text import read_lines


def read_gene_set(path: Path, name: str = "") -> list[str]:
    """`name` chooses among the sets of a GMT file, whose lines hold a name, a description and genes."""
    lines = [line.strip() for line in read_lines(path) if line.strip() and not line.startswith("#")]
    if path.suffix.lower() != ".gmt":
        return [word for line in lines for cell in re.split("[\t,;]", line) if (word := cell.strip('" '))]
    sets = {cells[0].strip(): cells[2:] for cells in (line.split("\t") for line in lines)}
    chosen = [genes for title, genes in sets.items() if not name or title.upper() == name.upper()]
    if len(chosen) != 1:
        raise GenewinnowError(
            f"{path} holds the sets {listed(list(sets))}. Name one, as in `{path.name}:NAME`."
        )
    return [gene.strip() for gene in chosen[0] if gene.strip()]
