"""RNA-seq counts: a table of many samples, one sample's file, or a folder of such files."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.series_matrix import is_series_matrix
from genewinnow.formats.matrices.count_file import CountFile, recognise
from genewinnow.formats.matrices.gct import is_gct
from genewinnow.formats.matrices.gdc_sheet import find_sheet, samples_of
from genewinnow.formats.matrices.reader import Hints, Matrix, as_matrix, is_container, open_sheet
from genewinnow.formats.matrices.sheet import Sheet, check_size
from genewinnow.formats.names import (
    NOT_A_GENE,
    best_spelling,
    names_of_files,
    rough_keys,
    sample_names,
    unversioned,
)
from genewinnow.formats.tables.reader import listed

BY_GENE = {"quant.sf": "quant.genes.sf", "isoforms.results": "genes.results"}  # preferred where both lie
PAIRS_OF_COLUMNS = ("HTSeq", "a table")
UUID = re.compile(r"[\da-f]{8}-[\da-f-]{27}")
NEVER_COUNTS = re.compile(
    r"\.(bam|bai|sam|cram|f(ast)?q|json|log|out|parcel|summary|h5|html|bw)(\.gz)?$", re.IGNORECASE
)


def read_counts(path: Path, hints: Hints) -> Matrix:
    if path.is_dir():
        return as_matrix(_from_folder(path, hints.sample_ids or []), path, hints)
    is_table = is_container(path) or is_series_matrix(path) or is_gct(path)
    file = None if is_table else recognise(path)
    if file is None or file.program in ("featureCounts", "a table"):  # these name their sample
        return as_matrix(open_sheet(path, hints, counts=True), path, hints)
    names = names_of_files([str(path.absolute())], hints.sample_ids or [])
    return as_matrix(_joined([file], names, []), path, hints)


def _from_folder(folder: Path, ids: Sequence[str]) -> Sheet:
    files, notes = _count_files(folder)
    program = files[0].program
    if program.startswith(("the GDC", "HTSeq")) and (sheet := find_sheet(folder)):
        named, remarks = samples_of([file.path for file in files], sheet, ids)
        files = [file for file in files if file.path in named]
        return _joined(files, [named[file.path] for file in files], notes + remarks)
    spellings = [names_of_files([str(file.path.absolute()) for file in files], ids)]
    if program in ("featureCounts", "a table"):
        spellings.append(sample_names([file.heading for file in files], ids))
    names = best_spelling(spellings, ids)
    if ids and all(map(UUID.match, names)) and rough_keys(names).isdisjoint(rough_keys(ids)):
        raise GenewinnowError(
            f"{folder}: the GDC's file names do not tell the patients. Download the cart's sample sheet "
            "(gdc_sample_sheet.DATE.tsv), and put it in this folder."
        )
    return _joined(files, names, notes)


def _count_files(folder: Path) -> tuple[list[CountFile], list[str]]:
    """Those of one program. Another file that is named like them must not be passed over."""
    found: dict[Path, CountFile | None] = {}
    faults = {}
    for path in sorted(path for path in folder.rglob("*") if _may_hold_counts(path, folder)):
        try:
            found[path] = recognise(path)
        except GenewinnowError as error:
            found[path], faults[path] = None, error
    if not (programs := Counter(file.program for file in found.values() if file)):
        raise GenewinnowError(
            f"{folder} has no file of one sample's counts from featureCounts, HTSeq, STAR, the GDC, Salmon, "
            "RSEM or kallisto. If one table holds all samples, name that file; unpack an archive first."
        )
    # A bare pair of columns may be anything, such as Salmon's ambig_info.tsv.
    program = max(programs, key=lambda name: (name not in PAIRS_OF_COLUMNS, programs[name]))
    files = [file for file in found.values() if file and file.program == program]
    endings = {_ending(file.path) for file in files}
    others = [
        path
        for path, file in found.items()
        if _ending(path) in endings and not (file and file.program == program)
    ]
    for path in others:
        if path in faults:
            raise faults[path]
    notes = [f"Read {len(files):,} files of counts from {program}."]
    if program in ("STAR", "the GDC"):
        notes.append("The unstranded counts were taken, which suit any library.")
    if others:
        names = [str(path.relative_to(folder)) for path in others]
        notes.append(f"Left out {listed(names)}, which do not hold such counts.")
    return files, notes


def _may_hold_counts(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    by_gene = [
        path.with_name(path.name.replace(*names)) for names in BY_GENE.items() if names[0] in path.name
    ]
    return path.is_file() and not (hidden or NEVER_COUNTS.search(path.name) or any(map(Path.exists, by_gene)))


def _ending(path: Path) -> str:
    return path.name.partition(".")[2]


def _joined(files: Sequence[CountFile], names: list[str], notes: list[str]) -> Sheet:
    first = files[0].read()
    check_size(files[0].path.parent, len(files) * len(first.rows))
    genes, values = pa.array(first.rows, pa.string()), np.empty((len(files), len(first.rows)), np.float32)
    values[0] = first.values[:, 0]
    for at, file in enumerate(files[1:], 1):
        counts = file.read_like(genes)
        values[at] = _aligned(file, first.rows, files[0].path) if counts is None else counts
    return Sheet(first.rows, names, values.T, notes, settled=True)


def _aligned(file: CountFile, genes: list[str], first: Path) -> np.ndarray:
    """The file's counts in the first file's order, whatever the Ensembl versions."""
    sheet = file.read()
    if sheet.rows == genes:
        return sheet.values[:, 0]
    own, wanted = (pd.Index(map(unversioned, names)) for names in (sheet.rows, genes))
    differing = [name for name in own.symmetric_difference(wanted) if not NOT_A_GENE.fullmatch(name)]
    if differing or own.has_duplicates:
        raise GenewinnowError(
            f"{file.path} has {len(own):,} rows and {first} has {len(wanted):,}, and they differ in "
            f"{listed(differing or list(own[own.duplicated()]), 3)}. If one was cut off, copy it again; "
            "otherwise count all samples against the same annotation."
        )
    return pd.Series(sheet.values[:, 0], own).reindex(wanted).to_numpy()
