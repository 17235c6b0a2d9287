"""The inventory, cohort/: which samples have which data, whatever their outcomes, and the clinical table."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.table import as_stored, whole_numbers
from genewinnow.data.cohort import ChipSet, Cohort
from genewinnow.data.comparison import compare_samples
from genewinnow.data.files import CohortFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.samples.matching import originals
from genewinnow.data.samples.patients import by_reason
from genewinnow.data.sources.chip_survey import COLUMNS
from genewinnow.data.sources.reader import Data, read_data
from genewinnow.formats.output import atomic, sha256, write_json, write_tsv
from genewinnow.formats.tables.reader import listed

log = logging.getLogger(__name__)

SHOWN_COLUMNS = 12


def take_inventory(
    source: Source, downloads: Mapping[str, Any] | None, files: CohortFiles, threads: int = 1
) -> dict[str, Any]:
    """Reads a cohort and writes its files. Returns the content of cohort.json."""
    write_cohort(cohort := read_cohort(source, downloads, threads), files)
    return cohort.summary


def write_cohort(cohort: Cohort, files: CohortFiles) -> None:
    with atomic(files.expression) as expression:
        expression.mkdir()
        if isinstance(cohort.measurements, FeatureMatrix):
            cohort.measurements.save(expression)
    write_tsv(cohort.chips, files.chips)
    write_tsv(cohort.samples, files.samples)
    write_tsv(cohort.clinical.astype(whole_numbers(cohort.clinical)), files.clinical)
    write_json(cohort.summary, files.summary)


def read_cohort(source: Source, downloads: Mapping[str, Any] | None, threads: int = 1) -> Cohort:
    """`downloads` is what `download_series` gave, for a series."""
    data = read_data(source, downloads, threads)
    cohort = cohort_of(data, source)
    if source.geo and data.matrix and source.use == "auto" and not source.supplement:
        cohort.summary["notes"].append(f"{source.geo} has no CEL files, so its series matrix was used.")
    cohort.summary["inputs"] = {str(path): sha256(path) for path in _input_files(source, downloads)}
    return cohort


def cohort_of(data: Data, source: Source) -> Cohort:
    """With no outcome there is no verdict to spoil, and the input's errors only warn."""
    if source.has_outcome:
        data.remarks.raise_errors()
    data, replicates, batches = compare_samples(data, source)
    samples = list(dict.fromkeys(sample for sample, _ in data.fingerprints))
    copies = originals(data.fingerprints)
    clinical = data.clinical.table if data.clinical else pd.DataFrame({"sample": samples})
    summary = _summary(data, samples, copies, clinical)
    summary.update(replicates=replicates, batch=batches.summary)
    table = pd.DataFrame({"sample": samples, "duplicate_of": map(copies.get, samples)})
    if batches.by_sample is not None:
        table["batch"] = table["sample"].map(batches.by_sample)
    chips = pd.DataFrame(columns=COLUMNS) if data.chips is None else data.chips[COLUMNS]
    return Cohort(
        summary,
        table,
        as_stored(clinical, summary["clinical"]),
        data.matrix or ChipSet(chips, pd.Index(samples)),
        chips,
        source,
    )


def _summary(
    data: Data, samples: list[str], copies: dict[str, str], clinical: pd.DataFrame
) -> dict[str, Any]:
    only_clinical = sorted(set(clinical["sample"]) - set(samples) - data.left_out.keys())
    only_data = sorted(set(samples) - set(clinical["sample"]))
    remarks = {
        "Samples with a clinical row but no expression data": only_clinical,
        "Samples with expression data but no clinical row": only_data,
        **{f"Samples left out: {reason}": names for reason, names in by_reason(data.left_out).items()},
        "Duplicate samples, with identical data under two names, of which one is kept": [
            f"{copy} = {original}" for copy, original in copies.items()
        ],
    }
    notes = [f"{remark} ({len(names)}): {listed(names, 20)}." for remark, names in remarks.items() if names]
    for note in notes:
        log.warning("%s", note)
    blanks = clinical[~clinical["sample"].isin(list(data.left_out))].isna().sum()
    missing = {name: count for name, count in blanks.items() if count}
    for note in [*data.remarks.notes, *_missing_note(missing)]:
        notes.append(note)
        log.info("%s", note)
    counts = {"samples": len(samples), "clinical_rows": len(clinical) if data.clinical else 0} | _size(data)
    log.info("The cohort has %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    return {
        "kind": data.kind,
        "chip_types": [] if data.chips is None else sorted(set(data.chips["chip_type"])),
        "platforms": data.platforms,
        "counts": counts,
        "columns": data.clinical.columns if data.clinical else {},
        "missing": missing,
        "only_clinical": only_clinical,
        "only_data": only_data,
        "left_out": data.left_out,
        "notes": notes,
        "warnings": data.remarks.errors + data.remarks.warnings,
        "inputs": {},
        "class_names": data.clinical.class_names if data.clinical else {},
        "arms": data.clinical.arms if data.clinical else None,
        "clinical": data.clinical.origin if data.clinical else {},
    }


def _missing_note(missing: Mapping[str, int]) -> list[str]:
    """A portal's table has a hundred columns with gaps; the outcomes come first."""
    counts = [f"{count} in {name}" for name, count in missing.items()]
    rest = f", and some in {len(counts) - SHOWN_COLUMNS} more columns" if len(counts) > SHOWN_COLUMNS else ""
    return [f"Missing clinical values: {', '.join(counts[:SHOWN_COLUMNS])}{rest}."] if counts else []


def _size(data: Data) -> dict[str, int]:
    if data.chips is None:
        return {"chips": 0, "features": len(data.matrix.features) if data.matrix else 0}
    types = data.chips.drop_duplicates("chip_type")
    return {"chips": len(data.chips), "features": int((types["columns"] * types["rows"]).sum())}


def _input_files(cohort: Source, downloads: Mapping[str, Any] | None) -> list[Path]:
    """The chips' own checksums are in chips.tsv."""
    names = [cohort.clinical, cohort.matrix, cohort.counts, cohort.chips, cohort.cbioportal, *cohort.exclude]
    names += [(downloads or {}).get(key) for key in ("description", "matrix")]
    names += (downloads or {}).get("matrices", {}).values()
    return [path for name in names if name and (path := Path(name).expanduser()).is_file()]
