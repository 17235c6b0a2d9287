"""Several studies' tables as one cohort's."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from genewinnow.data.clinical.covariates import ROLES, tidy_columns
from genewinnow.data.clinical.table import stacked, whole_numbers
from genewinnow.data.cohort import STUDIES, Cohort, Study
from genewinnow.data.remarks import Remarks
from genewinnow.formats.tables.reader import listed

AS_GIVEN = " (as given)"


def distinct_ids(studies: Mapping[str, Study]) -> dict[str, pd.Series]:
    """Each study's ids in the whole: its own, or STUDY:ID where another study has the same."""
    own = {
        name: sorted({*study.samples["sample"], *study.clinical["sample"], *study.summary["left_out"]})
        for name, study in studies.items()
    }
    uses = Counter(sample for samples in own.values() for sample in samples)
    return {
        name: pd.Series({sample: sample if uses[sample] == 1 else f"{name}:{sample}" for sample in samples})
        for name, samples in own.items()
    }


def merged_samples(studies: Mapping[str, Study], twins: Mapping[str, str]) -> pd.DataFrame:
    """sample, duplicate_of and, if a study has some, batch. `twins` pairs samples of different studies."""
    table = pd.concat(
        study.samples[["sample", "duplicate_of"]].apply(lambda ids, study=study: ids.map(study.ids))
        for study in studies.values()
    )
    groups = {sample: [sample] for sample in table["sample"]}
    for copy, original in [*table.dropna().to_numpy(), *twins.items()]:
        if groups[copy] is not groups[original]:
            groups |= dict.fromkeys(joined := groups[original] + groups[copy], joined)
    first = table["sample"].map(lambda sample: groups[sample][0])
    table = table.assign(duplicate_of=first.where(first != table["sample"]))
    if any("batch" in study.samples for study in studies.values()):
        table["batch"] = [
            name if pd.isna(batch) else f"{name}: {batch}"
            for name, study in studies.items()
            for batch in study.samples.reindex(columns=["batch"])["batch"]
        ]
    return table


def merged_clinical(studies: Mapping[str, Study]) -> tuple[pd.DataFrame, dict[str, str]]:
    """Columns, and their categories, match whatever their case and spacing. Also each column's fault."""
    has_age = any("age" in study.clinical for study in studies.values())
    spellings: dict[str, str] = {}
    faults: dict[str, str] = {}
    tables = []
    for study in studies.values():
        table = study.clinical.assign(sample=study.clinical["sample"].map(study.ids))
        if has_age and "age" not in table and (ages := [name for name in table if _key(name) == "age"]):
            table["age"] = pd.to_numeric(table.pop(ages[0]), errors="coerce")
        names = {name: spellings.setdefault(_key(name), name) for name in table if name not in ROLES}
        if len(set(names.values())) < len(names):  # one table's own columns stay apart
            names = {
                name: first if [*names.values()].count(first) == 1 else name for name, first in names.items()
            }
        faults |= {
            names.get(name, name): fault for name, fault in study.clinical.attrs.get("faults", {}).items()
        }
        tables.append(table.rename(columns=names))
    table = stacked(tables, [study.summary["columns"] for study in studies.values()])
    others = {name: table[name].astype(object) for name in table if name not in ROLES}
    return table.assign(**tidy_columns(others, Remarks())[0]).astype(whole_numbers(table)), faults


def merged_summary(studies: Mapping[str, Study], clinical: pd.DataFrame, genes: int) -> dict[str, Any]:
    """The content of cohort.json, with the keys of a single cohort's."""

    def remarks(key: str) -> list[str]:
        return [f"{name}: {text}" for name, study in studies.items() for text in study.summary[key]]

    def samples(key: str) -> list[str]:
        return [study.ids[sample] for study in studies.values() for sample in study.summary[key]]

    summaries = [study.summary for study in studies.values()]
    roles = pd.DataFrame([summary["columns"] for summary in summaries])
    counts = pd.DataFrame([summary["counts"] for summary in summaries]).sum().to_dict()
    renamed = [new for study in studies.values() for own, new in study.ids.items() if own != new]
    note = f"Ids that several studies use ({len(renamed)}) begin with the study's name: {listed(renamed, 3)}."
    return {
        "kind": STUDIES,
        "chip_types": [],
        "platforms": {},
        "counts": counts | {"features": genes},
        "columns": {
            role: own.dropna().iloc[0] if own.nunique() == 1 else role for role, own in roles.items()
        },
        "missing": {name: count for name, count in clinical.isna().sum().items() if count},
        "only_clinical": samples("only_clinical"),
        "only_data": samples("only_data"),
        "left_out": {
            study.ids[sample]: why
            for study in studies.values()
            for sample, why in study.summary["left_out"].items()
        },
        "notes": remarks("notes") + [note] * bool(renamed),
        "warnings": remarks("warnings"),
        "replicates": sum(summary["replicates"] for summary in summaries),
        "batch": _merged_batches({name: study.summary["batch"] for name, study in studies.items()}),
        "class_names": {},
        "inputs": {file: sha for summary in summaries for file, sha in summary["inputs"].items()},
        STUDIES: {
            name: {key: study.summary[key] for key in ("kind", "chip_types", "platforms", "counts")}
            for name, study in studies.items()
        },
    }


def dropped_columns(cohort: Cohort, names: Sequence[str], patients: pd.DataFrame) -> list[str]:
    """Sentences on the clinical columns that drop out of a study's stratum. `patients` has their cohort."""
    sentences = []
    for name, column in cohort.covariates(names).reindex(patients["sample"]).items():
        kinds = column.groupby(patients["cohort"].to_numpy(), sort=False).nunique()
        causes = [
            f"{cause} in {listed(list(kinds.index[kinds == count]))}"
            for count, cause in enumerate(("absent", "constant"))
            if (kinds == count).any()
        ]
        if causes:
            sentences.append(
                f"'{name}' is {' and '.join(causes)}, so the clinical model does without it there."
            )
    return sentences


def _merged_batches(by_study: Mapping[str, dict[str, Any] | None]) -> dict[str, Any] | None:
    """A study with no batches counts as one."""
    if not (found := {name: own for name, own in by_study.items() if own}):
        return None
    return {
        "source": ", ".join(f"{own['source']} in {name}" for name, own in found.items()),
        "groups": sum(own["groups"] if own else 1 for own in by_study.values()),
        "pooled": sum(own["pooled"] for own in found.values()),
        "p": min(own["p"] for own in found.values()),
        "is_automatic": any(own["is_automatic"] for own in found.values()),
    }


def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", column.removesuffix(AS_GIVEN).casefold()) or column
