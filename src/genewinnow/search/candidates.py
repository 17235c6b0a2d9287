"""The features that `gp.candidates` and `gp.pm_only` leave to the search, and random sets of as many."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables import listed
from genewinnow.prepare.chips.names import PROBE_NAME
from genewinnow.prepare.genes import gene_key, genes_of
from genewinnow.search.baselines.training import class_contrast
from genewinnow.search.objective import Objective

log = logging.getLogger(__name__)

BLOCK_ROWS = 4096


def find_candidates(names: Sequence[str], features: pd.Index, genes: pd.Series) -> pd.DataFrame:
    """name, feature; a name that nothing matches has no feature. `genes` holds the annotation, by feature."""
    names = list(dict.fromkeys(names))
    symbols = genes_of(features, genes.rename_axis("feature").reset_index(name="gene"))
    pairs = [
        (gene_key(name), feature)
        for feature, own in zip(features, symbols, strict=True)
        for name in (feature, *own)
    ]
    known = pd.DataFrame(pairs, columns=["key", "feature"]).drop_duplicates()
    found = pd.DataFrame({"name": names, "key": map(gene_key, names)}).merge(known, "left", "key")[
        ["name", "feature"]
    ]
    absent = found["name"][found["feature"].isna()].tolist()
    if len(absent) == len(names):
        raise GenewinnowError(
            f"gp.candidates: none of the {len(names)} names ({listed(names, 3)}) is a feature or a feature's "
            f"gene. The features are named like {listed(list(features[:3]), 3)}; cohort.annotation can name "
            f"their genes."
        )
    if absent:
        log.warning(
            "gp.candidates: %d of %d names are not in the data: %s", len(absent), len(names), listed(absent)
        )
    return found


def perfect_matches(features: pd.Index, probe_types: pd.Series) -> pd.Index:
    """`probe_types` is by feature, from the layouts."""
    kept = features[features.isin(probe_types.index[probe_types == "pm"])]
    if not features.str.fullmatch(PROBE_NAME.pattern).all():
        raise GenewinnowError(
            "gp.pm_only is for the probes of chips, and these data are none. Remove the key."
        )
    chip_types, named = ({name.rsplit(":", 2)[0] for name in names} for names in (features, kept))
    if lacking := sorted(chip_types - named):
        raise GenewinnowError(
            f"gp.pm_only: no layout tells the perfect matches of the {listed(lacking)} chips. Set "
            f"cohort.layouts to {{{lacking[0]}: FILE}}, with a CDF file or a Bioconductor cdf package."
        )
    log.info("gp.pm_only keeps %d of %d probes", len(kept), len(features))
    return kept


def random_set_scores(
    features: FeatureMatrix,
    training: np.ndarray,
    objective: Objective,
    sizes: tuple[int, int],
    count: int,
    seed: int,
) -> np.ndarray:
    """As `random_scores`, but each is the best `sizes[0]` features of a random set of `sizes[1]`."""
    generator, contrast, scores = np.random.default_rng(seed), class_contrast(objective), []
    association, spread = np.empty((2, len(features.values)))
    for start in range(0, len(spread), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        known = features.values[rows][:, training]
        spread[rows] = known.std(axis=1) + 1e-9
        association[rows] = known @ contrast / spread[rows]
    ranked, kept = np.argsort(-np.abs(association), kind="stable"), min(sizes)
    for _ in range(count):
        ranks = generator.choice(len(ranked), sizes[1], replace=False, shuffle=False)
        best = ranked[np.partition(ranks, max(kept - 1, 0))[:kept]]
        scores.append(association[best] / spread[best] @ features.values[best])
    return np.array(scores)
