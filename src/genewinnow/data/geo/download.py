"""Fetches a file once: with retries, resumption, and a check before it enters the cache."""

import hashlib
import logging
import math
import os
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from filelock import FileLock
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from genewinnow.data.geo import transfer
from genewinnow.data.geo.integrity import fault_of
from genewinnow.data.geo.transfer import NotFoundError, PassingError
from genewinnow.errors import GenewinnowError
from genewinnow.formats import output
from genewinnow.formats.tables.text import require_file

log = logging.getLogger(__name__)

Result = TypeVar("Result")

DAMAGE_PATIENCE = 3.0  # seconds of pauses: three tries, as each brings the whole file


def is_url(address: str) -> bool:
    return re.match(r"(https?|ftp)://", address, re.IGNORECASE) is not None


def local_path(address: str) -> Path:
    if address.startswith("file://"):
        return Path(unquote(urlsplit(address).path))
    return Path(address).expanduser()


def cache_path(address: str, cache: Path | str) -> Path:
    """Where a download is kept: by source and file name, so that two mirrors never share a file."""
    if not is_url(address):
        path = local_path(address).absolute()
        return Path(cache, "local", hashlib.sha256(bytes(path.parent)).hexdigest()[:16], path.name)
    parts = urlsplit(address)
    source = f"{parts.hostname}_{parts.port}" if parts.port else parts.hostname or "local"
    folders = [re.sub(r"[^\w.+-]|^\.", "_", unquote(part)) for part in parts.path.split("/") if part]
    if parts.query:
        folders.insert(0, hashlib.sha256(parts.query.encode()).hexdigest()[:12])
    return Path(cache, source, *(folders or ["index"]))


def fetch(address: Path | str, cache: Path | str, sha256: str | None = None) -> Path:
    """The file at a URL, downloaded unless a sound copy is cached. A local file is used where it lies."""
    address = str(address)
    if not is_url(address):
        return _local(local_path(address), sha256)
    target = cache_path(address, cache)
    return cached(target, lambda: _download(address, target, sha256), sha256)


def fetch_copy(address: str, cache: Path) -> Path:
    """A mirror folder's file, copied, since the folder may be out of a compute node's reach."""
    source, target = local_path(address), cache_path(address, cache)
    if source.is_file() and target.is_file() and _stamp(source) != _stamp(target):
        target.unlink(missing_ok=True)
    if not target.is_file():
        _local(source, None)

    def copy() -> None:
        if fault := fault_of(_local(source, None), source.name):
            raise GenewinnowError(f"{source} {fault}. Put a sound copy into the mirror.")
        with output.atomic(target) as partial:
            shutil.copyfile(source, partial)
            os.utime(partial, ns=(time.time_ns(), source.stat().st_mtime_ns))

    return cached(target, copy)


def cached(target: Path, make: Callable[[], None], sha256: str | None = None) -> Path:
    """`target`, made first unless it is there and sound. Runs that share a cache make it only once."""
    if target.is_file() and not fault_of(target, target.name, sha256):
        return target
    with FileLock(target.with_name(f".{target.name}.lock")):
        if target.is_file():
            if not (fault := fault_of(target, target.name, sha256)):
                return target
            log.warning("The cached file %s %s; fetching it again", target, fault)
            target.unlink()
        make()
    return target


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _local(path: Path, sha256: str | None) -> Path:
    try:
        require_file(path)
    except GenewinnowError as error:
        raise NotFoundError(str(error)) from None
    if sha256 and output.sha256(path) != sha256.lower():
        raise GenewinnowError(f"{path} does not have the sha256 {sha256}. Correct the file or the config.")
    return path


def retried(work: Callable[[], Result], passing: type[PassingError | NotFoundError]) -> Result:
    """Each pause is longer than all before it, until they have used up the error's patience."""
    return Retrying(
        retry=retry_if_exception_type(passing),
        wait=_pause,
        stop=lambda state: state.idle_for >= _error(state).patience,
        before_sleep=lambda state: log.warning(
            "%s Trying again in %.0f s.", _error(state), state.upcoming_sleep
        ),
        reraise=True,
    )(work)


def _error(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def _pause(state: RetryCallState) -> float:
    error = _error(state)
    return (
        0 if error.patience == math.inf else min(max(state.idle_for + 1, error.wait), transfer.LONGEST_WAIT)
    )


def _download(url: str, target: Path, sha256: str | None) -> None:
    partial = target.with_name(f".{target.name}.part")  # a killed job leaves it, for the next to resume

    def attempt() -> None:
        transfer.append_rest(url, partial)
        if fault := fault_of(partial, target.name, sha256):
            partial.unlink()
            raise PassingError(url, f"what came {fault}", patience=DAMAGE_PATIENCE)

    try:
        retried(attempt, PassingError)
    except PassingError as error:
        raise GenewinnowError(
            f"{error} Run again later, which resumes; or check the network and the address (for GEO, "
            "cohort.mirror may name another server or a folder)."
        ) from None
    log.info("Downloaded %s (%.1f MB)", url, partial.stat().st_size / 1e6)
    partial.replace(target)
