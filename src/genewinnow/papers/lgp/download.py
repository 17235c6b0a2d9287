"""Brings a problem's table from its URL, through the cache of downloads."""

import shutil
from pathlib import Path

from genewinnow.data.geo.download import fetch
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic


def download_table(problem: str, address: str, cache: str, path: Path) -> None:
    try:
        cached = fetch(address, cache)
    except GenewinnowError as error:
        raise GenewinnowError(f"{error} Without a network, set lgp.{problem} to a file.") from None
    with atomic(path) as partial:
        shutil.copyfile(cached, partial)
