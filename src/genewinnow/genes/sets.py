"""Sets of genes, by any of their names, in terms of the features."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.sources.own_files import existing
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.gene_sets import read_gene_set, read_gmt, split_address
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes
from genewinnow.genes.matching import RULES, resolve

SETTING = "evaluate.gene_sets"
FEWEST_GENES = 5  # of a set that is tested; fewer speak for themselves, and not for the set
Sets = Mapping[str, Sequence[str]]


def resolve_sets(sets: Sets, features: Genes, table: GeneTable | None = None) -> pd.DataFrame:
    """set, name, feature, by, and the `gene` that they count as. An absent or ambiguous name has neither."""
    members = pd.DataFrame(
        [(title, name) for title, names in sets.items() for name in dict.fromkeys(names) or [None]],
        columns=["set", "name"],
    )
    found = resolve(members["name"].dropna().unique(), features, table, strict=False)
    # A probe set of several genes serves only those that have no feature of their own.
    is_shared = found["by"] == RULES[-1].by
    found = found[~is_shared | is_shared.groupby(found["name"]).transform("all")]
    labels = found["feature"].map(lambda own: features[own].label or own, na_action="ignore")
    return members.merge(found.assign(gene=labels.groupby(found["name"]).transform("first")), "left", "name")


def features_by_gene(resolved: pd.DataFrame) -> dict[str, list[str]]:
    genes: dict[str, list[str]] = {}
    for gene, feature in resolved[["gene", "feature"]].dropna().drop_duplicates().to_numpy():
        genes.setdefault(gene, []).append(feature)
    return genes


def gene_values(features: FeatureMatrix, genes: Sets) -> np.ndarray:
    """Genes × samples: the mean of each one's features. One that a fold has dropped counts as average."""
    sizes = np.array([len(own) for own in genes.values()], int)
    names = pd.Index([name for own in genes.values() for name in own])
    return (
        np.add.reduceat(features.padded(names).values, sizes.cumsum() - sizes, dtype=float) / sizes[:, None]
    )


def resolve_gene_sets(given: str | Sets, features: Genes, table: GeneTable | None = None) -> pd.DataFrame:
    """The rows of genes/sets.tsv, for the setting evaluate.gene_sets."""
    if isinstance(given, str):
        file, name = split_address(given)
        path = existing(file, SETTING)
        with errors_about(SETTING):
            given = {name: read_gene_set(path, name)} if name else read_gmt(path)
    found = resolve_sets(given, features, table)
    if not (sizes_of(found) >= FEWEST_GENES).any():
        raise GenewinnowError(
            f"{SETTING}: of none of its {len(given):,} sets do the data hold {FEWEST_GENES} genes. "
            + naming_hint(found["name"].dropna().unique().tolist(), features)
        )
    return found


def sizes_of(resolved: pd.DataFrame) -> pd.Series:
    """How many of each set's genes the data hold."""
    return resolved.groupby("set", sort=False)["gene"].nunique()


def naming_hint(names: Sequence[str], features: Genes) -> str:
    return (
        f"It has names like {listed(names[:3])}, and the features are named like "
        f"{listed(list(features)[:3])}; cohort.annotation or genes.table can name their genes."
    )
