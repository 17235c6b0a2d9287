"""The section `genes`."""

import os

from genewinnow.config.section import Section, Text, key

HGNC_URL = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
HGNC_VARIABLE = "GENEWINNOW_HGNC"  # another default address, or `none`


class TableSource(Section):
    """Where a run takes HGNC's table from. Derived from the other sections."""

    address: str | None = None
    is_named: bool = False  # by the config, so that the run cannot do without it


class Genes(Section):
    """How names are matched to genes. See docs/genes.md."""

    table: Text = key("auto", "HGNC's table, by path or URL, or `none`.")

    def source(self, is_useful: bool) -> TableSource:
        is_named = self.table not in ("auto", "none")
        default = os.environ.get(HGNC_VARIABLE) or HGNC_URL
        address = default if self.table == "auto" and is_useful else self.table
        return TableSource(address=None if address in ("auto", "none") else address, is_named=is_named)
