"""A user's clinical table in one form: sample, time, event, label, age and fold, then its other columns."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical import events as outcomes
from genewinnow.data.clinical import times, units
from genewinnow.data.clinical.arms import read_arms
from genewinnow.data.clinical.covariates import ROLES, tidy_columns
from genewinnow.data.clinical.entry import entry_column, entry_years, never_at_risk
from genewinnow.data.clinical.selection import in_subset
from genewinnow.data.remarks import Remarks
from genewinnow.errors import GenewinnowError
from genewinnow.formats.geo.series_matrix import is_series_matrix, read_description
from genewinnow.formats.geo.soft import characteristics
from genewinnow.formats.tables.reader import find_column, listed, mask_missing, place, read_table

EXCLUDED, NEGATIVE, OUTSIDE = "named in cohort.exclude", "negative time", "not in cohort.subset"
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
    unit_is_assumed: bool = False
    arms: dict[str, Any] | None = None  # from `read_arms`

    @property
    def origin(self) -> dict[str, Any]:
        """What `read_standard` needs beside the table."""
        return {"source": self.source, "faults": self.faults, "unit_is_assumed": self.unit_is_assumed}

    def column(self, role: str) -> pd.Series:
        """By id, for a role such as `patient` that keeps the user's name. Empty if it is not set."""
        if role not in self.columns:
            return pd.Series(dtype=object)
        name = self.columns[role]
        own = "sample" if name == self.columns["sample"] else kept_name(name)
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
    ids = in_subset(table, _own_diagnosis(table, ids[ids.notna() & ~ids.isin(cohort.exclude)]), cohort)
    cells = {name: mask_missing(column) for name, column in table.loc[ids.index].items()}

    given = {role: cells[name] for role, name in columns.items()}
    if "event" in given:  # a setting may name a placeholder
        given["event"] = table.loc[ids.index, columns["event"]]
    standard = _roles(given, cohort, remarks)
    for role, column in standard.items():
        if clash := _clash(given["event" if role == "competing" else role], column, ids):
            raise GenewinnowError(clash)
    if unit_is_assumed := times.is_unit_assumed(given, cohort):
        units.require_plausible_years(given["time"], standard["time"], remarks)
    may_enter_late = "time" in given and not cohort.columns.entry
    if may_enter_late and (late := entry_column(cells, given, standard["time"], cohort)):
        remarks.errors.append(
            f"{outcomes.about(cells[late])} looks like the time when patients entered the study. Ignoring "
            "it overstates survival. Set cohort.columns.entry to this column, or to none if it is not."
        )
    class_names = outcomes.class_names(given["label"], standard["label"]) if "label" in standard else {}
    taken = {columns[role] for role in ROLES if role in columns} - {
        columns.get(role) for role in ("patient", "tissue", "treatment")
    }
    others = {name: cells[name] for name in cells if name not in taken and name != columns["sample"]}
    tidied, faults = tidy_columns(others, remarks)
    arms = _arms(columns["treatment"], cells, tidied, ids, cohort) if "treatment" in columns else None
    if "patient" in columns and columns["patient"] in tidied:
        tidied[columns["patient"]] = given["patient"]
    for name, column in tidied.items():
        standard[kept_name(name)] = column
        if not one_row_a_chip and (clash := _clash(cells[name], column, ids)):
            faults[name] = clash

    patients = pd.DataFrame(standard, ids.index).groupby(ids, sort=False).first().reindex(everyone)
    if ids.duplicated().any() and not one_row_a_chip:
        remarks.notes.append(f"{source}: {len(ids):,} rows describe {ids.nunique():,} patients.")
    left_out = dict.fromkeys(everyone[~everyone.isin(ids)], OUTSIDE)
    left_out |= dict.fromkeys(everyone[everyone.isin(cohort.exclude)], EXCLUDED)
    if "entry" in patients:
        left_out |= never_at_risk(given["entry"], patients["entry"], patients["time"])
    if "time" in patients:
        left_out |= dict.fromkeys(everyone[patients["time"] < 0], NEGATIVE)
        patients = patients.drop(index=list(left_out))
        times.remark_on_gaps(given["time"], patients["time"], patients["event"], cohort, remarks)
    patients = patients.reindex(everyone).reset_index().astype(whole_numbers(patients))
    return Clinical(patients, source, columns, left_out, faults, class_names, remarks, unit_is_assumed, arms)


def role_columns(table: pd.DataFrame, cohort: Source) -> dict[str, str]:
    wanted = {"sample": table.columns[0]} | cohort.columns.named
    if ("time" in wanted) != ("event" in wanted):
        raise GenewinnowError(
            "cohort.columns.time and cohort.columns.event go together. Set both; or, for two classes with no "
            "times, set only cohort.columns.label."
        )
    for role in ("follow_up", "start", "entry"):
        if role in wanted and "time" not in wanted:
            raise GenewinnowError(
                f"cohort.columns.{role} needs cohort.columns.time and .event. Set them too."
            )
    if cohort.competing_value and "event" not in wanted:
        raise GenewinnowError("cohort.competing_value needs cohort.columns.time and .event. Set them too.")
    if (cohort.control_value or cohort.treated_value) and "treatment" not in wanted:
        raise GenewinnowError(
            "cohort.control_value and .treated_value need cohort.columns.treatment. Set it."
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


def whole_numbers(table: pd.DataFrame) -> dict[str, str]:
    """The types that write a table's codes without a decimal point."""
    return {role: "Int64" for role in ("event", "competing", "label") if role in table}


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[Mapping[str, str]]) -> pd.DataFrame:
    """Several studies' tables, given the `columns` of each one's roles.

    Where only some have late entry or competing events, the rest have none. Treatments under different names
    share the column `treatment`.
    """
    if len({own["treatment"] for own in columns if "treatment" in own}) > 1:
        tables = [
            table.assign(treatment=table[find_column(table, own["treatment"], "cohort.columns.treatment")])
            if "treatment" in own
            else table.assign(treatment=np.nan)
            for table, own in zip(tables, columns, strict=True)
        ]
    table = pd.concat(tables, ignore_index=True)
    for role in {"entry", "competing"} & {*table}:
        table[role] = table[role].mask(table[role].isna() & table["event"].notna(), 0.0)
    return table


def read_standard(file: Path | io.StringIO, origin: Mapping[str, Any]) -> pd.DataFrame:
    """A cohort/clinical.tsv. The user's own columns stay text, and errors about them name their `origin`."""
    table = pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False, na_values=[""])
    table = table.astype({role: float for role in ROLES if role in table and role not in ("sample", "fold")})
    table.index += 2
    table.attrs = {"source": "The clinical table", "decimal": None, **origin}
    return table


def as_stored(table: pd.DataFrame, origin: Mapping[str, Any]) -> pd.DataFrame:
    """What its file would give, so that a cohort in memory equals the workflow's."""
    return read_standard(io.StringIO(table.to_csv(sep="\t", index=False)), origin)


def _roles(given: dict[str, pd.Series], cohort: Source, remarks: Remarks) -> dict[str, pd.Series]:
    standard = {}
    if "time" in given:
        standard["time"] = times.years(given, cohort, remarks)
        status = outcomes.statuses(given["event"], cohort, remarks)
        outcomes.remark_on_blanks(given["event"], status[standard["time"].notna()], cohort, remarks)
        standard["event"] = status.replace(outcomes.COMPETING, 0)
        if cohort.competing_value:
            standard["competing"] = (status - standard["event"]).clip(upper=1)
        if "entry" in given:
            standard["entry"] = entry_years(given["entry"], given, cohort)
        if not cohort.event_value and outcomes.may_be_reversed(given["event"]):
            remarks.errors.append(
                f"{outcomes.about(given['event'])}: by its name, 1 or yes may mean no event, though it was "
                "read as the event. Set cohort.event_value: "
                f"{outcomes.both_readings(given['event'], standard['time'])}."
            )
    if "label" in given:
        standard["label"] = outcomes.classes(given["label"], cohort)
    if "age" in given:
        standard["age"] = units.age_years(given["age"], remarks)
    if "fold" in given:
        standard["fold"] = given["fold"]
    return standard


def _arms(
    name: str, cells: Mapping[str, pd.Series], tidied: Mapping[str, pd.Series], ids: pd.Series, cohort: Source
) -> dict[str, Any]:
    if name not in tidied:
        raise GenewinnowError(f"cohort.columns.treatment: '{name}' holds the ids. Name another column.")
    if clash := _clash(cells[name], tidied[name], ids):
        raise GenewinnowError(clash)
    return read_arms(tidied[name], cohort)


def kept_name(name: str) -> str:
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
