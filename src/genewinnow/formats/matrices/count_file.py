"""The file of one sample's counts, as the programs that count reads write it."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from genewinnow.formats.affymetrix.binary import opened, read_rest
from genewinnow.formats.matrices.sheet import Sheet, is_word, read_sheet
from genewinnow.formats.names import NOT_A_GENE, is_annotation
from genewinnow.formats.tables.cells import Row
from genewinnow.formats.tables.grid import NUMERIC, Grid, open_grid, tidy

MAX_BYTES = 500_000_000
# The headings of the counts and of the genes, and another that tells the program.
HEADINGS = {
    "the GDC": ("unstranded", "geneid", "strandedfirst"),
    "Salmon": ("numreads", "name", "tpm"),
    "RSEM": ("expectedcount", "", "tpm"),
    "kallisto": ("estcounts", "targetid", "tpm"),
    "the GDC's miRNA pipeline": ("readcount", "mirnaid", "mirnaid"),
}


class CountFile(NamedTuple):
    path: Path
    program: str
    header: Row | None
    first_line: int  # of the counts
    column: int
    gene_column: int = 0

    @property
    def heading(self) -> str:
        return self.header.cells[self.column] if self.header else "count"

    def read(self) -> Sheet:
        grid = open_grid(self.path, header=False).of_counts()

        def pair(row: Row) -> Row:
            return Row(
                row.line, [row.cells[at] for at in (self.gene_column, self.column) if at < len(row.cells)]
            )

        header = self.header.cells if self.header else None
        rows = (pair(row) for row in grid.rows if row.line >= self.first_line and row.cells != header)
        return read_sheet(Grid(grid.source, ["gene", "reads"], rows, grid.decimal))

    def read_like(self, genes: pa.Array) -> np.ndarray | None:
        """Ten times as quick as `read`, for a file that is as its program wrote it and has these genes."""
        with opened(self.path, "file of counts") as stream:
            content = read_rest(stream, MAX_BYTES)
        types = {f"f{self.gene_column}": pa.string(), f"f{self.column}": pa.float64()}
        try:
            table = csv.read_csv(
                pa.py_buffer(content),
                csv.ReadOptions(skip_rows=self.first_line - 1, autogenerate_column_names=True),
                csv.ParseOptions(delimiter="\t"),
                csv.ConvertOptions(column_types=types, include_columns=list(types)),
            )
        except pa.ArrowException:
            return None
        counts = table[1].to_numpy()
        may_mark_thousands = not (counts >= 1000).any() and (counts % 1 > 0).any()
        return counts if table[0].combine_chunks().equals(genes) and not may_mark_thousands else None


def recognise(path: Path) -> CountFile | None:
    """None for a table of several samples, and for whatever holds no counts."""
    rows = list(islice(open_grid(path, header=False).rows, 9))
    if len(rows) < 2 or len(rows[0].cells) < 2 or len(rows[0].cells) != len(rows[-1].cells):
        return None
    top, below = rows[:2]
    names = [tidy(cell).casefold() for cell in top.cells]
    keys = [re.sub(r"[\W_]", "", name) for name in names]
    for program, (counts, genes, other) in HEADINGS.items():
        if counts in keys and other in keys:
            return CountFile(
                path, program, top, below.line, keys.index(counts), keys.index(genes) if genes in keys else 0
            )
    names = names[: max(at for at, name in enumerate(["_", *names]) if name)]
    last = len(names) - 1
    if last < 1 or len(below.cells) <= last or not NUMERIC.fullmatch(tidy(below.cells[last])):
        return None
    if last == 3 and NOT_A_GENE.fullmatch(names[0]) and NUMERIC.match(names[1]):
        return CountFile(path, "STAR", None, top.line, 1)
    if last == 6 and keys[:2] == ["geneid", "chr"]:
        return CountFile(path, "featureCounts", top, below.line, last)
    has_header = is_word(names[last]) or not names[0] or is_annotation(names[0]) or names[0] == "sample"
    if not has_header and last <= 2 and all(is_word(name) or not name for name in names[1:last]):
        return CountFile(path, "HTSeq", None, top.line, last)  # it may write a gene's name before its count
    if has_header and last == 1 and names[0] != "status":  # featureCounts' summary has that heading
        return CountFile(path, "a table", top, below.line, last)
    return None
