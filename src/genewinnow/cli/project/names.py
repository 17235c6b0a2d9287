"""What `check` says of the names in a config, and of each cohort's overlap with the training features."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from genewinnow.config.settings import Settings
from genewinnow.data.cohort import STUDIES, Cohort
from genewinnow.formats.tables.reader import listed
from genewinnow.genes.matching import inexact
from genewinnow.genes.sets import FEWEST_GENES, sizes_of
from genewinnow.pipeline.cohort import with_mirror
from genewinnow.prepare.preparer import Work
from genewinnow.training.setup import Setup
from genewinnow.validation.folds.design import final_split
from genewinnow.validation.readiness import get_ready

LATER = "Names and overlaps are checked by the run, once it has read the chips and before it searches."


def has_names(settings: Settings) -> bool:
    evaluate = settings.evaluate
    lists = evaluate.given or evaluate.gene_sets or settings.gp.candidates
    return bool(evaluate.external or lists or settings.prior.table)


def describe_studies(cohort: Cohort) -> Iterator[str]:
    for name, study in cohort.summary.get(STUDIES, {}).items():
        shared = cohort.summary["counts"]["features"]
        renamed = _renamed(study["matches"])
        yield f"{name}: {shared:,} of its {study['genes']:,} genes are in all studies.{renamed}"


def check_names(
    cohort: Cohort, settings: Settings, scratch: Path, threads: int, on_server: Collection[str]
) -> Iterator[str]:
    """Raises what the run would before its search. The external cohorts `on_server` are left there."""
    if cohort.kind == "chips" and not settings.chips.reference.from_training:
        yield LATER
        return
    external = {
        name: own.model_copy(update={"cohort": with_mirror(own.cohort, settings)})
        for name, own in settings.evaluate.external.items()
        if name not in on_server
    }
    settings = settings.model_copy(
        update={"evaluate": settings.evaluate.model_copy(update={"external": external})}
    )
    setup = Setup(cohort, settings.method, None, Work(scratch, threads))
    ready = get_ready(setup, final_split(cohort, settings.sampling), settings, {})
    features = len(ready.data.features.features)
    for name, theirs in ready.external.items():
        shared = features - len(theirs.overlap["absent"])
        yield (
            f"External cohort {name}: {len(theirs.patients):,} patients. It has {shared:,} of the "
            f"{features:,} training features.{_renamed(theirs.overlap['matches'])}"
        )
    yield from (f"External cohort {name}: {LATER}" for name in on_server)
    if (found := ready.candidates) is not None:
        if settings.gp.candidates:
            known, given = found.dropna(subset="feature")["name"].nunique(), found["name"].nunique()
            yield f"gp.candidates: {known:,} of {given:,} names can be searched.{_renamed(inexact(found))}"
        yield f"The search is limited to {found['feature'].nunique():,} of the {features:,} features."
    if (prior := ready.prior) is not None:
        prior = prior[prior["feature"].isin(ready.data.features.features)]
        yield (
            f"prior: {len(prior):,} of the {features:,} features have a z-score, from "
            f"{prior['name'].nunique():,} of its genes.{_renamed(inexact(prior))} It shows no sign of having "
            "seen these patients."
        )
    if ready.given:
        yield f"evaluate.given: {_held(ready.given['names'])}.{_renamed(ready.given['matches'])}"
    if ready.gene_sets is not None:
        sizes = sizes_of(ready.gene_sets)
        yield (
            f"evaluate.gene_sets: {(sizes >= FEWEST_GENES).sum():,} of {len(sizes):,} sets have the "
            f"{FEWEST_GENES} genes in the data that a test needs."
        )


def _held(names: dict[str, Any]) -> str:
    """The lists that lack the most come first."""
    found = [(name, own["listed"] - len(own["absent"]), own["listed"]) for name, own in names.items()]
    lacking = sorted((own for own in found if own[1] < own[2]), key=lambda own: own[1] / own[2])
    counts = [f"{held:,} of the {count:,} genes of {name}" for name, held, count in lacking[:3]]
    more = f"; {len(lacking) - 3} more lists lack some" * (len(lacking) > 3)
    return f"the data hold {', '.join(counts)}{more}" if lacking else "every input was found"


def _renamed(matches: list[dict[str, str]]) -> str:
    pairs = [f"{match['name']} = {match['feature']}" for match in matches]
    return f" Under another name: {listed(pairs, 3)}." if pairs else ""
