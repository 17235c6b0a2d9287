"""Takes the CEL files out of a series' RAW tar. No member chooses where it is written."""

import logging
import re
import shutil
import tarfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from genewinnow.data.geo.download import cache_path, cached, fetch, is_url, local_path
from genewinnow.data.geo.integrity import fault_of
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic

log = logging.getLogger(__name__)

MAX_MEMBER_BYTES = 2_000_000_000  # the largest chips take about 70 MB


def is_cel_name(name: str) -> bool:
    return not name.startswith(".") and name.lower().endswith((".cel", ".cel.gz"))


def unpacked_folder(tar: str, cache: Path) -> Path:
    """A mirror folder's tar is read where it lies, and gets a new folder here when it changes."""
    path = local_path(tar)
    stamp = f"_{path.stat().st_mtime_ns}" if not is_url(tar) and path.is_file() else ""
    return cache_path(tar, cache).with_name(path.stem + stamp)


def unpack_chips(tar: str, cache: Path, wanted: Mapping[str, str | None]) -> dict[str, Path]:
    """The chip of each wanted sample: the member with its listed name, or that starts with its accession."""
    path, folder = fetch(tar, cache), unpacked_folder(tar, cache)
    if fault := fault_of(path, path.name):
        raise GenewinnowError(f"{path} {fault}. Copy it again.")
    owners = {name: sample for sample, name in wanted.items() if name}
    files: dict[str, Path] = {}
    with tarfile.open(path, "r:") as archive:
        for member in archive:
            *folders, name = re.split(r"[/\\]", member.name)
            if member.isdir():
                continue
            if not member.isreg() or member.issparse() or ".." in folders or folders[:1] == [""]:
                log.warning("%s: ignoring '%s', a link or a path that leaves the folder", path, member.name)
                continue
            sample = owners.get(name) or re.split(r"[\W_]", name)[0].upper()
            if is_cel_name(name) and sample in wanted and sample not in files:
                files[sample] = cached(folder / name, partial(_copy, archive, member, folder / name))
    log.info("Took %d CEL files from %s", len(files), tar)
    return files


def _copy(archive: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    source = archive.extractfile(member)
    if source is None or member.size > MAX_MEMBER_BYTES:
        raise GenewinnowError(f"{archive.name!s}: {member.name} is above the limit of 2 GB for a CEL file.")
    with atomic(target) as unfinished, unfinished.open("wb") as file:
        shutil.copyfileobj(source, file)
