"""Reads every chip once, so that a damaged or odd one is named before the long stages."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import UNKNOWN_TYPE, read_cel
from genewinnow.formats.affymetrix.cel_date import read_scan_date
from genewinnow.formats.output import sha256
from genewinnow.formats.tables.reader import listed
from genewinnow.progress import progress

log = logging.getLogger(__name__)

COLUMNS = ["sample", "chip_type", "file", "columns", "rows", "sha256", "fingerprint"]
SOME_CELLS = 2000  # by which batches and replicates are seen


def survey(files: Sequence[tuple[str, Path]], threads: int) -> pd.DataFrame:
    """The `fingerprint`, of the intensities, is the same in every file format."""
    pool = ThreadPoolExecutor(threads)
    try:
        rows = list(progress(pool.map(_describe, files), "Checking", "chips", len(files)))
    finally:
        pool.shutdown(cancel_futures=True)
    chips = pd.DataFrame(rows, columns=[*COLUMNS, "scan_date", "some_cells"])
    unknown = chips["chip_type"] == UNKNOWN_TYPE
    for _, same_size in chips.groupby(["columns", "rows"]):
        types = set(same_size["chip_type"]) - {UNKNOWN_TYPE}
        if len(types) == 1:
            chips.loc[same_size.index[unknown[same_size.index]], "chip_type"] = types.pop()
    for chip_type, untyped in chips[unknown].groupby("chip_type"):
        warn_untyped(untyped["file"].tolist(), str(chip_type))
    return chips.drop_duplicates(["sample", "fingerprint"])  # as when both x.CEL and x.CEL.gz are there


def warn_untyped(files: Sequence[str], taken_for: str) -> None:
    log.warning(
        "No chip type is in the header of %s, so the type '%s' is assumed. Types can share a size, as "
        "HG-U133A and B do: leave out any chip that may be of another.",
        listed(files),
        taken_for,
    )


def complete_sets(
    chips: pd.DataFrame, samples: Sequence[str], cohort: Source
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The chips of the samples that have one of each type, and what is wrong with each other sample."""
    types = cohort.chip_types or _usual_types(chips)
    if absent := [name for name in types if name not in set(chips["chip_type"])]:
        raise GenewinnowError(
            f"No chip is of the type {listed(absent)}. Set cohort.chip_types to some of "
            f"{listed(chips['chip_type'].unique())}."
        )
    sizes = {name: Counter(_sizes(chips[chips["chip_type"] == name])).most_common(1)[0][0] for name in types}
    by_sample = dict(list(chips.groupby("sample")))
    strict = not cohort.chip_types and cohort.incomplete == "stop"
    faults = {sample: _fault(by_sample.get(sample, chips[:0]), sizes, strict) for sample in samples}
    faults = {sample: fault for sample, fault in faults.items() if fault}
    if faults and (cohort.incomplete == "stop" or len(faults) == len(samples)):
        raise GenewinnowError(_refusal(faults, len(samples), types))
    kept = chips[chips["chip_type"].isin(types) & ~chips["sample"].isin(faults)]
    return kept.sort_values(["sample", "chip_type"]), faults


def _describe(chip: tuple[str, Path]) -> tuple[Any, ...]:
    sample, file = chip
    read = read_cel(file)
    rows, columns = read.intensities.shape
    fingerprint = hashlib.sha256(np.rint(read.intensities * 10).tobytes())  # text files keep one decimal
    cells = read.intensities.ravel()[:: max(1, rows * columns // SOME_CELLS) | 1].copy()
    described = sample, read.chip_type, str(file), columns, rows, sha256(file), fingerprint.hexdigest()
    return *described, read_scan_date(file), cells


def _usual_types(chips: pd.DataFrame) -> list[str]:
    holders = chips.groupby("chip_type")["sample"].nunique()
    return holders.index[holders > chips["sample"].nunique() / 2].tolist() or [holders.idxmax()]


def _sizes(chips: pd.DataFrame) -> list[str]:
    return [f"{columns}×{rows}" for columns, rows in zip(chips["columns"], chips["rows"], strict=True)]


def _fault(own: pd.DataFrame, sizes: Mapping[str, str], strict: bool) -> str:
    chips = list(zip(own["chip_type"], own["file"], _sizes(own), strict=True))
    faults = []
    for name, size in sizes.items():
        files = [file for chip_type, file, _ in chips if chip_type == name]
        if len(files) != 1:
            faults.append(
                f"has {len(files)} {name} chips, {listed(files)}" if files else f"lacks the {name} chip"
            )
        faults += [
            f"{file} is {own}, not {size}" for kind, file, own in chips if kind == name and own != size
        ]
    if faults or strict:
        faults += [f"{file} is of type {kind}" for kind, file, _ in chips if kind not in sizes]
    return "; ".join(faults)


def _refusal(faults: Mapping[str, str], samples: int, types: Sequence[str]) -> str:
    lines = [f"{sample}: {fault}" for sample, fault in list(faults.items())[:10]]
    return "\n  ".join(
        [
            f"{len(faults)} of {samples} samples lack a set of one chip of each type ({', '.join(types)}):",
            *lines,
            *(["..."] if len(faults) > len(lines) else []),
            "Set `incomplete: exclude` under cohort to leave them out, or choose with cohort.chip_types or "
            "cohort.platforms. If a patient's chips have different ids, pair them in a cohort.chips table, "
            "or with cohort.columns.sample and cohort.id_pattern.",
        ]
    )
