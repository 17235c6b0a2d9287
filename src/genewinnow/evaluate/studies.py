"""Writes cohort/ for several studies: an inventory of each under expression/, and one of them all."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data import merging
from genewinnow.data.chip_survey import COLUMNS
from genewinnow.data.cohort import STUDIES, Cohort, Study
from genewinnow.data.files import CohortFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.overview import with_outcome
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.evaluate.duplicates import same_profiles, twins
from genewinnow.formats.output import atomic, scratch_beside, write_json, write_tsv
from genewinnow.formats.tables import listed
from genewinnow.prepare.genes import by_gene, features_by_gene
from genewinnow.prepare.preparer import Work
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.prepare.study import own_profiles, read_study
from genewinnow.progress import log

FEWEST_PATIENTS = 4  # two folds then leave two to train on
FEW_SHARED = 0.25  # of the smallest study's genes
WORLDWIDE_ID = re.compile(r"GSM\d+|TCGA-\w\w-\w{4}|TARGET-\d\d-\w{6}")


def take_inventories(
    sources: Mapping[str, Source], downloads: Mapping[str, Any] | None, files: CohortFiles, threads: int = 1
) -> Cohort:
    """`downloads` holds what `download_study` gave, by study."""
    with atomic(files.expression) as folder, scratch_beside(folder) as scratch:
        studies, profiles = {}, {}
        for name, source in sources.items():
            log.info("Reading the study %s", name)
            with errors_about(f"In cohorts.{name}"):
                studies[name] = read_study(source, (downloads or {}).get(name), folder / name, threads)
                _require_patients(studies[name].clinical, studies[name].samples["sample"])
                profiles[name] = own_profiles(studies[name], Work(scratch / name, threads))
        for study, ids in zip(studies.values(), merging.distinct_ids(studies).values(), strict=True):
            write_tsv(pd.DataFrame({"id": ids.index, "sample": ids}), study.ids_file)
        measured, shared = _match_genes(studies, profiles)
        copies = _copies(studies, profiles)
        samples, (clinical, faults) = (
            merging.merged_samples(studies, copies),
            merging.merged_clinical(studies),
        )
        summary = merging.merged_summary(studies, clinical, shared)
        warnings = _warnings(measured, shared, copies)
        distinct = samples["sample"][samples["duplicate_of"].isna()]
        warnings += _namesakes(studies, distinct)
        for name, study in studies.items():
            summary[STUDIES][name]["genes"] = measured[name]
            with errors_about(f"In cohorts.{name}, without the patients who are in another study"):
                if (
                    count := _require_patients(clinical, distinct[distinct.isin(study.ids)])
                ) < FEWEST_TO_MATCH:
                    warnings.append(f"{name} has only {count} patients, so its means and spreads are unsure.")
    for warning in warnings:
        log.warning("%s", warning)
    summary["warnings"] += warnings
    summary["clinical"] = {"source": "Each study's clinical table", "faults": faults}
    write_tsv(pd.DataFrame(columns=COLUMNS), files.chips)
    write_tsv(samples, files.samples)
    write_tsv(clinical, files.clinical)
    write_json(summary, files.summary)
    return Cohort(files)


def _require_patients(clinical: pd.DataFrame, samples: pd.Series) -> int:
    if (count := len(with_outcome(clinical, samples))) < FEWEST_PATIENTS:
        raise GenewinnowError(
            f"A study needs {FEWEST_PATIENTS} patients with data and an outcome, and it has {count}. Check "
            "its clinical table and columns, or remove it from `cohorts`."
        )
    return count


def _match_genes(
    studies: Mapping[str, Study], profiles: Mapping[str, FeatureMatrix]
) -> tuple[dict[str, int], int]:
    """Writes the features of the genes that all platforms have. Counts each study's genes, and those."""
    found = {
        name: features_by_gene(
            (data if isinstance(data := study.measurements, FeatureMatrix) else profiles[name]).features,
            study.annotation,
        )
        for name, study in studies.items()
    }
    first, *others = found.values()
    shared = [gene for gene in first if all(gene in other for other in others)]
    if not shared:
        examples = "; ".join(f"{name} has {listed(list(genes), 2)}" for name, genes in found.items())
        raise GenewinnowError(
            f"No gene is in all studies: {examples}. Where a study's features are not gene symbols, set its "
            "`annotation` to a table of their genes."
        )
    spelt = {  # as a study spells it, if only the letter case differs
        gene: next(
            (own[gene][0] for own in found.values() if own[gene][0].casefold() == gene.casefold()), gene
        )
        for gene in shared
    }
    for name, study in studies.items():
        rows = [(spelt[gene], feature) for gene in shared for feature in found[name][gene]]
        write_tsv(pd.DataFrame(rows, columns=["gene", "feature"]), study.genes_file)
    return {name: len(genes) for name, genes in found.items()}, len(shared)


def _copies(studies: Mapping[str, Study], profiles: Mapping[str, FeatureMatrix]) -> dict[str, str]:
    """Each sample whose patient is in an earlier study, by a worldwide id or by their data."""
    genes = {name: _standard_genes(profiles[name], study) for name, study in studies.items()}
    copies: dict[str, str] = {}
    for names in itertools.combinations(studies, 2):
        earlier, later = (studies[name] for name in names)
        known, own = (_worldwide_ids(study) for study in (earlier, later))
        found = same_profiles(genes[names[1]], genes[names[0]], across_platforms=True)
        found |= twins(later, earlier) if later.kind == earlier.kind else {}
        found |= {sample: known[key] for key, sample in own.items() if key in known}
        copies = {later.ids[copy]: earlier.ids[original] for copy, original in found.items()} | copies
    return copies


def _standard_genes(profiles: FeatureMatrix, study: Study) -> FeatureMatrix:
    genes = by_gene(profiles, study.annotation, take_log=False)
    spreads = pd.DataFrame(genes.values).std(axis=1).where(lambda spread: spread > 0)
    return replace(genes, values=genes.values / spreads.to_numpy()[:, None])


def _worldwide_ids(study: Study) -> dict[str, str]:
    return {key[0]: sample for sample in study.samples["sample"] if (key := WORLDWIDE_ID.match(sample))}


def _warnings(measured: Mapping[str, int], shared: int, copies: Mapping[str, str]) -> list[str]:
    warnings = []
    if shared < FEW_SHARED * min(measured.values()):
        counts = ", ".join(f"{name} {count:,}" for name, count in measured.items())
        warnings.append(
            f"Only {shared:,} genes are in all studies, though each has many more ({counts}). Check that "
            "each study's features are gene symbols, or that its `annotation` names them."
        )
    if copies:
        pairs = listed([f"{copy} = {original}" for copy, original in copies.items()], 20)
        warnings.append(
            f"Duplicate patients, who are in two studies ({len(copies)}), count in one only: {pairs}."
        )
    return warnings


def _namesakes(studies: Mapping[str, Study], distinct: pd.Series) -> list[str]:
    """Two studies may both count from 1, but then few ids have an event at the same time in both."""
    tables = [
        study.clinical[study.clinical["sample"].map(study.ids).isin(distinct)] for study in studies.values()
    ]
    events = pd.concat(tables).reindex(columns=["sample", "time", "event"]).query("event == 1").round(3)
    shared, alike = (
        events["sample"][events.duplicated(key)].unique() for key in ("sample", ["sample", "time"])
    )
    if 2 * len(alike) <= len(shared):
        return []
    return [
        f"Some ids ({len(alike)}) have an event at the same time in two studies, with other data: "
        f"{listed(list(alike))}. They were kept; if they are duplicates, `exclude` them from one study."
    ]
