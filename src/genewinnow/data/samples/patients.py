"""Which of the data's samples stand for which patients: each patient once, and by a tumour."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data.clinical.column_names import words
from genewinnow.data.clinical.selection import excluded_ids
from genewinnow.data.clinical.table import EXCLUDED, OUTSIDE, Clinical, patient_ids, role_columns, standardise
from genewinnow.data.remarks import Remarks
from genewinnow.data.samples.matching import clinical_names, sample_column
from genewinnow.errors import GenewinnowError
from genewinnow.formats.ids import barcode
from genewinnow.formats.matrices.reader import id_key
from genewinnow.formats.tables.reader import listed
from genewinnow.wording import counted

PRIMARY, UNSTATED, LATER, NORMAL = range(4)  # the order in which a patient's samples are preferred
NORMAL_TISSUE, SECOND_SAMPLE = "normal tissue", "another sample of the same patient"
NORMAL_WORDS = re.compile(
    r"normal(?!.?like)|adjacent|non.?(tumou?r|cancer|malignant|neoplastic)|healthy", re.I
)
LATER_WORDS = re.compile(
    r"metasta|recur|relapse|progress|refractory|resistant|post.?(treat|therap|chemo)|on.?treat|autopsy|"
    r"second|additional|xenograft|pdx|organoid|cell.?line",
    re.I,
)
PRIMARY_WORDS = re.compile(r"primary|initial|diagnos|baseline|pre.?(treat|therap)|untreated|naive", re.I)
PATIENT_NAME = re.compile(r"(patient|subject|donor|individual|participant|case) ?(id|no|number|identifier)?")
TISSUE_NAME = re.compile(r"(sample|tissue|specimen) ?type|tissue")
KIND_NAME = re.compile(r"(sample|tissue|specimen|tumou?r) ?(type|class|descriptor)|tissue|time ?point")


@dataclass(frozen=True)
class Patients:
    clinical: Clinical | None
    samples: dict[str, str]  # each kept name in the data: its id
    left_out: dict[str, str]  # sample: why
    remarks: Remarks


def join(table: pd.DataFrame | None, names: Sequence[str], cohort: Source, data: str) -> Patients:
    """`names` are the samples' own, in the file `data`."""
    if table is None:
        return choose_samples(None, {name: name for name in names}, cohort)
    remarks = Remarks()
    if not cohort.columns.sample and not cohort.id_pattern:
        cohort = cohort.with_columns(sample=sample_column(table, names, remarks))
    ids = patient_ids(table, cohort).dropna().unique().tolist()
    if not (found := clinical_names(names, ids)):
        raise GenewinnowError(
            f"None of the ids in {table.attrs['source']} ({listed(ids, 3)}) is a sample of {data} "
            f"({listed(names, 3)}). Set cohort.columns.sample to the clinical column that holds these names."
        )
    if respelled := [name for name in sorted(found) if not id_key(name).startswith(id_key(found[name]))]:
        remarks.notes.append(
            f"Joined {counted(len(respelled), 'sample')} to an id that is spelled otherwise, such as "
            f"'{respelled[0]}' to '{found[respelled[0]]}'."
        )
    patients = choose_samples(table, {name: found.get(name, name) for name in names}, cohort)
    return replace(patients, remarks=remarks + patients.remarks)


def choose_samples(
    table: pd.DataFrame | None, joined: Mapping[str, str], cohort: Source, one_row_a_chip: bool = False
) -> Patients:
    """`joined` gives each name's id. Names that share one, as chips do, stay together unless barcodes."""
    names, ids = _excluded(table, joined, cohort)
    clinical = None
    if table is not None:
        clinical = standardise(table, cohort.model_copy(update={"exclude": sorted(ids)}), one_row_a_chip)
    unusable = clinical.left_out if clinical else {}
    reasons = {name: unusable[own] for name, own in joined.items() if own in unusable}
    if clinical and cohort.subset:  # a sample with no row is in no subset
        rows = set(clinical.table["sample"])
        reasons |= {name: OUTSIDE for name, own in joined.items() if own not in rows}
    reasons |= dict.fromkeys(names, EXCLUDED)
    remarks = Remarks() + (clinical.remarks if clinical else Remarks())
    if clinical:
        rest = {name: own for name, own in joined.items() if name not in reasons}
        reasons |= _extra_samples(rest, clinical, remarks)
    samples = {name: own for name, own in joined.items() if name not in reasons}
    if not samples:
        raise GenewinnowError(f"Every sample is left out: {listed(sorted(set(reasons.values())))}.")
    left_out, kept = dict(unusable), set(samples.values())
    for name in sorted(reasons):
        if joined[name] not in unusable:
            left_out[name if joined[name] in kept or joined[name] in left_out else joined[name]] = reasons[
                name
            ]
    return Patients(clinical, samples, left_out, remarks)


def by_reason(left_out: Mapping[str, str]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, reason in left_out.items():
        names[reason].append(name)
    return dict(names)


def with_outcome(clinical: pd.DataFrame, samples: Iterable[str]) -> pd.DataFrame:
    roles = ["label"] if "label" in clinical else [role for role in ("time", "event") if role in clinical]
    return clinical[clinical["sample"].isin(set(samples))].dropna(subset=roles)


def best_first(samples: Sequence[str], clinical: Clinical) -> list[str]:
    """In the order in which a patient's samples are preferred: a primary tumour before the others."""
    kinds = _kinds(clinical)
    return sorted(samples, key=lambda name: (_rank(kinds.get(name, "")), name))


def later_tumours(samples: Iterable[str], clinical: Clinical) -> list[str]:
    """A sentence on the patients for whom no primary tumour stands, if the table shows some."""
    kinds = _kinds(clinical)
    return _about_later({name: _rank(kinds.get(name, "")) for name in samples if not barcode(name)})


def patient_column(table: pd.DataFrame) -> str | None:
    """One whose name and repeats show that patients have several samples."""
    for name in table:
        if PATIENT_NAME.fullmatch(" ".join(words(name))):
            cells = table[name].dropna()
            if len(cells) > cells.nunique() > max(2, len(cells) / 10):
                return name
    return None


def tissue_column(table: pd.DataFrame) -> str | None:
    """One that calls some samples normal tissue, and not all."""
    for name in table:
        cells = table[name].dropna() if TISSUE_NAME.fullmatch(" ".join(words(name))) else []
        if len({_rank(cell) == NORMAL for cell in cells}) == 2:
            return name
    return None


def _excluded(
    table: pd.DataFrame | None, joined: Mapping[str, str], cohort: Source
) -> tuple[set[str], set[str]]:
    """The data's names and the table's ids that cohort.exclude means: for a patient, all their samples."""
    if not (wanted := set(excluded_ids(cohort))):
        return set(), set()
    patients: dict[str, str] = {}
    if table is not None:
        column = role_columns(table, cohort).get("patient")
        own = patient_ids(table, cohort).dropna()
        patients = dict(zip(own, table.loc[own.index, column].fillna(own) if column else own, strict=True))

    def called(name: str) -> set[str]:
        code = barcode(name)
        prefixes = [code.patient, f"{code.patient}-{code.sample_type}"] if code else []
        return {name, patients.get(name, name), *prefixes}

    known = set().union(*map(called, [*joined, *patients]))
    if unknown := sorted(wanted - known):
        raise GenewinnowError(
            f"cohort.exclude names {listed(unknown)}, which is no sample, patient or file; samples include "
            f'{listed(list(joined), 3)}. Correct it, with quotation marks around an id such as "007".'
        )
    names = {name for name, own in joined.items() if (called(name) | called(own)) & wanted}
    emptied = {joined[name] for name in names} - {own for name, own in joined.items() if name not in names}
    return names, emptied | {own for own in patients if called(own) & wanted}


def _extra_samples(joined: Mapping[str, str], clinical: Clinical, remarks: Remarks) -> dict[str, str]:
    """Normal tissue, and all but the best sample of each patient, with the reason."""
    table = clinical.table.set_index("sample")
    patients, tissues = clinical.column("patient").to_dict(), _kinds(clinical)
    has_outcome = "time" in table or "label" in table
    ranks, units, owners = {}, {}, {}
    for name, own in joined.items():
        code = barcode(name) or barcode(own)
        units[name] = name if barcode(name) else own
        owners[name] = patients.get(own, code.patient if code else own) if has_outcome or patients else own
        ranks[name] = _rank(code.sample_type if code and code.sample_type else tissues.get(own, ""))
    if has_outcome:
        _refuse_normal_tissue(table[table.index.isin(joined.values())], clinical, joined, remarks)

    reasons = {}
    labels = table["label"].dropna().to_dict() if "label" in table else {}
    classes = [
        {labels.get(joined[name]) for name in joined if (ranks[name] == NORMAL) == side} - {None}
        for side in (0, 1)
    ]
    tissue_is_the_class = all(classes) and not classes[0] & classes[1]
    if has_outcome and not tissue_is_the_class and set(ranks.values()) != {NORMAL}:
        reasons = {name: NORMAL_TISSUE for name in joined if ranks[name] == NORMAL}
    groups = defaultdict(list)
    for name in sorted(
        joined.keys() - reasons, key=lambda name: (joined[name] not in table.index, ranks[name], name)
    ):
        groups[owners[name], labels.get(joined[name])].append(name)
    for best, *others in groups.values():
        reasons |= {name: SECOND_SAMPLE for name in others if units[name] != units[best]}

    if has_outcome and any(map(barcode, joined)):  # others wait until their replicates are known
        remarks.warnings.extend(_about_later({best: ranks[best] for best, *_ in groups.values()}))
    classed = pd.DataFrame([key for key in groups if key[1] is not None], columns=["patient", "label"])
    if twice := classed["patient"][classed["patient"].duplicated()].tolist():
        folds = table.get("fold", pd.Series(table.index, table.index))
        kept = pd.Series({joined[best]: owners[best] for best, *_ in groups.values()})
        if (folds.groupby(kept).nunique() > 1).any():
            remarks.errors.append(
                f"The patients {listed(twice)} have a sample in each class, so one could be trained on and "
                "the other tested. Set cohort.columns.fold to a column that gives a patient's samples one "
                "fold."
            )
    return reasons


def _refuse_normal_tissue(
    rows: pd.DataFrame, clinical: Clinical, joined: Mapping[str, str], remarks: Remarks
) -> None:
    if any(map(barcode, joined)):
        return
    rows = rows.dropna(subset=[role for role in ("time", "label") if role in rows], how="all")
    if "label" not in rows and "tissue" not in clinical.columns and (name := tissue_column(rows)):
        remarks.errors.append(
            f"{clinical.source}, column '{name}': some samples are normal tissue, yet count as patients. Set "
            "cohort.columns.tissue to this column to leave them out."
        )


def _about_later(ranks: Mapping[str, int]) -> list[str]:
    if not 0 < len(later := [name for name in ranks if ranks[name] == LATER]) < len(ranks):
        return []
    return [
        f"With no primary tumour, a recurrence or metastasis stands for {counted(len(later), 'patient')}: "
        f"{listed(later)}. Name them in cohort.exclude to leave them out."
    ]


def _kinds(clinical: Clinical) -> dict[str, str]:
    """Each sample's kind, from the column that is named or else from one that plainly holds it."""
    if "tissue" in clinical.columns:
        return clinical.column("tissue").to_dict()
    names = [name for name in clinical.table if KIND_NAME.fullmatch(" ".join(words(name)))]
    cells = clinical.table.set_index("sample")[names].fillna("").astype(str)
    kinds = {sample: " ".join(row) for sample, *row in cells.itertuples()}
    return {sample: kind for sample, kind in kinds.items() if _rank(kind) != NORMAL}


def _rank(kind: str) -> int:
    """From a barcode's sample type, or a description."""
    if re.fullmatch(r"\d\d", kind):
        return PRIMARY if kind in ("01", "03", "09") else NORMAL if kind[0] in "12" else LATER
    if NORMAL_WORDS.search(kind):
        return NORMAL
    return LATER if LATER_WORDS.search(kind) else PRIMARY if PRIMARY_WORDS.search(kind) else UNSTATED
