"""Probe sets' genes, from a GEO platform or .annot file, Affymetrix's NetAffx table, or any table."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_ids import NO_NAME, SYMBOL_COLUMNS, IdColumns, plain
from genewinnow.formats.tables.grid import open_grid
from genewinnow.formats.tables.text import read_lines

# In order of preference, in lower case and without spaces or punctuation.
ID_COLUMNS = (
    *("id", "probesetid", "probeset", "probeid", "feature", "transcriptid", "transcriptstableid"),
    *("ensembltranscriptid", "txname", "ensemblgeneid", "genestableid", "geneid", "entrezgeneid"),
)
GENE_COLUMNS = (*SYMBOL_COLUMNS, "geneassignment", "orf")


class Annotated(NamedTuple):
    genes: dict[str, str]  # each id's symbol. Several are joined as GEO joins them, with ///
    ids: dict[str, str]  # its gene's Entrez and Ensembl ids


def read_annotation(path: Path, is_wanted: Callable[[str], bool] = bool) -> Annotated:
    """Of several columns of ids, that with the most that are wanted names the rows."""
    with closing(read_lines(path)) as lines:
        start = list(islice(lines, 1))
        if start and start[0].startswith(("^", "!")):
            return _genes(path, _platform_rows(path, lines), is_wanted)
    grid = open_grid(path)
    if len(grid.names) == 2 and set(map(plain, grid.names)).isdisjoint(GENE_COLUMNS):
        grid = replace(open_grid(path, header=False), names=["id", "gene"])  # a header does no harm as a row
    return _genes(path, chain([grid.names], (row.cells for row in grid.rows)), is_wanted)


def _platform_rows(path: Path, lines: Iterator[str]) -> Iterator[list[str]]:
    for line in lines:
        if line.lower().startswith("!platform_table_begin"):
            break
    for line in lines:
        if line.lower().startswith("!platform_table_end"):
            return
        yield line.rstrip("\n").split("\t")
    raise GenewinnowError(f"{path} has no whole platform table. If it was cut off, download it again.")


def _genes(path: Path, rows: Iterator[list[str]], is_wanted: Callable[[str], bool]) -> Annotated:
    names = list(map(plain, next(rows, [])))
    gene = next((names.index(name) for name in GENE_COLUMNS if name in names), None)
    id_columns = IdColumns(names, range(len(names)), with_symbol=False)
    if gene is None and not set(id_columns.columns) - {0}:
        raise GenewinnowError(f"{path} has no column of gene symbols. Call one 'Gene Symbol' or 'gene'.")
    keys = [names.index(name) for name in ID_COLUMNS if name in names]
    # Beside a platform's own ids, which may be numbers too, Entrez ids could fit by chance.
    keys = keys[:1] if ID_COLUMNS[0] in names else [*keys, int(gene == 0)]
    entries = []
    for row in rows:
        cell = row[gene] if gene is not None and gene < len(row) else ""
        symbols = _assigned(cell) if gene is not None and names[gene] == "geneassignment" else [cell]
        known = [symbol.strip() for symbol in symbols if not NO_NAME.fullmatch(symbol.strip())]
        entries.append(
            ([row[at].strip() if at < len(row) else "" for at in keys], known, id_columns.read(row))
        )
    best = max(range(len(keys)), key=lambda at: sum(map(is_wanted, {entry[0][at] for entry in entries})))
    genes: dict[str, dict[str, None]] = {}  # an id may have a row for each of its genes
    ids: dict[str, str] = {}
    for own, symbols, numbers in entries:
        label = symbols if gene is not None else numbers.split("|")[:1]
        if own[best] and any(label):
            genes.setdefault(own[best], {}).update(dict.fromkeys(label))
        if own[best] and numbers:
            ids[own[best]] = numbers
    return Annotated({name: " /// ".join(symbols) for name, symbols in genes.items()}, ids)


def _assigned(cell: str) -> list[str]:
    """Gene ST platforms write TRANSCRIPT // SYMBOL // ... /// TRANSCRIPT // SYMBOL // ..."""
    return [fields[1] for entry in cell.split("///") if len(fields := entry.split("//")) > 1]
