"""Brings HGNC's table to hand."""

import logging
from pathlib import Path

import requests

from genewinnow.config.genes import TableSource
from genewinnow.data.geo.download import cache_path, fetch, is_url
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.genes.hgnc import GeneTable

log = logging.getLogger(__name__)

REACH_SECONDS = 4


def fetch_gene_table(source: TableSource, cache: Path) -> GeneTable:
    """A table that the user named must be there. Without the default one, names match as they are spelt."""
    if source.address is None:
        return GeneTable()
    try:
        with errors_about("genes.table"):
            if is_url(source.address) and not cache_path(source.address, cache).is_file():
                _require_answer(source.address)
            return GeneTable.read(fetch(source.address, cache))
    except (GenewinnowError, OSError) as error:
        if source.is_named:
            raise
        log.warning(
            "There is no copy of HGNC's table, so former symbols and other kinds of id are not matched. Set "
            "genes.table to a copy, or to `none`."
        )
        log.info("%s", error)
        return GeneTable()


def _require_answer(url: str) -> None:
    """`fetch` would try for a minute, which a machine with no network should not wait for."""
    try:
        requests.head(url, timeout=REACH_SECONDS)
    except requests.RequestException:
        raise GenewinnowError(f"{url} cannot be reached. Name a copy of the file.") from None
