"""Probe sets' genes, from a GEO platform or .annot file, Affymetrix's NetAffx table, or any table."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.grid import open_grid
from genewinnow.formats.text import read_lines

# In order of preference, in lower case and without spaces or punctuation.
ID_COLUMNS = ("id", "probesetid", "probeset", "probeid", "feature", "ensemblgeneid", "genestableid", "geneid")
GENE_COLUMNS = (
    *("genesymbol", "symbol", "hgncsymbol", "hugosymbol", "gene", "genename", "externalgenename"),
    *("geneassignment", "orf"),
)


def read_genes(path: Path) -> dict[str, str]:
    """Each annotated id's gene symbol. Several genes are joined as GEO joins them, with ///."""
    with closing(read_lines(path)) as lines:
        start = list(islice(lines, 1))
        if start and start[0].startswith(("^", "!")):
            return _genes(path, _platform_rows(path, lines))
    grid = open_grid(path)
    if len(grid.names) == 2 and set(_plain(grid.names)).isdisjoint(GENE_COLUMNS):
        grid = replace(open_grid(path, header=False), names=["id", "gene"])  # a header does no harm as a row
    return _genes(path, chain([grid.names], (row.cells for row in grid.rows)))


def _platform_rows(path: Path, lines: Iterator[str]) -> Iterator[list[str]]:
    for line in lines:
        if line.lower().startswith("!platform_table_begin"):
            break
    for line in lines:
        if line.lower().startswith("!platform_table_end"):
            return
        yield line.rstrip("\n").split("\t")
    raise GenewinnowError(f"{path} has no whole platform table. If it was cut off, download it again.")


def _plain(names: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", name.lower()) for name in names]


def _genes(path: Path, rows: Iterator[list[str]]) -> dict[str, str]:
    names = _plain(next(rows, []))
    gene = next((names.index(name) for name in GENE_COLUMNS if name in names), None)
    if gene is None:
        raise GenewinnowError(f"{path} has no column of gene symbols. Call one 'Gene Symbol' or 'gene'.")
    identifier = next((names.index(name) for name in ID_COLUMNS if name in names), int(gene == 0))
    found: dict[str, dict[str, None]] = {}  # an id may have a row for each of its genes
    for row in rows:
        if len(row) > max(identifier, gene) and (name := row[identifier].strip()):
            for symbol in _assigned(row[gene]) if names[gene] == "geneassignment" else [row[gene]]:
                if symbol.strip() not in ("", "---", "NA"):
                    found.setdefault(name, {})[symbol.strip()] = None
    return {name: " /// ".join(symbols) for name, symbols in found.items()}


def _assigned(cell: str) -> list[str]:
    """Gene ST platforms write TRANSCRIPT // SYMBOL // ... /// TRANSCRIPT // SYMBOL // ..."""
    return [fields[1] for entry in cell.split("///") if len(fields := entry.split("//")) > 1]
