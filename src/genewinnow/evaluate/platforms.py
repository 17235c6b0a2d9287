"""How an external cohort's measurements become the models' inputs, on their platform or on another."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.data.cohort import Cohort, Study
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.names import find_genes
from genewinnow.formats.tables import listed
from genewinnow.prepare.genes import translate
from genewinnow.prepare.preparer import Inputs, Preparer, Work
from genewinnow.prepare.studies import StudiesPreparer
from genewinnow.prepare.study import (
    BY_KIND,
    matched_by_gene,
    measured,
    own_profiles,
    require_batch,
    row_blocks,
)


def shares_platform(external: Study, own: Cohort, features: pd.Index, genes: pd.DataFrame) -> bool:
    """Whether the run's own preparation suits it: its ids find at least half as many features as genes do."""
    if external.kind != own.kind:
        return False
    if not isinstance(theirs := external.measurements, FeatureMatrix):
        return not set(external.summary["chip_types"]).isdisjoint(own.summary["chip_types"])
    by_id = _spelt_like(theirs, features).features.isin(features).sum()
    by_gene = translate(list(features), genes, theirs.select(samples=[]), external.annotation, False)
    return by_id > 0 and 2 * by_id >= len(by_gene.matrix.features)


def adapted(preparer: Preparer, external: Cohort, scale: str, work: Work) -> Inputs:
    """The features that a cohort of the models' own platform has."""
    data = external.measurements
    if isinstance(data, FeatureMatrix):
        data = _spelt_like(data, preparer.training.index)  # type: ignore[attr-defined]
    return measured(preparer.adapt(data, scale, work, []))


def as_study(preparer: Preparer, study: str, external: Cohort, scale: str, work: Work) -> Inputs:
    """The genes that a cohort has, by the preparation of a training study of its platform."""
    assert isinstance(preparer, StudiesPreparer)
    platform = preparer.platform(study)
    if not isinstance(platform.preparer, BY_KIND[external.kind]):
        raise GenewinnowError(f"Its data are {external.kind}, and those of {study} are not. Remove `study`.")
    found = platform.adapt(external.measurements, scale, work)
    if found.matrix.features.empty:
        raise GenewinnowError(f"It has none of the features of {study}. Remove `study`, to match it by gene.")
    return found


def translated(
    external: Study,
    features: FeatureMatrix,
    training: Sequence[str],
    genes: pd.DataFrame,
    scale: str,
    work: Work,
) -> Inputs:
    """The features that a cohort of another platform has. `features` and `genes` are the run's own."""
    if scale == "frozen":
        raise GenewinnowError(
            f"Its data ({external.kind}) are not of the training cohort's platform, so their scale cannot be "
            "frozen. Remove `scale: frozen`; or, under `cohorts`, set `study` to one of its platform."
        )
    require_batch(external.samples["sample"], "Add samples, or use a cohort of the training platform.")
    columns = features.sample_positions(training)
    blocks = (features.values[rows][:, columns].astype(float) for rows in row_blocks(features))
    moments = np.concatenate([np.column_stack([block.mean(1), block.std(1)]) for block in blocks])
    return matched_by_gene(
        pd.DataFrame(moments, features.features, ["mean", "sd"]),
        genes,
        own_profiles(external, work),
        external.annotation,
    )


def lacking(external: Cohort, own: Cohort, features: pd.Index, matched: Inputs | None) -> list[str]:
    """A warning, if it lacks some of the run's prepared `features`."""
    what, ours = "features", features
    if matched:
        theirs = matched.matrix.features
    elif isinstance(external.measurements, FeatureMatrix):
        theirs = _spelt_like(external.measurements, features).features
    else:
        what, (ours, theirs) = "chip types", (pd.Index(c.summary["chip_types"]) for c in (own, external))
    if not (absent := ours.difference(theirs, sort=False).tolist()):
        return []
    return [
        f"It lacks {len(absent):,} of the training cohort's {len(ours):,} {what}: {listed(absent, 3)}. The "
        "baselines do without them, and in the models they count as average. A formula that lacks most of "
        "its inputs gives no score."
    ]


def save_matched(inputs: Inputs, folder: Path) -> None:
    """With NaN for a gap."""
    assert inputs.gaps is not None
    gaps = inputs.gaps.padded(inputs.matrix.features).values
    replace(inputs.matrix, values=np.where(gaps, np.nan, inputs.matrix.values)).save(folder)


def open_matched(folder: Path) -> Inputs:
    stored = FeatureMatrix.open(folder)
    gaps = replace(stored, values=np.isnan(stored.values))
    return Inputs(replace(stored, values=np.nan_to_num(stored.values)), [], gaps=gaps)


def _spelt_like(matrix: FeatureMatrix, features: pd.Index) -> FeatureMatrix:
    """Ensembl ids take the version that they have among the `features`."""
    places = find_genes(matrix.features, features)
    names = matrix.features.to_numpy(copy=True)
    renamed = (places >= 0) & ~features.isin(matrix.features) & ~matrix.features[places].isin(features)
    names[places[renamed]] = features[renamed]
    return replace(matrix, features=pd.Index(names))
