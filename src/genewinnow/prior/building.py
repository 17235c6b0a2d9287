"""A table of z-scores from the user's own cohorts."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.config.evaluate import Limits
from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.gene_ids import ENTREZ, plain
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import identify
from genewinnow.genes.rows import sum_transcripts
from genewinnow.genes.sets import gene_values
from genewinnow.genes.spelling import gene_key
from genewinnow.prepare.annotation import annotate
from genewinnow.prepare.annotation_sources import fetch_sources
from genewinnow.prepare.cohorts.study import own_profiles
from genewinnow.prepare.preparer import Work
from genewinnow.prior.table import POOLED, stouffer
from genewinnow.stats.outcome import Outcome, with_known_outcome
from genewinnow.stats.score_tests import score_tests

GENE = "gene"
FEWEST_EVENTS = 5
DECIMALS = 3

Tested = tuple[pd.Series, float]  # a cohort's z by gene, and its weight


def build_prior(
    cohorts: Mapping[str, Cohort], *, genes: Path | str | None = None, cache: Path | str = "resources"
) -> pd.DataFrame:
    """Test every gene in each cohort, and pool the tests into a `prior` for a cohort of other patients.

    Parameters
    ----------
    cohorts : dict of Cohort
        By name. Each is prepared on its own, and tested within its batches.
    genes : path, optional
        HGNC's table, by which cohorts that name a gene differently share its row.
    cache : path, default="resources"
        The folder for downloads, should a cohort's `annotation` be a URL.

    Returns
    -------
    table : DataFrame
        By gene: `stouffer`, which weighs each cohort by the root of its events, and each cohort's z-score.
        Positive is worse.
    """
    if not (
        isinstance(cohorts, Mapping) and cohorts and all(isinstance(c, Cohort) for c in cohorts.values())
    ):
        raise GenewinnowError('`cohorts` must be a dict of Cohort objects, such as {"first": cohort}.')
    require_free_names(map(str, cohorts))
    table, tested = GeneTable.read(Path(genes)) if genes else None, {}
    for name, cohort in cohorts.items():
        source = cohort.source
        with errors_about(f"In the cohort {name}"), TemporaryDirectory() as scratch:
            mirror = source.mirror if source.geo else None
            files = fetch_sources(cohort.summary, source.layouts, source.annotation, mirror, Path(cache))
            tested[str(name)] = z_of_genes(cohort, annotate(cohort, files, True), table, Work(Path(scratch)))
    return pooled(tested)


def require_free_names(names: Iterable[str]) -> None:
    for name in names:
        if plain(name) in (GENE, POOLED):
            raise GenewinnowError(
                f"The table has a column `{name}` of its own. Give the cohort another name."
            )


def z_of_genes(
    cohort: Cohort, annotation: pd.DataFrame, table: GeneTable | None, work: Work, rules: Chips | None = None
) -> Tested:
    """A gene is the mean of its features. A probe set of several genes speaks for none."""
    if not cohort.summary["columns"].keys() & {"time", "label"}:
        raise GenewinnowError("It needs an outcome. Give it `time` and `event`, or `label` for two classes.")
    patients = cohort.patients(Limits())
    patients = with_known_outcome(patients[patients["sample"].isin(cohort.samples["sample"])])
    ids: Mapping[str, str] = {}
    if isinstance(data := cohort.measurements, FeatureMatrix):
        cohort = copy(cohort)
        cohort.measurements = data = sum_transcripts(data, annotation).select(samples=patients["sample"])
        ids = data.ids
    profiles = own_profiles(cohort, work, rules).select(samples=patients["sample"])
    features: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for feature, gene in identify(profiles.features, annotation, table, ids).items():
        if len(gene.symbols) < 2:
            name = next(iter(gene.synonyms), gene.label or feature).removeprefix(ENTREZ)
            features.setdefault(spellings.setdefault(gene_key(name), name), []).append(feature)
    values = gene_values(replace(profiles, values=np.nan_to_num(profiles.values)), features)
    return z_of_features(
        FeatureMatrix(values, pd.Index(list(features)), profiles.samples), Outcome.of(patients)
    )


def z_of_features(matrix: FeatureMatrix, outcome: Outcome) -> Tested:
    """Each feature's score test, and the root of the information that the patients give."""
    events = int(outcome.event.sum())
    others = len(outcome) - events if outcome.time is None else events
    if (fewer := min(events, others)) < FEWEST_EVENTS:
        what = "patients in each class" if outcome.time is None and events else "events"
        raise GenewinnowError(f"A z-score needs {FEWEST_EVENTS} {what}, and it has {fewer}. Leave it out.")
    information = events * others / len(outcome) if outcome.time is None else events
    return pd.Series(score_tests(matrix.values, outcome), matrix.features).dropna(), float(
        np.sqrt(information)
    )


def pooled(tested: Mapping[str, Tested]) -> pd.DataFrame:
    """By gene, as it is first spelt: `stouffer`, and each cohort's z."""
    spellings: dict[str, str] = {}
    z = pd.DataFrame(
        {
            name: own.rename(lambda gene: spellings.setdefault(gene_key(gene), gene)).groupby(level=0).mean()
            for name, (own, _) in tested.items()
        }
    )
    z.insert(0, POOLED, stouffer(z, pd.Series({name: weight for name, (_, weight) in tested.items()})))
    return z.round(DECIMALS).rename_axis(GENE)
