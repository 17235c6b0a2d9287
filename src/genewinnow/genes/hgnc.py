"""HGNC's table: each human gene's approved symbol, and the other names that mean it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.gene_ids import ENTREZ, NO_NAME, plain
from genewinnow.formats.output import write_tsv
from genewinnow.formats.tables.grid import open_grid, tidy
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.spelling import gene_key

# The complete set's headings, and those of HGNC's custom downloads and BioMart.
HEADINGS = {
    "symbol": "(approved)?symbol",
    "prev_symbol": "prev(ious)?symbols?",
    "alias_symbol": "aliassymbols?|synonyms",
    "entrez_id": "entrezid|(ncbi|entrez)geneid.*",
    "ensembl_gene_id": "ensembl(gene)?id.*",
    "status": "status",
}


class Entry(NamedTuple):
    former: list[str]
    aliases: list[str]
    ids: list[str]


@dataclass(frozen=True)
class GeneTable:
    """An empty one stands for no table."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by approved symbol

    @classmethod
    def read(cls, path: Path) -> Self:
        grid = open_grid(path)
        columns = {
            name: [at for at, heading in enumerate(grid.names) if re.fullmatch(pattern, plain(heading))]
            for name, pattern in HEADINGS.items()
        }
        if not columns["symbol"] or not any(columns[name] for name in list(HEADINGS)[1:-1]):
            raise GenewinnowError(
                f"{path} is not HGNC's table: its columns are {listed(grid.names)}. It needs `symbol`, and "
                "one or more of prev_symbol, alias_symbol, entrez_id and ensembl_gene_id."
            )
        entries: dict[str, Entry] = {}
        for row in grid.rows:
            symbol, former, aliases, entrez, ensembl, status = (
                _names(row.cells, places) for places in columns.values()
            )
            if symbol and "withdrawn" not in "".join(status + symbol).lower():
                entry = entries.setdefault(symbol[0], Entry([], [], []))  # BioMart has a row for each alias
                ids = [ENTREZ + number.removesuffix(".0") for number in entrez] + ensembl
                for known, found in zip(entry, (former, aliases, ids), strict=True):
                    known += [name for name in dict.fromkeys(found) if name not in known]
        if not entries:
            raise GenewinnowError(f"{path} is not HGNC's table: it has no genes. Download it again.")
        return cls(entries)

    @classmethod
    def load(cls, path: Path) -> Self:
        """One that `save` wrote, which may be empty."""
        return cls() if path.read_bytes().count(b"\n") < 2 else cls.read(path)

    def save(self, path: Path) -> None:
        rows = [
            (
                symbol,
                "|".join(former),
                "|".join(aliases),
                "|".join(name.removeprefix(ENTREZ) for name in ids if name.startswith(ENTREZ)),
                "|".join(name for name in ids if not name.startswith(ENTREZ)),
            )
            for symbol, (former, aliases, ids) in self.entries.items()
        ]
        write_tsv(pd.DataFrame(rows, columns=list(HEADINGS)[:-1]), path)

    def meanings(self, names: Iterable[str]) -> list[str]:
        """The approved symbols that the names may stand for."""
        return list(dict.fromkeys(gene for name in names for gene in self._genes.get(gene_key(name), ())))

    def synonyms(self, symbol: str) -> list[str]:
        """The approved symbol, and each other name and id that means this gene alone."""
        others = (name for names in self.entries[symbol] for name in names)
        return [symbol, *(name for name in others if self._genes.get(gene_key(name)) == [symbol])]

    @cached_property
    def _genes(self) -> dict[str, list[str]]:
        """An approved symbol is nobody's former symbol, and a former symbol nobody's alias."""
        ranks: list[dict[str, list[str]]] = [{}, {}, {}]
        for symbol, (former, aliases, ids) in self.entries.items():
            for rank, names in zip(ranks, (aliases, former, [symbol, *ids]), strict=True):
                for key in set(map(gene_key, names)):
                    rank.setdefault(key, []).append(symbol)
        return ranks[0] | ranks[1] | ranks[2]


def _names(cells: Sequence[str], columns: list[int]) -> list[str]:
    texts = [cells[at] for at in columns if at < len(cells) and cells[at]]
    names = (tidy(name) for text in texts for name in re.split(r"\||, ", text))
    return [name for name in names if not NO_NAME.fullmatch(name)]
