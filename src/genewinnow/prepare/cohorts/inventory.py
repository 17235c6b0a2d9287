"""Writes cohort/ for several studies: an inventory of each under expression/, and one of them all."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.data import merging
from genewinnow.data.clinical.units import require_like_units
from genewinnow.data.cohort import STUDIES, Cohort, StoredCohort, Study
from genewinnow.data.files import CohortFiles
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.samples.patients import with_outcome
from genewinnow.data.sources.chip_survey import COLUMNS
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import atomic, scratch_beside, write_json, write_tsv
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, distinct_genes, identify, looked_up
from genewinnow.genes.matching import Matches, match
from genewinnow.genes.rows import gene_means, sum_transcripts
from genewinnow.prepare.cohorts.duplicates import namesakes, same_profiles, twins
from genewinnow.prepare.cohorts.study import own_profiles, read_study
from genewinnow.prepare.preparer import Work
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.progress import log

FEWEST_PATIENTS = 4  # two folds then leave two to train on
FEW_SHARED = 0.25  # of the smallest study's genes
WORLDWIDE_ID = re.compile(r"GSM\d+|TCGA-\w\w-\w{4}|TARGET-\d\d-[A-Z\d]{6,}")


def take_inventories(
    sources: Mapping[str, Source],
    downloads: Mapping[str, Any] | None,
    files: CohortFiles,
    threads: int = 1,
    table: GeneTable | None = None,
) -> Cohort:
    """`downloads` holds what `download_study` gave, by study."""
    with atomic(files.expression) as folder, scratch_beside(folder) as scratch:
        studies, profiles = {}, {}
        for name, source in sources.items():
            log.info("Reading the study %s", name)
            with errors_about(f"In cohorts.{name}"):
                studies[name] = read_study(source, (downloads or {}).get(name), folder / name, threads)
                _require_patients(studies[name].clinical, studies[name].samples["sample"])
                _sum_transcripts(studies[name])
                profiles[name] = own_profiles(studies[name], Work(scratch / name, threads))
        require_like_units({f"cohorts.{name}": study.clinical for name, study in studies.items()})
        for study, ids in zip(studies.values(), merging.distinct_ids(studies).values(), strict=True):
            write_tsv(pd.DataFrame({"id": ids.index, "sample": ids}), study.ids_file)
        measured, shared, matches = _match_genes(studies, profiles, table)
        copies = _copies(studies, profiles)
        samples, (clinical, faults) = (
            merging.merged_samples(studies, copies),
            merging.merged_clinical(studies),
        )
        summary = merging.merged_summary(studies, clinical, shared)
        warnings = _warnings(measured, shared, copies)
        distinct = samples["sample"][samples["duplicate_of"].isna()]
        for name, study in studies.items():
            summary[STUDIES][name] |= {"genes": measured[name], "matches": matches[name].inexact}
            if unclear := list(matches[name].ambiguous):
                summary["notes"].append(f"{name}: left out {listed(unclear)}, as their names are ambiguous.")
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
    return StoredCohort(files)


def _require_patients(clinical: pd.DataFrame, samples: pd.Series) -> int:
    if (count := len(with_outcome(clinical, samples))) < FEWEST_PATIENTS:
        raise GenewinnowError(
            f"A study needs {FEWEST_PATIENTS} patients with data and an outcome, and it has {count}. Check "
            "its clinical table and columns, or remove it from `cohorts`."
        )
    return count


def _sum_transcripts(study: Study) -> None:
    """Before any logarithm is taken."""
    if isinstance(data := study.measurements, FeatureMatrix):
        study.measurements = summed = sum_transcripts(data, study.annotation)
        if summed is not data:
            summed.save(study.files.expression)


def _match_genes(
    studies: Mapping[str, Study], profiles: Mapping[str, FeatureMatrix], table: GeneTable | None
) -> tuple[dict[str, int], int, dict[str, Matches]]:
    """Writes the features of the genes that all platforms have. Counts each study's genes, and those."""
    features: dict[str, Genes] = {}
    for name, study in studies.items():
        data = own if isinstance(own := study.measurements, FeatureMatrix) else profiles[name]
        features[name] = identify(data.features, study.annotation, table, data.ids)
    genes = {name: looked_up(distinct_genes(own), table) for name, own in features.items()}
    # Symbols make better names than ids.
    wanted = max(
        genes.values(), key=lambda own: 2 * sum(bool(gene.symbols) for gene in own.values()) > len(own)
    )
    found = {name: match(wanted, own) for name, own in features.items()}
    shared = [gene for gene in wanted if all(gene in own.features for own in found.values())]
    if not shared:
        examples = "; ".join(f"{name} has {listed(list(own), 2)}" for name, own in genes.items())
        raise GenewinnowError(
            f"No gene is in all studies: {examples}. Where a study's features are not gene symbols, set its "
            "`annotation` to a table of their genes, or genes.table for Entrez and Ensembl ids."
        )
    for name, study in studies.items():
        found[name] = replace(found[name], features={gene: found[name].features[gene] for gene in shared})
        rows = [
            (gene, feature, "|".join(wanted[gene].ids))
            for gene in shared
            for feature in found[name].features[gene]
        ]
        write_tsv(pd.DataFrame(rows, columns=["gene", "feature", "ids"]), study.genes_file)
    return {name: len(own) for name, own in genes.items()}, len(shared), found


def _copies(studies: Mapping[str, Study], profiles: Mapping[str, FeatureMatrix]) -> dict[str, str]:
    """Each sample whose patient is in an earlier study, by a worldwide id or by their data."""
    genes = {name: _standard_genes(profiles[name], study) for name, study in studies.items()}
    copies: dict[str, str] = {}
    for names in itertools.combinations(studies, 2):
        earlier, later = (studies[name] for name in names)
        known, own = (_worldwide_ids(study) for study in (earlier, later))
        found = same_profiles(genes[names[1]], genes[names[0]], across_platforms=True)
        found |= twins(later, earlier) if later.kind == earlier.kind else {}
        found |= {sample: sample for sample in namesakes(earlier, later)}
        found |= {sample: known[key] for key, sample in own.items() if key in known}
        copies = {later.ids[copy]: earlier.ids[original] for copy, original in found.items()} | copies
    return copies


def _standard_genes(profiles: FeatureMatrix, study: Study) -> FeatureMatrix:
    rows: dict[str, list[str]] = {}
    kept = study.genes[study.genes["feature"].isin(profiles.features)]
    for gene, feature in zip(kept["gene"], kept["feature"], strict=True):
        rows.setdefault(gene, []).append(feature)
    genes = gene_means(profiles, rows)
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
