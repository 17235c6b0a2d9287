"""Writes cohort/: which samples have which data, whatever their outcomes, and the clinical table."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.chip_survey import COLUMNS
from genewinnow.data.files import CohortFiles
from genewinnow.data.matching import originals
from genewinnow.data.patients import by_reason
from genewinnow.data.sources import Data, read_data
from genewinnow.formats.output import atomic, sha256, write_json, write_tsv
from genewinnow.formats.tables import listed

log = logging.getLogger(__name__)

SHOWN_COLUMNS = 12


def take_inventory(
    cohort: Source, downloads: Mapping[str, Any] | None, files: CohortFiles, threads: int = 1
) -> dict[str, Any]:
    """`downloads` is what `download_series` gave, for a series. Returns the content of cohort.json."""
    data = read_data(cohort, downloads, threads)
    samples = list(dict.fromkeys(sample for sample, _ in data.fingerprints))
    copies = originals(data.fingerprints)
    clinical = data.clinical.table if data.clinical else pd.DataFrame({"sample": samples})
    summary = _summary(data, samples, copies, clinical)
    if cohort.geo and data.matrix and cohort.use == "auto" and not cohort.supplement:
        summary["notes"].append(f"{cohort.geo} has no CEL files, so its series matrix was used.")
    summary["inputs"] = {str(path): sha256(path) for path in _input_files(cohort, downloads)}

    with atomic(files.expression) as expression:
        expression.mkdir()
        if data.matrix:
            data.matrix.save(expression)
    write_tsv(pd.DataFrame(columns=COLUMNS) if data.chips is None else data.chips[COLUMNS], files.chips)
    write_tsv(pd.DataFrame({"sample": samples, "duplicate_of": map(copies.get, samples)}), files.samples)
    write_tsv(clinical, files.clinical)
    write_json(summary, files.summary)
    return summary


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
        "warnings": data.remarks.warnings,
        "doubts": data.remarks.doubts,
        "class_names": data.clinical.class_names if data.clinical else {},
        "clinical": {"source": data.clinical.source, "faults": data.clinical.faults} if data.clinical else {},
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
    names = [cohort.clinical, cohort.matrix, cohort.counts, cohort.chips, cohort.cbioportal]
    names += [(downloads or {}).get(key) for key in ("description", "matrix")]
    names += (downloads or {}).get("matrices", {}).values()
    return [path for name in names if name and (path := Path(name).expanduser()).is_file()]
