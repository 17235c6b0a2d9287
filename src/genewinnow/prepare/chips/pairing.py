"""Tells which CEL files belong to one patient, and reads each patient's chip of a type."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.data.cohort import ChipSet
from genewinnow.data.sources.chip_files import CEL_SUFFIX, list_chips
from genewinnow.data.sources.chip_survey import warn_untyped
from genewinnow.errors import GenewinnowError
from genewinnow.formats.affymetrix.cel import UNKNOWN_TYPE, is_cel, read_cel_header
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.chips.average import read_sized
from genewinnow.prepare.chips.reference import Reference
from genewinnow.prepare.chips.streaming import in_order
from genewinnow.progress import progress

log = logging.getLogger("genewinnow")

COLUMNS = ["sample", "chip_type", "file"]
LIST_REMEDY = "Give a table with the columns sample and file, which has one chip of each type for a sample."


def each_chip(
    work: Callable[[np.ndarray], np.ndarray],
    data: ChipSet,
    chip_type: str,
    reference: Reference,
    needed: Collection[str],
    threads: int,
) -> Iterable[np.ndarray]:
    """What `work` makes of the intensities of each sample's chip of that type, in the samples' order."""
    files = data.table[data.table["chip_type"] == chip_type].set_index("sample")["file"]
    if lacking := list(data.samples.difference(files.index, sort=False)):
        raise GenewinnowError(
            f"There is no {chip_type} chip for {listed(lacking)}, and the model needs its probes. Give "
            f"each sample one chip of each type that the model uses: {', '.join(needed)}. These "
            f"chips are {', '.join(data.table['chip_type'].unique())}."
        )
    shape = reference.shape(chip_type)
    results = in_order(lambda file: work(read_sized(Path(file), shape)), files[data.samples], threads)
    return progress(results, "Normalising", "chips", len(data.samples))


def read_chip_set(paths: Sequence[Path], reference: Reference, needed: Collection[str]) -> ChipSet:
    chips = find_chips(paths, {name: reference.shape(name) for name in reference.chip_types}, needed)
    return ChipSet(chips, pd.Index(chips["sample"].unique()))


def find_chips(
    paths: Sequence[Path], sizes: Mapping[str, tuple[int, int]], needed: Collection[str]
) -> pd.DataFrame:
    """The COLUMNS of the chips in `paths`, which are CEL files, folders of them and chip lists.

    `sizes` holds the rows and columns of the training cohort's types, and `needed` the model's types.
    """
    named, loose = [], []
    for path in dict.fromkeys(paths):
        if path.is_dir():
            loose += [file for _, file in list_chips(path)]
        elif CEL_SUFFIX.search(path.name) or is_cel(path):
            loose.append(path)
        else:
            named += [(sample, _chip_type(file, sizes), file) for sample, file in _chip_list(path)]
    paired = _paired([(_chip_type(file, sizes), file) for file in loose], needed) if loose else []
    chips = pd.DataFrame([*named, *paired], columns=COLUMNS)
    if (twice := chips.duplicated(["sample", "chip_type"], keep=False)).any():
        files = listed(chips["file"][twice].tolist())
        raise GenewinnowError(f"A sample has several chips of one type: {files}. {LIST_REMEDY}")
    return chips


def _chip_list(path: Path) -> list[tuple[str, Path]]:
    try:
        return list_chips(path)
    except GenewinnowError as error:
        raise GenewinnowError(
            f"The model was trained on chips, and {path} is no CEL file or usable list of them. {error}"
        ) from None


def _chip_type(file: Path, sizes: Mapping[str, tuple[int, int]]) -> str:
    header = read_cel_header(file)
    same_size = [name for name, size in sizes.items() if size == (header.rows, header.columns)]
    chip_type = same_size[0] if header.chip_type == UNKNOWN_TYPE and len(same_size) == 1 else header.chip_type
    if chip_type not in sizes:
        raise GenewinnowError(
            f"{file} is a chip of the type {chip_type}, but the model was trained on {' and '.join(sizes)}. "
            "Leave it out, or use a model of its type."
        )
    if header.chip_type == UNKNOWN_TYPE:
        warn_untyped([str(file)], chip_type)
    return chip_type


def _paired(chips: Sequence[tuple[str, Path]], needed: Collection[str]) -> list[tuple[str, str, Path]]:
    """By the first naming that gives every sample exactly one chip of each type that is there."""
    types = {chip_type for chip_type, _ in chips}
    for naming in NAMINGS:
        rows = [(naming(file, chip_type), chip_type, file) for chip_type, file in chips]
        samples = {sample for sample, _, _ in rows}
        if all(samples) and len({row[:2] for row in rows}) == len(rows) == len(samples) * len(types):
            return rows
    if len(chips) == len(types):
        sample = _stem(min(chips)[1], "")
        log.warning("Taking %s for the chips of one patient", listed([file.name for _, file in chips]))
        return [(sample, chip_type, file) for chip_type, file in chips]
    if len(needed) == 1 and types > set(needed):
        return _paired([chip for chip in chips if chip[0] in needed], needed)
    raise GenewinnowError(
        f"The names of these {len(chips)} files ({listed([file.name for _, file in chips], 4)}) do not give "
        f"each patient one chip of each type ({', '.join(sorted(types))}). {LIST_REMEDY}"
    )


def _stem(file: Path, _chip_type: str) -> str:
    return CEL_SUFFIX.sub("", file.name)


def _without_type(file: Path, chip_type: str) -> str:
    """P1_HG-U133A, P1-U133A and P1_A are all P1."""
    marks = "|".join(map(re.escape, (chip_type, chip_type.split("-")[-1], chip_type[-1])))
    stem = _stem(file, chip_type)
    found = re.fullmatch(rf"(?i)(.*?)[-_. ]*(?:{marks})", stem) or re.match(
        rf"(?i)(?:{marks})[-_. ]+(.*)", stem
    )
    return found[1] if found else stem


def _without_accession(file: Path, chip_type: str) -> str:
    return re.sub(r"(?i)^GSM\d+[-_. ]*", "", _without_type(file, chip_type))


NAMINGS: tuple[Callable[[Path, str], str], ...] = (_stem, _without_type, _without_accession)
