"""The features that the config leaves to the search, and random sets of as many."""

import logging
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.sources.own_files import gene_set_file
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.gene_sets import read_gene_set, split_address
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, identify
from genewinnow.genes.matching import SAME_NAME, resolve
from genewinnow.prepare.chips.names import PROBE_NAME
from genewinnow.search.baselines.training import class_contrast
from genewinnow.search.objective import Objective

log = logging.getLogger(__name__)

BLOCK_ROWS = 4096
FEWEST_SHARED = 2


def match_candidates(
    names: str | list[str] | None,
    pm_only: bool,
    features: pd.Index,
    annotation: pd.DataFrame,
    table: GeneTable | None = None,
    unshared: Iterable[Collection[str]] = (),
) -> pd.DataFrame:
    """The rows of candidates.tsv. `names` is a list, or a file of them.

    `unshared` holds the features that each external cohort lacks, if the search must do without them.
    """
    wanted = names
    if isinstance(names, str):
        wanted = read_gene_set(gene_set_file(names, "gp.candidates"), split_address(names)[1])
    known = annotation.drop_duplicates("feature").set_index("feature")
    allowed = perfect_matches(features, known["probe_type"]) if pm_only else features
    if wanted:
        found = find_candidates(wanted, identify(allowed, annotation, table), table)
    else:
        found = pd.DataFrame({"name": allowed, "feature": allowed, "by": SAME_NAME})
    if lacking := set().union(*unshared):
        found["feature"] = found["feature"].mask(found["feature"].isin(lacking))
        if (count := found["feature"].nunique()) < FEWEST_SHARED:
            raise GenewinnowError(
                f"gp.shared_with_external leaves {count} features to search. If the external cohorts have "
                "more under other names, set genes.table or their `annotation`."
            )
    return found


def find_candidates(names: Sequence[str], features: Genes, table: GeneTable | None = None) -> pd.DataFrame:
    """As `resolve`, but some name must be found."""
    names = list(dict.fromkeys(names))
    with errors_about("gp.candidates"):
        found = resolve(names, features, table)
    absent = found["name"][found["feature"].isna()].tolist()
    if len(absent) == len(names):
        raise GenewinnowError(
            f"gp.candidates: none of the {len(names)} names ({listed(names, 3)}) is a feature or a feature's "
            f"gene. The features are named like {listed(list(features)[:3])}; cohort.annotation or "
            "genes.table can name their genes."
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
