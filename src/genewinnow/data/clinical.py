"""A user's clinical table in one form: sample, time, event, label, age and fold, then its other columns."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data import outcome_columns as outcomes
from genewinnow.data import times
from genewinnow.data.covariates import ROLES, tidy_columns
from genewinnow.data.files import CohortFiles
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json
from genewinnow.formats.quantities import to_quantities
from genewinnow.formats.series_matrix import is_series_matrix, read_description
from genewinnow.formats.soft import characteristics
from genewinnow.formats.tables import find_column, listed, mask_missing, place, read_table

EXCLUDED, NEGATIVE = "named in cohort.exclude", "negative time"
PRIMARY_DIAGNOSIS = "diagnosis_is_primary_disease"  # the GDC has rows for relapses and other cancers too


@dataclass(frozen=True)
class Clinical:
    table: pd.DataFrame
    source: str
    columns: dict[str, str]  # each role's column in the user's table
    left_out: dict[str, str] = field(default_factory=dict)  # id: why. Their rows are blank
    faults: dict[str, str] = field(default_factory=dict)  # column: the error, should it be used
    class_names: dict[str, str] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)

    def column(self, role: str) -> pd.Series:
        """By id, for a role such as `patient` that keeps the user's name. Empty if it is not set."""
        if role not in self.columns:
            return pd.Series(dtype=object)
        name = self.columns[role]
        own = "sample" if name == self.columns["sample"] else _kept_name(name)
        return self.table[own].set_axis(self.table["sample"]).dropna()


def read_clinical(name: str) -> pd.DataFrame:
    """As text. A GEO series matrix gives its samples' characteristics."""
    if is_series_matrix(path := Path(name).expanduser()):
        return characteristics(read_description(path).samples, str(path))
    return read_table(path, keep_text=True)


def standardise(table: pd.DataFrame, cohort: Source, one_row_a_chip: bool = False) -> Clinical:
    """`table` is text, read with `keep_text`. With `one_row_a_chip`, other columns may describe the chip."""
    columns, source, remarks = role_columns(table, cohort), table.attrs["source"], Remarks()
    ids = patient_ids(table, cohort)
    everyone = pd.Index(_without_notes(table, ids).unique(), name="sample")
    ids = _own_diagnosis(table, ids[ids.notna() & ~ids.isin(cohort.exclude)])
    cells = {name: mask_missing(column) for name, column in table.loc[ids.index].items()}

    given = {role: cells[name] for role, name in columns.items()}
    standard = _roles(given, cohort, remarks)
    for role, column in standard.items():
        if clash := _clash(given[role], column, ids):
            raise GenewinnowError(clash)
    class_names = outcomes.class_names(given["label"], standard["label"]) if "label" in standard else {}
    taken = {columns[role] for role in ROLES if role in columns} - {
        columns.get("patient"),
        columns.get("tissue"),
    }
    others = {name: cells[name] for name in cells if name not in taken and name != columns["sample"]}
    tidied, faults = tidy_columns(others, remarks)
    if "patient" in columns and columns["patient"] in tidied:
        tidied[columns["patient"]] = given["patient"]
    for name, column in tidied.items():
        standard[_kept_name(name)] = column
        if not one_row_a_chip and (clash := _clash(cells[name], column, ids)):
            faults[name] = clash

    patients = pd.DataFrame(standard, ids.index).groupby(ids, sort=False).first().reindex(everyone)
    if ids.duplicated().any() and not one_row_a_chip:
        remarks.notes.append(f"{source}: {len(ids):,} rows describe {ids.nunique():,} patients.")
    left_out = dict.fromkeys(everyone[everyone.isin(cohort.exclude)], EXCLUDED)
    if "time" in patients:
        left_out |= dict.fromkeys(everyone[patients["time"] < 0], NEGATIVE)
        patients = patients.drop(index=list(left_out))
        times.remark_on_gaps(given["time"], patients["time"], patients["event"], cohort, remarks)
    whole = {role: "Int64" for role in ("event", "label") if role in patients}
    patients = patients.reindex(everyone).reset_index().astype(whole)
    return Clinical(patients, source, columns, left_out, faults, class_names, remarks)


def role_columns(table: pd.DataFrame, cohort: Source) -> dict[str, str]:
    wanted = {"sample": table.columns[0]} | cohort.columns.named
    if ("time" in wanted) != ("event" in wanted):
        raise GenewinnowError(
            "cohort.columns.time and cohort.columns.event go together. Set both; or, for two classes with no "
            "times, set only cohort.columns.label."
        )
    for role in ("follow_up", "start"):
        if role in wanted and "time" not in wanted:
            raise GenewinnowError(
                f"cohort.columns.{role} needs cohort.columns.time and .event. Set them too."
            )
    return {role: find_column(table, name, f"cohort.columns.{role}") for role, name in wanted.items()}


def patient_ids(table: pd.DataFrame, cohort: Source) -> pd.Series:
    ids = table[role_columns(table, cohort)["sample"]]
    if not cohort.id_pattern:
        return ids
    try:
        picked = ids.str.extract(cohort.id_pattern, expand=True).iloc[:, 0].rename(ids.name)
    except (re.error, ValueError) as error:
        raise GenewinnowError(f"cohort.id_pattern is no regular expression with a group: {error}.") from None
    for position in np.flatnonzero(picked.isna() & ids.notna())[:1]:
        raise GenewinnowError(
            f"{place(ids, position)}: '{ids.iloc[position]}' does not fit cohort.id_pattern. Mend that."
        )
    return picked


def read_standard(path: Path) -> pd.DataFrame:
    """A cohort/clinical.tsv. The user's own columns stay text, and errors about them name the user's file."""
    table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, na_values=[""])
    table = table.astype({role: float for role in ("time", "event", "label", "age") if role in table})
    table.index += 2
    summary = CohortFiles.under(path.parent).summary
    origin = read_json(summary).get("clinical", {}) if summary.exists() else {}
    table.attrs = {"source": str(path), "decimal": None} | origin
    return table


def _roles(given: dict[str, pd.Series], cohort: Source, remarks: Remarks) -> dict[str, pd.Series]:
    standard = {}
    if "time" in given:
        standard["time"] = times.years(given, cohort, remarks)
        standard["event"] = outcomes.events(given["event"], cohort, remarks)
        if not cohort.event_value and outcomes.may_be_reversed(given["event"]):
            remarks.doubts.append(
                f"{outcomes.about(given['event'])}: by its name, 1 or yes may mean no event, though it was "
                "read as the event. Set cohort.event_value: "
                f"{outcomes.both_readings(given['event'], standard['time'])}."
            )
    if "label" in given:
        standard["label"] = outcomes.classes(given["label"], cohort)
    if "age" in given:
        standard["age"], _, rewritten = to_quantities(given["age"])
        if rewritten:
            remarks.notes.append(f"Ages such as {listed(rewritten[:2])} were read as numbers.")
    if "fold" in given:
        standard["fold"] = given["fold"]
    return standard


def _kept_name(name: str) -> str:
    return f"{name} (as given)" if name in ROLES else name


def _without_notes(table: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """A row with no id is a footnote if it has a single cell, and a mistake otherwise."""
    for position in np.flatnonzero(ids.isna() & (table.notna().sum(axis=1) > 1))[:1]:
        raise GenewinnowError(
            f"{place(ids, position)}: the id is missing. Fill it in, or set cohort.columns.sample to the "
            "column of ids."
        )
    return ids.dropna()


def _own_diagnosis(table: pd.DataFrame, ids: pd.Series) -> pd.Series:
    for name in table.columns[table.columns.str.endswith(PRIMARY_DIAGNOSIS)][:1]:
        is_primary = table.loc[ids.index, name].isin(["true", "True", "TRUE"])
        return ids[is_primary | ~ids.isin(ids[is_primary])]
    return ids


def _clash(cells: pd.Series, values: pd.Series, ids: pd.Series) -> str | None:
    """The error, if one patient's rows differ in these values. A blank differs from nothing."""
    if ids.is_unique or not (differs := values.groupby(ids, sort=False).nunique() > 1).any():
        return None
    names = differs.index[differs].tolist()
    lines = values[ids == names[0]].dropna().drop_duplicates().index[:5]
    return (
        f"{outcomes.about(cells)}: duplicate ids whose values differ: {listed(names)} (the first in rows "
        f"{', '.join(map(str, lines))}). Keep one row for each patient, name them in cohort.exclude, or set "
        "cohort.columns.sample to a column of distinct ids."
    )
