"""A prior in terms of a cohort's features: the rows of genes/prior.tsv."""

import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import Genes, identify
from genewinnow.genes.matching import RULES, SAME_NAME, resolve
from genewinnow.genes.sets import naming_hint
from genewinnow.prior.leakage import PART, require_unseen
from genewinnow.prior.table import PriorTable, ZScores, read_z_scores

PROBE_SET = "its probe set"
RANKS = {by: rank for rank, by in enumerate([SAME_NAME, PROBE_SET, *(rule.by for rule in RULES)])}
FEWEST, LEAST_SHARE = 10, 0.05  # of the names or the features, whichever are fewer
DECIMALS = 4  # so that the file holds the very numbers that Python has


def resolve_prior(
    given: PriorTable,
    columns: list[str] | None,
    cohort: Cohort,
    features: FeatureMatrix,
    patients: pd.DataFrame,
    annotation: pd.DataFrame,
    table: GeneTable | None = None,
) -> pd.DataFrame:
    """feature, name, z, by, and the z of each pooled column. Stops if it has seen the `patients`."""
    # A fold may keep a feature that the final models drop, and no test patient may decide if it has a z.
    measured = cohort.measurements.features if isinstance(cohort.measurements, FeatureMatrix) else []
    names = dict.fromkeys([*features.features, *measured, *annotation["feature"]])
    found = match_prior(read_z_scores(given, columns), identify(names, annotation, table), annotation, table)
    require_unseen(found, features, patients)
    return found


def match_prior(
    scores: ZScores, features: Genes, annotation: pd.DataFrame, table: GeneTable | None = None
) -> pd.DataFrame:
    """A feature takes the rows that match it by the surest rule, and their mean if there are several."""
    values = pd.concat([scores.z.rename("z"), scores.parts.add_prefix(PART)], axis=1)
    matches, left = list[pd.DataFrame](), scores.names
    for column in left:  # a row that its first name does not find may be found by its next
        names = left[column].dropna().rename("name").rename_axis("row").reset_index()
        found = _surest(_features_of(names["name"].unique().tolist(), features, annotation, table))
        matches.append(found.merge(names, on="name").assign(column=len(matches)))
        left = left.drop(index=matches[-1]["row"].unique())
    found = _surest(pd.concat(matches, ignore_index=True), "column").join(values, "row")
    possible = min(len(scores.z), len(features))
    if (count := found["row"].nunique()) < max(min(FEWEST, possible / 2), LEAST_SHARE * possible):
        raise GenewinnowError(
            f"prior.table: the data hold only {count:,} of its {len(scores.z):,} genes. "
            + naming_hint(scores.names.iloc[:, 0].dropna().tolist(), features)
        )
    by_feature = found.groupby("feature")
    prior = by_feature[["name", "by"]].first().join(by_feature[list(values)].mean().round(DECIMALS))
    return prior.reset_index()[["feature", "name", "z", "by", *values.columns[1:]]]


def _features_of(
    names: list[str], features: Genes, annotation: pd.DataFrame, table: GeneTable | None
) -> pd.DataFrame:
    probes = annotation.loc[annotation["probe_set"].isin(names), ["probe_set", "feature"]]
    found = pd.concat(
        [
            resolve(names, features, table, strict=False).dropna(subset="feature"),
            probes.rename(columns={"probe_set": "name"}).assign(by=PROBE_SET),
        ]
    )
    return found.assign(rank=found["by"].map(RANKS))


def _surest(found: pd.DataFrame, rank: str = "rank") -> pd.DataFrame:
    return found[found[rank] == found.groupby("feature")[rank].transform("min")]
