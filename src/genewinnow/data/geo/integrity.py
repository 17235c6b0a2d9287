"""Tells a whole download from an error page or half a file."""

import gzip
import tarfile
from pathlib import Path

from genewinnow.formats import output
from genewinnow.formats.tables.text import MAX_EXPANSION, STREAM_ERRORS, expands_too_far, is_web_page


def fault_of(path: Path, name: str, sha256: str | None = None) -> str | None:
    """What is wrong with the file, which should be of the kind that `name` ends in; None if nothing."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        return "is empty"
    if is_web_page(start.decode("utf-8", "ignore")):
        return "is a web page, not data"
    if sha256:
        return None if output.sha256(path) == sha256.lower() else f"does not have the sha256 {sha256}"
    try:
        if name.lower().endswith(".gz"):
            return _gzip_fault(path)
        if name.lower().endswith(".tar"):
            return _tar_fault(path)
    except (*STREAM_ERRORS, tarfile.TarError) as error:
        return f"is cut off or damaged ({error})"
    return None


def _gzip_fault(path: Path) -> str | None:
    with path.open("rb") as packed, gzip.open(packed) as file:
        if is_web_page(file.peek(512)[:512].decode("utf-8", "ignore")):
            return "is a web page, not data"
        while file.read(1 << 22):  # the checksum is at the end
            if expands_too_far(file.tell(), packed):
                return f"expands to more than the limit of {MAX_EXPANSION} times its size"
    return None


def _tar_fault(path: Path) -> str | None:
    with tarfile.open(path, "r:") as archive:
        archive.getmembers()
        whole = path.stat().st_size >= archive.offset + tarfile.BLOCKSIZE  # an empty block ends it
    return None if whole else "is cut off"
