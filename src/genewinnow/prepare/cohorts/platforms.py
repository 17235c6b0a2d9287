"""How an external cohort's measurements become the models' inputs, on their platform or on another."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Gene, Genes, identify
from genewinnow.genes.matching import SAME_NAME, SPELLING, Matches, match
from genewinnow.genes.rows import renamed, sum_transcripts, with_names
from genewinnow.genes.spelling import TRANSCRIPT, symbols_and_ids
from genewinnow.prepare.cohorts.study import (
    BY_KIND,
    measured,
    own_profiles,
    require_batch,
    row_blocks,
    standardised,
)
from genewinnow.prepare.preparer import Inputs, Preparer, Work
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH
from genewinnow.prepare.studies import StudiesPreparer


class Aligned(NamedTuple):
    """An external cohort under the run's names."""

    cohort: Cohort
    matches: Matches
    matched: Inputs | None = None  # its features, if it is of another platform


def on_own_platform(external: Cohort, own: Cohort, ours: Genes, table: GeneTable | None) -> Aligned | None:
    """None unless the run's own preparation suits it."""
    if external.kind != own.kind:
        return None
    if not isinstance(external.measurements, FeatureMatrix):
        is_same = not set(external.summary["chip_types"]).isdisjoint(own.summary["chip_types"])
        return Aligned(external, Matches()) if is_same else None
    return under_our_names(external, ours, table)


def under_our_names(external: Cohort, ours: Genes, table: GeneTable | None) -> Aligned | None:
    """For a matrix. None unless at least half of the matches are of like with like."""
    assert isinstance(external.measurements, FeatureMatrix)
    matrix = sum_transcripts(external.measurements, external.annotation, kept=ours)
    theirs = identify(matrix.features, external.annotation, table, matrix.ids)
    found = match(ours, theirs)
    alike = sum(
        found.by[name] in (SAME_NAME, SPELLING.by)
        or (_names_gene(name, ours[name]) and _names_gene(features[0], theirs[features[0]]))
        for name, features in found.features.items()
    )
    if not alike or 2 * alike < len(found.features):
        return None
    return Aligned(with_matrix(external, with_names(matrix, found, ours)), found)


def adapted(preparer: Preparer, external: Cohort, scale: str, work: Work) -> Inputs:
    """The features of a cohort that `on_own_platform` has aligned."""
    return measured(preparer.adapt(external.measurements, scale, work, []))


def as_study(
    preparer: Preparer,
    study: str,
    own: Cohort,
    external: Cohort,
    table: GeneTable | None,
    scale: str,
    work: Work,
) -> Aligned:
    """The genes that a cohort has, by the preparation of a training study of its platform."""
    assert isinstance(preparer, StudiesPreparer)
    platform = preparer.platform(study)
    if isinstance(platform.preparer, BY_KIND["chips"]) != (external.kind == "chips"):
        raise GenewinnowError(f"Its data are {external.kind}, and those of {study} are not. Remove `study`.")
    data, matches = external.measurements, Matches()
    if isinstance(data, FeatureMatrix) and isinstance(
        known := own.studies[study].measurements, FeatureMatrix
    ):
        ours = identify(platform.preparer.training.index, own.studies[study].annotation, table, known.ids)
        data, matches = renamed(ours, data, external.annotation, table)
    found = platform.adapt(data, scale, work)
    if found.matrix.features.empty:
        raise GenewinnowError(f"It has none of the features of {study}. Remove `study`, to match it by gene.")
    return Aligned(external, matches, found)


def translated(
    external: Cohort,
    features: FeatureMatrix,
    training: Sequence[str],
    ours: Genes,
    table: GeneTable | None,
    scale: str,
    work: Work,
) -> Aligned:
    """The features that a cohort of another platform has. `features` and `ours` are the run's own."""
    if scale == "frozen":
        raise GenewinnowError(
            f"Its data ({external.kind}) are not of the training cohort's platform, so their scale cannot be "
            "frozen. Remove `scale: frozen`; or, under `cohorts`, set `study` to one of its platform."
        )
    require_batch(external.samples["sample"], "Add samples, or use a cohort of the training platform.")
    columns = features.sample_positions(training)
    blocks = (features.values[rows][:, columns].astype(float) for rows in row_blocks(features))
    moments = np.concatenate([np.column_stack([block.mean(1), block.std(1)]) for block in blocks])
    if isinstance(external.measurements, FeatureMatrix):
        external = with_matrix(external, sum_transcripts(external.measurements, external.annotation, ours))
    profiles, ids = own_profiles(external, work), getattr(external.measurements, "ids", None)
    found = match(ours, identify(profiles.features, external.annotation, table, ids))
    wanted = pd.DataFrame(moments, features.features, ["mean", "sd"])
    return Aligned(external, found, standardised(wanted, profiles, found))


def absent_features(
    aligned: Aligned, own: Cohort, features: pd.Index, preparer: Preparer, scale: str, work: Work
) -> list[str]:
    """Those of the run's prepared `features` that it lacks, or that never vary in it."""
    external = aligned.cohort
    if aligned.matched:
        theirs = aligned.matched.matrix.features
    elif isinstance(data := external.measurements, FeatureMatrix):
        theirs = varying(data)
    elif set(own.summary["chip_types"]) <= set(external.summary["chip_types"]):
        theirs = features
    else:
        theirs = adapted(preparer, external, scale, work).matrix.features
    return features[~features.isin(theirs)].tolist()


def varying(data: FeatureMatrix) -> pd.Index:
    """The features that were measured: among enough samples, one with a single value was not."""
    lowest, highest = (extreme.reduce(data.values, axis=1) for extreme in (np.fmin, np.fmax))
    return data.features[highest > lowest if len(data.samples) >= FEWEST_TO_MATCH else highest >= lowest]


def lacking(absent: Sequence[str], features: int, ambiguous: Sequence[str]) -> list[str]:
    """A warning, if it lacks some of the run's prepared features."""
    if not absent:
        return []
    unclear = f" Of these, {listed(ambiguous, 3)} cannot be told from other genes." if ambiguous else ""
    return [
        f"It lacks {len(absent):,} of the training cohort's {features:,} features: {listed(absent, 3)}."
        f"{unclear} The baselines do without them; with gp.shared_with_external the search does too."
    ]


def transcripts_note(before: Cohort, after: Cohort) -> list[str]:
    names = [getattr(cohort.measurements, "features", pd.Index([])) for cohort in (before, after)]
    count = sum(bool(TRANSCRIPT.match(name)) for name in names[0].difference(names[1]))
    is_summed = count and len(names[1]) < len(names[0])
    return [f"The values of {count:,} transcripts were summed by gene."] if is_summed else []


def save_matched(inputs: Inputs, folder: Path) -> None:
    """With NaN for a gap."""
    assert inputs.gaps is not None
    gaps = inputs.gaps.padded(inputs.matrix.features).values
    replace(inputs.matrix, values=np.where(gaps, np.nan, inputs.matrix.values)).save(folder)


def open_matched(folder: Path) -> Inputs:
    stored = FeatureMatrix.open(folder)
    gaps = replace(stored, values=np.isnan(stored.values))
    return Inputs(replace(stored, values=np.nan_to_num(stored.values)), [], gaps=gaps)


def _names_gene(name: str, gene: Gene) -> bool:
    """Whether a feature is called after its gene, unlike a probe."""
    symbols, ids = symbols_and_ids(name)
    return bool(symbols and symbols == gene.symbols) or not set(ids).isdisjoint(gene.ids)


def with_matrix(cohort: Cohort, matrix: FeatureMatrix) -> Cohort:
    changed = copy(cohort)
    changed.measurements = matrix
    return changed
