"""A cohort that meets others through its genes: an external cohort, or one of several studies."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.data.cohort import Cohort, Study
from genewinnow.data.geo.studies import ANY_TYPE
from genewinnow.data.inventory import take_inventory
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import write_tsv
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.identity import identify
from genewinnow.genes.matching import Matches, match
from genewinnow.genes.rows import gene_means
from genewinnow.prepare.annotation import annotate
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Inputs, Work
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.progress import quiet

ROWS_AT_ONCE = 10_000

PlatformPreparer = MatrixPreparer | CountsPreparer | ProbeSetPreparer
BY_KIND: dict[str, type[PlatformPreparer]] = {
    "matrix": MatrixPreparer,
    "counts": CountsPreparer,
    "chips": ProbeSetPreparer,
}


def read_study(source: Source, downloads: Mapping[str, Any] | None, folder: Path, threads: int) -> Study:
    """`downloads` is what `download_study` gave, if there was anything to fetch."""
    study, genes = Study.under(folder), downloads["genes"] if downloads else {}
    summary = take_inventory(source, downloads if source.geo else None, study.files, threads)
    study.layouts_folder.mkdir()
    for kind, file in (downloads["layouts"] if downloads else {}).items():
        if kind in summary["chip_types"]:
            shutil.copyfile(file, study.layouts_folder / kind)
    files = {
        kind: [
            file
            for key in (ANY_TYPE, kind, *summary["platforms"].get(kind, "-").split(", "))
            for file in genes.get(key, [])
        ]
        for kind in summary["chip_types"] or ["matrix"]
    }
    annotation = pd.DataFrame(columns=["feature", "gene", "ids"])
    if any(files.values()):
        annotation = annotate(study, {"layouts": study.layouts, "genes": files}, probe_sets=True)
    if source.annotation and study.kind != "chips" and annotation.empty:
        raise GenewinnowError(
            "Its `annotation` names none of its features, so genes would count as absent. Check that the "
            "file exists and uses the matrix's ids, or remove the key."
        )
    write_tsv(annotation[["feature", "gene", "ids"]], study.annotation_file)
    return study


def on_own_scale(kind: str, data: Any, work: Work, rules: Chips | None = None) -> FeatureMatrix:
    """Log expression by a preparation that is fitted to these very samples. A missing value stays NaN."""
    with quiet():
        preparer = BY_KIND[kind].fit(data, list(data.samples), rules or Chips(), work)
    centred = preparer.transform(data, work)
    if isinstance(data, FeatureMatrix):
        centred.values[np.isnan(data.select(centred.features).values)] = np.nan
    return centred


def own_profiles(study: Cohort, work: Work, rules: Chips | None = None) -> FeatureMatrix:
    for chip_type in sorted(set(study.summary["chip_types"]) - study.layouts.keys()):
        raise GenewinnowError(
            f"Its chips are matched by gene, which needs their layout. Set `layouts` in its section to "
            f"{{{chip_type}: FILE}}, with the CDF file or Bioconductor cdf package."
        )
    return on_own_scale(study.kind, study.measurements, replace(work, layouts=study.layouts), rules)


def require_batch(samples: Sequence[str], remedy: str) -> None:
    if len(samples) < FEWEST_TO_MATCH:
        raise GenewinnowError(
            f"Its genes must be centred and scaled among its own samples, which takes {FEWEST_TO_MATCH}, and "
            f"it has {len(samples)}. {remedy}"
        )


def matched_by_gene(
    training: pd.DataFrame,
    own_annotation: pd.DataFrame | None,
    profiles: FeatureMatrix,
    annotation: pd.DataFrame | None,
) -> Inputs:
    """Those of the `training` features that the `profiles` have, brought to their training mean and sd."""
    ours, theirs = identify(training.index, own_annotation), identify(profiles.features, annotation)
    return standardised(training, profiles, match(ours, theirs))


def standardised(training: pd.DataFrame, profiles: FeatureMatrix, matches: Matches) -> Inputs:
    found = gene_means(profiles, matches.features)
    table = pd.DataFrame(found.values.astype(float), found.features)
    spread = table.std(axis=1, ddof=0)
    table, spread = table[spread > 0], spread[spread > 0]
    if table.empty:
        raise GenewinnowError(
            f"It has none of the training cohort's features ({listed(list(training.index), 3)}), only others "
            f"({listed(list(profiles.features), 3)}), and none is matched by gene. Where features are not "
            "gene symbols, set `annotation` in each cohort's section to a table of their genes, or "
            "genes.table for Entrez and Ensembl ids."
        )
    wanted = training.loc[table.index]
    values = table.sub(table.mean(axis=1), axis=0).mul(wanted["sd"] / spread, axis=0).fillna(0)
    note = (
        "Each input was matched by its id or gene, and brought to its training mean and standard deviation "
        "among these samples. No outcome was used."
    )
    return Inputs(
        FeatureMatrix(values.add(wanted["mean"], axis=0).to_numpy(np.float32), table.index, found.samples),
        [note],
        gaps=FeatureMatrix(table.isna().to_numpy(), table.index, found.samples),
    )


def with_absent(inputs: Inputs, needed: Sequence[str], is_vote: bool) -> tuple[Inputs, list[str]]:
    """Just the `needed` inputs, of which the absent count as average; and their names.

    A formula that lacks most inputs has no score, but a vote of thousands of features can spare them.
    """
    names, samples = pd.Index(needed, dtype=str), inputs.matrix.samples
    absent, gaps = ~names.isin(inputs.matrix.features), np.zeros((len(names), len(samples)), bool)
    if inputs.gaps is not None:
        gaps |= inputs.gaps.padded(names).values
    gaps[absent] = not is_vote or absent.all()
    padded = replace(inputs, matrix=inputs.matrix.padded(names), gaps=FeatureMatrix(gaps, names, samples))
    return padded, list(names[absent])


def measured(inputs: Inputs) -> Inputs:
    """Without the features that were padded, and so are average in everyone."""
    matrix = inputs.matrix
    varies = np.concatenate([matrix.values[rows].any(axis=1) for rows in row_blocks(matrix)])
    return inputs if varies.all() else replace(inputs, matrix=matrix.select(matrix.features[varies]))


def row_blocks(matrix: FeatureMatrix) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(matrix.features), ROWS_AT_ONCE)]
