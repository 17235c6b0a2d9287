"""One matrix from a series that has a series matrix for each of several platforms."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import looks_linear
from genewinnow.data.sources.expression import Expression
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed

log = logging.getLogger(__name__)


def join_platforms(
    files: Mapping[str, Path | str], patients: Mapping[str, str], cohort: Source
) -> tuple[Expression, dict[str, str]]:
    """The values under the patients' ids, and why anyone is left out. `patients` is by GSM accession."""
    parts = {name: _by_patient(Path(file), patients) for name, file in files.items()}
    choose = f"one, as in `platforms: [{next(iter(parts))}]` under cohort."
    linear = [name for name, part in parts.items() if looks_linear(part.values)]
    if 0 < len(linear) < len(parts):
        raise GenewinnowError(
            f"The series matrices of {listed(list(parts))} cannot be joined, as only some are on a log "
            f"scale: {listed(linear)} is not. Choose {choose}"
        )
    platforms = Counter(sample for part in parts.values() for sample in part.samples)
    if max(platforms.values()) == 1:
        return _side_by_side(parts, choose), {}
    faults = {
        sample: f"is not on {listed([name for name, part in parts.items() if sample not in part.samples])}"
        for sample, count in platforms.items()
        if count < len(parts)
    }
    if faults and (cohort.incomplete == "stop" or len(faults) == len(platforms)):
        raise GenewinnowError(
            f"{len(faults)} of {len(platforms)} patients are not on all of {listed(list(parts))}: "
            f"{listed(list(faults))}. Set `incomplete: exclude` to leave them out, or choose {choose}"
        )
    return _stacked(parts, [sample for sample in platforms if sample not in faults]), faults


def _by_patient(path: Path, patients: Mapping[str, str]) -> FeatureMatrix:
    matrix = FeatureMatrix.read(path)
    matrix = matrix.select(samples=[accession for accession in matrix.samples if accession in patients])
    samples = matrix.samples.map(patients)
    if samples.has_duplicates:
        raise GenewinnowError(
            f"{path} has several samples of each of the patients {listed(samples[samples.duplicated()])}. "
            "Set cohort.columns.sample to a column of distinct ids, or give such a table as cohort.clinical."
        )
    return replace(matrix, samples=samples)


def _stacked(parts: Mapping[str, FeatureMatrix], samples: list[str]) -> Expression:
    """Each patient is on every platform, as with HG-U133A and B."""
    taken: dict[str, None] = {}
    for name in (name for part in parts.values() for name in part.features):
        free, copy = name, 1
        while free in taken:
            free = f"{name}#{(copy := copy + 1)}"
        taken[free] = None
    values = np.vstack([part.select(samples=samples).values for part in parts.values()])
    sizes = " and ".join(f"{len(part.features):,} of {name}" for name, part in parts.items())
    log.info(note := f"Each patient's features were joined from the series matrices: {sizes}.")
    return Expression(FeatureMatrix(values, pd.Index(list(taken)), pd.Index(samples)), notes=[note])


def _side_by_side(parts: Mapping[str, FeatureMatrix], choose: str) -> Expression:
    """Each patient is on one of several platforms that are alike, as HG-U133A and Plus 2 are."""
    shared = reduce(pd.Index.intersection, (part.features for part in parts.values()))
    # Row numbers serve many platforms as ids, and then mean another probe on each.
    if len(shared) < min(len(part.features) for part in parts.values()) / 2 or shared.str.isdigit().all():
        raise GenewinnowError(
            f"The series matrices of {listed(list(parts))} share no patient, and too few named features. If "
            "each patient is on several, pair their samples with cohort.columns.sample and "
            f"cohort.id_pattern. Otherwise choose {choose}"
        )
    values = np.hstack([part.select(shared).values for part in parts.values()])
    samples = pd.Index([sample for part in parts.values() for sample in part.samples])
    sizes = " and ".join(f"{len(part.samples):,} on {name}" for name, part in parts.items())
    warning = (
        f"The samples are {sizes}, joined on their {len(shared):,} shared features with no correction. "
        "A model may learn the platform, or meet one patient twice. Choose one with cohort.platforms, or "
        "give each as a study under `cohorts`."
    )
    log.warning("%s", warning)
    return Expression(FeatureMatrix(values, shared, samples), warnings=[warning])
