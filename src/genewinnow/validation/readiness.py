"""All names in a config, resolved before the search, for `discover` and `check`. The workflow has rules."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.config.cohort import Source
from genewinnow.config.settings import Settings
from genewinnow.data.cohort import Cohort
from genewinnow.data.geo.studies import download_study
from genewinnow.errors import errors_about
from genewinnow.genes.download import fetch_gene_table
from genewinnow.genes.hgnc import GeneTable
from genewinnow.genes.identity import identify
from genewinnow.genes.sets import resolve_gene_sets
from genewinnow.prepare.annotation import annotate
from genewinnow.prepare.annotation_sources import fetch_sources
from genewinnow.prepare.cohorts.study import read_study
from genewinnow.prior.matching import resolve_prior
from genewinnow.prior.table import PriorTable
from genewinnow.search.candidates import match_candidates
from genewinnow.training.given_names import resolve_given
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup, z_by_feature
from genewinnow.validation.external import Outsiders, compare_cohorts
from genewinnow.validation.overlap import require_overlap


@dataclass(frozen=True)
class Ready:
    setup: Setup  # with the candidates, the prior, and the given models in the features' names
    data: Prepared
    annotation: pd.DataFrame
    table: GeneTable
    external: dict[str, Outsiders]
    candidates: pd.DataFrame | None
    given: dict[str, Any] | None
    gene_sets: pd.DataFrame | None
    prior: pd.DataFrame | None


def get_ready(
    setup: Setup,
    split: pd.DataFrame,
    settings: Settings,
    loaded: Mapping[str, Cohort],
    z_scores: PriorTable | None = None,
) -> Ready:
    """`loaded` holds the external cohorts that need no reading, and `z_scores` a prior that needs none."""
    cache, gp, work = Path(settings.cache), settings.gp, setup.work
    table = fetch_gene_table(settings.gene_table, cache)
    annotation = _annotation(setup.cohort, settings.cohort, cache, settings.chips.has_probe_sets)
    data = Prepared.of(setup, Fold(split, settings.seed))
    features, external, candidates, given = data.features.features, {}, None, None
    evaluate = settings.evaluate
    genes = identify(features, annotation, table) if evaluate.given or evaluate.gene_sets else {}
    if evaluate.given:
        assert data.preparer
        given = resolve_given(evaluate.given, data.features, data.preparer, genes, table)
        setup = replace(setup, method=setup.method.with_given(given["models"]))
    sets = resolve_gene_sets(evaluate.gene_sets, genes, table) if evaluate.gene_sets else None
    prior = None
    if settings.prior.table:
        source = settings.prior.table if z_scores is None else z_scores
        prior = resolve_prior(
            source, settings.prior.column, setup.cohort, data.features, split, annotation, table
        )
        setup = replace(setup, prior=z_by_feature(prior))
        data = replace(data, prior=setup.prior)
    for name, rules in evaluate.external.items():
        with errors_about(f"In evaluate.external.{name}"):
            if name in loaded:
                theirs = copy(loaded[name])
                theirs.annotation = _annotation(theirs, rules.cohort, cache, True)
            else:
                downloads = download_study(rules.cohort, cache)
                theirs = read_study(rules.cohort, downloads, work.folder / "external" / name, work.threads)
            external[name] = compare_cohorts(
                name, theirs, setup, data, annotation, rules, settings.outcome, table
            )
            external[name].require_unseen_by(prior, data, rules.scale, work)
    absent = {name: own.overlap["absent"] for name, own in external.items()}
    if settings.has_candidates:
        unshared = absent.values() if gp.shared_with_external else ()
        candidates = match_candidates(gp.candidates, settings.pm_only, features, annotation, table, unshared)
        kept = candidates["feature"].dropna().tolist()
        setup, data = replace(setup, candidates=kept), replace(data, candidates=kept)
    require_overlap(features, data.candidates, absent)
    return Ready(setup, data, annotation, table, external, candidates, given, sets, prior)


def _annotation(cohort: Cohort, source: Source, cache: Path, probe_sets: bool) -> pd.DataFrame:
    mirror = source.mirror if source.geo else None
    sources = fetch_sources(cohort.summary, source.layouts, source.annotation, mirror, cache)
    return annotate(cohort, sources, probe_sets)
