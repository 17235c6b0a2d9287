"""Compares a cohort's samples as it is read: each patient is kept once, and gets a batch."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.table import Clinical
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.batches import Batches, find_batches
from genewinnow.data.samples.matching import originals
from genewinnow.data.samples.patients import SECOND_SAMPLE, best_first, later_tumours, with_outcome
from genewinnow.data.samples.profiles import Profiles
from genewinnow.data.samples.replicates import find_replicates
from genewinnow.data.samples.technical import technical_groupings
from genewinnow.data.scale import log2
from genewinnow.data.sources.reader import Data


def compare_samples(data: Data, source: Source) -> tuple[Data, int, Batches]:
    """The data without replicates, the number of samples that this drops, and the batches."""
    if not (clinical := data.clinical) or not source.has_outcome:
        return data, 0, Batches()
    known = with_outcome(clinical.table, (sample for sample, _ in data.fingerprints))
    known = known.set_index("sample").sort_index()
    copies = pd.Series(originals(own for own in data.fingerprints if own[0] in known.index), dtype=object)
    if len(patients := known.drop(index=copies.index)) < 2:
        return data, 0, Batches()
    profiles, extra = _profiles(data, patients.index), set()

    if clinical.columns.get("patient") != clinical.columns["sample"]:
        found = find_replicates(patients, profiles, "patient" in clinical.columns)
        found.remarks.raise_errors()
        extra = _further_samples(found.first, clinical)
        patients = patients.drop(index=list(extra))
        data = _without(
            replace(data, remarks=data.remarks + found.remarks), extra | {*copies.index[copies.isin(extra)]}
        )

    dates = None if data.chips is None else data.chips.groupby("sample")["scan_date"].first()
    named = (
        clinical.column("batch").rename(clinical.columns["batch"]) if "batch" in clinical.columns else None
    )
    batches = find_batches(
        patients, profiles, technical_groupings(patients, dates), named, source.columns.batch == "auto"
    )
    batches.remarks.raise_errors()
    if batches.by_sample is not None:
        batches = replace(batches, by_sample=pd.concat([batches.by_sample, copies.map(batches.by_sample)]))
    later = Remarks(warnings=later_tumours(patients.index, clinical))
    return replace(data, remarks=data.remarks + batches.remarks + later), len(extra), batches


def _profiles(data: Data, samples: pd.Index) -> Profiles:
    if data.matrix:
        return Profiles.of(data.matrix.values, samples, data.matrix.sample_positions(list(samples)))
    assert data.chips is not None
    parts = []
    for _, chips in data.chips.groupby("chip_type"):
        cells = log2(np.column_stack(chips.set_index("sample").loc[samples, "some_cells"].tolist()))
        parts.append((cells - cells.mean(axis=0)) / (cells.std(axis=0) + 1e-9))  # chips differ in brightness
    return Profiles.of(np.vstack(parts), samples, np.arange(len(samples)))


def _further_samples(first: dict[str, str], clinical: Clinical) -> set[str]:
    """All but the best of each patient."""
    if not first:
        return set()
    ordered = pd.Index(best_first(list({*first, *first.values()}), clinical))
    return set(ordered[ordered.map(lambda name: first.get(name, name)).duplicated()])


def _without(data: Data, samples: set[str]) -> Data:
    if not samples:
        return data
    matrix, chips = data.matrix, data.chips
    return replace(
        data,
        fingerprints=[own for own in data.fingerprints if own[0] not in samples],
        left_out=data.left_out | dict.fromkeys(sorted(samples), SECOND_SAMPLE),
        matrix=matrix and matrix.select(samples=[name for name in matrix.samples if name not in samples]),
        chips=None if chips is None else chips[~chips["sample"].isin(samples)],
    )
