"""Lists of genes: a name on each line, or the sets of a GMT file."""

import difflib
import re
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.text import read_lines

GMT = re.compile(r"(.*?\.gmt(?:\.\w{2,3})*)(?::(.*))?", re.IGNORECASE | re.DOTALL)  # FILE, and perhaps :SET
NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
WEIGHT = re.compile(r",[-\d.]+$")  # Enrichr writes TP53,1.0
HEADING = re.compile(
    r"(gene|hgnc|hugo|entrez|ensembl|symbol)s?([ ._]?(gene|symbol|name|id)s?)*|x", re.IGNORECASE
)
ROWS_ABOVE = 5  # among which a table's header is looked for
GMT_LINE = "A line of a GMT file holds a set's name, a description and its genes, with tabs between them."


def split_address(address: str) -> tuple[str, str]:
    """The file, and the set if it is written as `sets.gmt:NAME`."""
    return (found[1], (found[2] or "").strip()) if (found := GMT.fullmatch(address)) else (address, "")


def read_gene_set(path: Path, name: str = "") -> list[str]:
    """`name` chooses among the sets of a GMT file."""
    if not GMT.fullmatch(path.name):
        return _names(path)
    sets = read_gmt(path)
    chosen = [name] if name in sets else [own for own in sets if not name or own.upper() == name.upper()]
    if len(chosen) != 1:
        close = [own for own in sets if name.upper() in own.upper()] or difflib.get_close_matches(name, sets)
        such = ", ".join(f"'{own}'" for own in (close or list(sets))[:3])
        raise GenewinnowError(
            f"{path} holds {len(sets):,} sets, such as {such}{f', but no {name!r}' * bool(name)}. "
            f"Name one, as in `{path.name}:NAME`."
        )
    return sets[chosen[0]]


def read_gmt(path: Path) -> dict[str, list[str]]:
    """Sets that share a name, but not their genes, become `NAME (1)` and `NAME (2)`."""
    found: dict[str, dict[frozenset[str], list[str]]] = {}
    for number, line in _lines(path):
        cells = [_bare(cell) for cell in line.split("\t")]
        if not cells[0] or (len(cells) == 1 and len(re.split("[,; ]+", line)) > 2):
            raise GenewinnowError(f"{path}, line {number}: cannot read {line[:40]!r}. {GMT_LINE}")
        genes = list(dict.fromkeys(WEIGHT.sub("", cell) for cell in cells[2:] if cell))
        found.setdefault(cells[0], {}).setdefault(frozenset(genes), genes)
    sets = {
        f"{name} ({place})" if len(own) > 1 else name: genes
        for name, own in found.items()
        for place, genes in enumerate(own.values(), start=1)
    }
    if not any(sets.values()):
        raise GenewinnowError(f"{path} holds no set with a gene. {GMT_LINE}")
    return sets


def _names(path: Path) -> list[str]:
    lines = [line for _, line in _lines(path)]
    if any(re.match(r"[^\t]+\thttps?://\S+\t\S+\t\S", line) for line in lines):
        raise GenewinnowError(f"{path} looks like a GMT file. Let its name end in .gmt.")
    rows = [_cells(line) for line in lines]
    headings = (
        (place, column)
        for place, row in enumerate(rows[:ROWS_ABOVE])
        for column, cell in enumerate(row)
        if HEADING.fullmatch(cell)
    )
    if heading := next(headings, None):
        header, *rows = rows[heading[0] :]
        # R's write.table gives the rows' names no heading.
        column = heading[1] + all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows)
        if len(header) > 1 or column:
            rows = [row[column : column + 1] for row in rows]
    names = []
    for row in rows:  # a number beside a name is its weight or its place, and no Entrez id
        words = [cell for cell in row if re.search("[A-Za-z]", cell) and not NUMBER.fullmatch(cell)]
        names += (
            words if words and len(rows) > 1 else [cell for cell in row if cell in words or cell.isdecimal()]
        )
    if not names:
        raise GenewinnowError(f"{path} holds no name. Write one gene on each line.")
    return names


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;" if mark in line), ",")
    return [_bare(cell) for cell in line.split(delimiter)]


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = ((number, line.rstrip()) for number, line in enumerate(read_lines(path), start=1))
    return [(number, line) for number, line in lines if _bare(line).strip(",;") and not line.startswith("#")]


def _bare(cell: str) -> str:
    return cell.strip().strip("\"'\ufeff").strip()
