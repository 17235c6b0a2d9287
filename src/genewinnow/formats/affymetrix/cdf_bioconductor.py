"""Bioconductor's layouts: an R environment with a matrix of PM and MM cell numbers for each probe set."""

import io
import tarfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rdata.parser import RObject, RObjectType, parse_data

from genewinnow.formats.affymetrix.binary import Damaged, read_rest
from genewinnow.formats.affymetrix.cdf_probes import Probes
from genewinnow.formats.tables.text import STREAM_ERRORS, open_nameless, unpacked

MAX_BYTES = 100_000_000  # HG-U133A's unpacks to about 4 MB
MAX_EXPANSION = 50  # real ones expand about 4 times
ALWAYS_ALLOWED = 1 << 20
R_DATA = (b"RDX2\n", b"RDX3\n")


def read(path: Path, probes: Probes) -> None:
    with open_nameless(path) as file:
        data = _unpacked(file, path.stat().st_size)
    if data[257:262] == b"ustar":
        member = _layout_in_package(data)
        data = _unpacked(io.BufferedReader(io.BytesIO(member)), len(member))
    if not data.startswith(R_DATA):
        raise Damaged(
            "it is neither a CDF file, nor a Bioconductor layout package, nor such a package's .rda"
        )
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):  # it skipped something
            matrices = _matrices(data)
    except Exception as error:  # rdata meets damage with whichever exception its code runs into
        raise Damaged(f"it holds no whole environment of probe sets ({type(error).__name__})") from None
    _check_width(matrices, probes.columns)
    for name, matrix in sorted(matrices.items()):
        kinds, pairs = np.nonzero(np.isfinite(matrix))
        cells = np.clip(matrix[kinds, pairs], 0, 2**40).astype(np.int64) - 1  # R counts from 1
        probes.add(name, cells % probes.columns, cells // probes.columns, pairs, kinds == 0)


def _check_width(matrices: dict[bytes, np.ndarray], columns: int) -> None:
    """Such a layout states no size, but each MM lies just below its PM, a row's length further on."""
    pairs = np.hstack([np.empty((2, 0)), *(matrix for matrix in matrices.values() if len(matrix) == 2)])
    pm, mm = pairs[:, np.isfinite(pairs).all(axis=0)]
    widths, counts = np.unique((mm - pm)[mm > pm + 1], return_counts=True)
    if counts.size and counts.max() > 0.9 * len(pm) and widths[counts.argmax()] != columns:
        raise Damaged(f"it is for chips of {widths[counts.argmax()]:.0f} columns, and these have {columns}")


def _unpacked(file: Any, size: int) -> bytearray:
    try:
        return read_rest(unpacked(file), min(MAX_BYTES, max(ALWAYS_ALLOWED, MAX_EXPANSION * size)))
    except STREAM_ERRORS as error:
        raise Damaged(f"it is cut off or damaged ({error})") from None


def _layout_in_package(data: bytearray) -> bytes:
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as package:
            for member in package:
                is_data = (
                    Path(member.name).parent.name == "data" and member.isfile() and not member.issparse()
                )
                if is_data and member.name.lower().endswith(("cdf.rda", "cdf.rdata")):
                    return bytes(data[member.offset_data : member.offset_data + member.size])
    except (tarfile.TarError, ValueError, OverflowError) as error:
        raise Damaged(f"it is a damaged tar file ({error})") from None
    raise Damaged("it is a package with no data/NAMEcdf.rda")


def _matrices(data: bytearray) -> dict[bytes, np.ndarray]:
    """Rows of PM and MM cells. rdata's own conversion would take several times as long as its parser."""
    saved = parse_data(bytes(data), expand_altrep=False, extension=".rda").object
    environment = next(value.value for _, value in _pairs(saved) if value.info.type is RObjectType.ENV)
    matrices = {}
    for bucket in [environment.frame, *(environment.hash_table.value or [])]:
        for name, matrix in _pairs(bucket):
            pairs, kinds = dict(_pairs(matrix.attributes))[b"dim"].value
            matrices[name] = np.ma.filled(matrix.value.astype(float), np.nan).reshape(kinds, pairs)[:2]
    return matrices


def _pairs(node: Any) -> Iterator[tuple[bytes, RObject]]:
    """The names and values of one of R's linked lists."""
    while node.info.type is RObjectType.LIST:
        yield bytes((node.tag.referenced_object or node.tag).value.value), node.value[0]
        node = node.value[1]
