"""Each way in (a series, chips, a matrix, a study) gives the same thing: data under the patients' ids."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.table import Clinical, patient_ids, read_clinical, role_columns
from genewinnow.data.geo.acquire import read_series, require_values, sample_platforms
from genewinnow.data.geo.patients import accessions, join_series
from genewinnow.data.geo.platforms import join_platforms
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.matching import id_columns
from genewinnow.data.samples.patients import Patients, join
from genewinnow.data.sources.cbioportal import open_study
from genewinnow.data.sources.chip_files import list_chips
from genewinnow.data.sources.chip_survey import complete_sets, survey
from genewinnow.data.sources.clinical_features import clinical_features
from genewinnow.data.sources.expression import Expression, enclosed_table, read_expression
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.series_matrix import is_series_matrix
from genewinnow.formats.tables.reader import listed

ENOUGH_TO_TELL_APART = 20  # with fewer features, two patients can be equal by chance


@dataclass(frozen=True)
class Given:
    """A cohort's own files as they are, before the table is understood."""

    path: Path
    table: pd.DataFrame | None
    names: list[str]  # of the samples, as the data have them
    expression: Expression | None = None
    chips: list[tuple[str, Path]] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # the columns that the format itself fixes

    def patients(self, cohort: Source) -> Patients:
        named = cohort.columns.named
        if "sample" in self.roles:
            named.pop("sample", None)
        patients = join(self.table, self.names, cohort.with_columns(**self.roles | named), str(self.path))
        return replace(patients, remarks=patients.remarks + (self.expression or Remarks()))


@dataclass(frozen=True)
class Data:
    clinical: Clinical | None
    fingerprints: list[tuple[str, str]]  # of each usable sample's chips or column
    left_out: dict[str, str]  # sample: why
    remarks: Remarks
    kind: str = "chips"
    chips: pd.DataFrame | None = None
    matrix: FeatureMatrix | None = None
    platforms: dict[str, str] = field(default_factory=dict)


def read_data(cohort: Source, downloads: Mapping[str, Any] | None, threads: int) -> Data:
    if downloads:
        return _from_series(cohort, downloads, threads)
    if path := own_series_matrix(cohort):
        return _from_series(cohort, {"description": path, "matrix": path}, threads)
    return join_given(read_given(cohort), cohort, threads)


def join_given(given: Given, cohort: Source, threads: int = 1) -> Data:
    patients = given.patients(cohort)
    if given.expression:
        return _from_matrix(given.expression, patients, given.path)
    return _from_chips(given.chips, patients, cohort, threads)


def own_series_matrix(cohort: Source) -> Path | None:
    path = Path(cohort.matrix or "").expanduser()
    return path if path.is_file() and is_series_matrix(path) else None


def read_given(cohort: Source) -> Given:
    """The table's columns are checked first, as mistakes in them are the quickest to find."""
    path = Path(cohort.matrix or cohort.counts or cohort.chips or cohort.cbioportal or "").expanduser()
    if cohort.cbioportal:
        with open_study(path, cohort.profile) as study:
            own = {"cbioportal": None, study.kind: str(study.expression)}
            if cohort.clinical:
                given = read_given(cohort.model_copy(update=own))
            else:
                table = study.clinical()
                role_columns(table, cohort)
                expression = read_expression(cohort.model_copy(update=own | {"samples_in": "columns"}), None)
                given = Given(
                    path, table, expression.matrix.samples.tolist(), expression, roles=study.roles(table)
                )
            assert given.expression
            return replace(given, path=path, expression=study.about_original(given.expression))
    table = _own_table(cohort)
    ids = None if table is None else possible_ids(table, cohort)
    if cohort.chips:
        chips = list_chips(path)
        return Given(path, table, [name for name, _ in chips], chips=chips)
    expression = read_expression(cohort, ids)
    return Given(path, table, expression.matrix.samples.tolist(), expression)


def _own_table(cohort: Source) -> pd.DataFrame | None:
    if cohort.clinical:
        return read_clinical(cohort.clinical)
    table = None if cohort.chips else enclosed_table(cohort)
    if table is None and (cohort.columns.named or cohort.subset):
        raise GenewinnowError(
            f"cohort.{'subset' if cohort.subset else 'columns'} names columns, but of no table. Set "
            "cohort.clinical to its path."
        )
    return table


def possible_ids(table: pd.DataFrame, cohort: Source) -> list[str]:
    ids = patient_ids(table, cohort)
    if not cohort.columns.sample and not cohort.id_pattern:
        ids = table[id_columns(table)].unstack()
    return ids.dropna().unique().tolist()


def _from_series(cohort: Source, downloads: Mapping[str, Any], threads: int) -> Data:
    series = read_series(Path(downloads["description"]), cohort)
    patients, platforms = join_series(series, cohort), sample_platforms(series)
    if "matrices" in downloads:
        joined, faults = join_platforms(downloads["matrices"], patients.samples, cohort)
        samples = {sample: sample for sample in joined.matrix.samples}
        patients = Patients(patients.clinical, samples, patients.left_out | faults, patients.remarks + joined)
        data = _from_matrix(joined, patients, Path(series.source))
        return replace(data, platforms={"matrix": ", ".join(downloads["matrices"])})
    if "chips" in downloads:
        files = [(gsm, Path(file)) for gsm, file in downloads["chips"].items()]
        data = _from_chips(files, patients, cohort, threads)
        assert data.chips is not None
        by_file = {str(file): platforms[gsm] for gsm, file in files}
        return replace(
            data, platforms=dict(zip(data.chips["chip_type"], data.chips["file"].map(by_file), strict=True))
        )
    path = Path(downloads["matrix"])
    if not cohort.supplement:
        require_values(series, cohort)
    own = {"geo": None, "matrix": None, "samples_in": "columns"}
    expression = read_expression(
        cohort.model_copy(update=own | {"counts" if cohort.supplement else "matrix": str(path)}), None
    )
    names = expression.matrix.samples.tolist()
    named = accessions(names, series) if cohort.supplement else {name: name for name in names}
    samples = {
        name: patients.samples.get(gsm, name)
        for name in names
        if (gsm := named.get(name, name)) in patients.samples or gsm not in series.samples
    }
    data = _from_matrix(
        expression, replace(patients, samples=samples, remarks=patients.remarks + expression), path
    )
    return replace(data, platforms={"matrix": next(iter(platforms.values()))})


def _from_chips(files: Sequence[tuple[str, Path]], patients: Patients, cohort: Source, threads: int) -> Data:
    kept = [(patients.samples[name], file) for name, file in files if name in patients.samples]
    chips, faults = complete_sets(
        survey(kept, threads), list(dict.fromkeys(patients.samples.values())), cohort
    )
    fingerprints = list(zip(chips["sample"], chips["fingerprint"], strict=True))
    return Data(patients.clinical, fingerprints, patients.left_out | faults, patients.remarks, chips=chips)


def _from_matrix(expression: Expression, patients: Patients, path: Path) -> Data:
    if repeated := [sample for sample, count in Counter(patients.samples.values()).items() if count > 1]:
        raise GenewinnowError(
            f"{path} has several samples of each of the patients {listed(repeated)}. Set "
            "cohort.columns.sample to a column of distinct ids and cohort.columns.patient to this one, or "
            "name the extra samples in cohort.exclude."
        )
    matrix, fingerprints, empty = expression.matrix, {}, {}
    for position, name in enumerate(matrix.samples):
        if (sample := patients.samples.get(name)) is None:
            continue
        values = np.ascontiguousarray(matrix.values[:, position])
        if np.isnan(values).all():
            empty[sample] = "has only missing values"
        elif len(values) < ENOUGH_TO_TELL_APART:
            fingerprints[name] = sample, sample
        else:
            fingerprints[name] = sample, hashlib.sha256(values.tobytes()).hexdigest()
    if not fingerprints:
        raise GenewinnowError(f"{path} holds only missing values. Is it the right file?")
    if len(fingerprints) < len(matrix.samples):
        matrix = matrix.select(samples=list(fingerprints))
    matrix = replace(matrix, samples=matrix.samples.map(patients.samples))
    return Data(
        patients.clinical,
        list(fingerprints.values()),
        patients.left_out | empty,
        patients.remarks,
        expression.kind,
        matrix=_without_clinical(matrix, patients, path),
    )


def _without_clinical(matrix: FeatureMatrix, patients: Patients, path: Path) -> FeatureMatrix:
    clinical = patients.clinical
    if not clinical or not (names := clinical_features(matrix, clinical, clinical.source == str(path))):
        return matrix
    if len(names) == len(matrix.features):
        raise GenewinnowError(f"{path} holds only clinical columns: {listed(names)}. Is it the right file?")
    patients.remarks.notes.append(
        f"{path.name}: left out of the features, as outcomes or clinical columns: {listed(names, 40)}."
    )
    return matrix.select(features=matrix.features.difference(names, sort=False).tolist())
