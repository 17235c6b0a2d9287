"""A whole search: the passes, then the models. The workflow runs the final models' passes as jobs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.search import MODEL_NAMES, SIZES, WITHOUT_GP, WITHOUT_PRIOR, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.signature import Signature
from genewinnow.search.blend import Blend
from genewinnow.search.committee import committee_model, earned_weight, general_members
from genewinnow.search.compact import compact_models
from genewinnow.search.objective import Objective
from genewinnow.search.paper import paper_model
from genewinnow.search.passes import count_uses, evolve, kept_features, last_generation, likeliest_inputs
from genewinnow.search.space import FULL_RIDGE, QUICK_RIDGE, Space
from genewinnow.search.stages import stages_of
from genewinnow.search.terms.find import find_terms
from genewinnow.search.terms.term import Term

FAVOURITES = 200  # of the winners' features, which the ridge weighs however little they vary


@dataclass(frozen=True)
class Search:
    signatures: dict[str, Signature]
    usage: list[pd.DataFrame]  # for each pass: feature, uses, kept
    terms: Sequence[Term]
    variants: dict[str, Signature]  # `compact` by its most inputs, and the headline model without a part


def search(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str] = MODEL_NAMES,
    winners: Sequence[pd.DataFrame] | None = None,
) -> Search:
    """The models in `names`. Each stage's winners are evolved unless they are given."""
    usage: list[pd.DataFrame] = []
    if winners is None:
        winners, usage = _winnow(training, objective, plan, backend)
    rules, found = plan.models, {}
    if "paper" in names:
        found["paper"] = paper_model(last_generation(winners[-1]), training, rules.paper_tolerance)
    if set(names) <= {"paper"}:
        return Search(found, usage, [], {})

    space, members = Space(training, FULL_RIDGE, objective.prior), general_members(winners[0])
    [likeliest] = space.likeliest([objective.residuals])
    without_gp = Blend.of(space, likeliest, objective)
    terms = find_terms(without_gp.ridge, objective, plan, backend) if rules.interactions else []
    also = np.append(likeliest, training.features.get_indexer(members.most_used(FAVOURITES)))
    blend = Blend.of(space, also, objective, terms)
    vote = members.formulas, earned_weight(blend, plan, backend) if "committee" in names else 0.0

    sized = compact_models(blend, dict.fromkeys([rules.compact_inputs, *SIZES]))
    if "committee" in names:
        found["committee"] = committee_model(blend, *vote)
    if "compact" in names:
        found["compact"] = sized[rules.compact_inputs]
    variants = {str(size): model for size, model in sized.items() if size != "auto"}
    if rules.headline != "paper":
        variants[WITHOUT_GP] = _blended(rules.headline, without_gp, plan)
        if objective.prior is not None:
            unaided = Blend.of(space, also, replace(objective, prior=None), terms)
            variants[WITHOUT_PRIOR] = _blended(rules.headline, unaided, plan, *vote)
    return Search(found, usage, terms, variants)


def quick_search(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str],
    terms: Sequence[Term] = (),
) -> dict[str, Signature]:
    """The small search of inner folds and permutations: a smaller ridge, no vote, and the `terms` given."""
    return next(
        quick_searches(
            Space(training, QUICK_RIDGE, objective.prior), [objective], plan, backend, names, terms
        )
    )


def quick_searches(
    space: Space,
    objectives: Sequence[Objective],
    plan: Plan,
    backend: Backend,
    names: Collection[str],
    terms: Sequence[Term] = (),
) -> Iterator[dict[str, Signature]]:
    """For many outcomes of the same patients."""
    likeliest = space.likeliest([objective.residuals for objective in objectives])
    for objective, also in zip(objectives, likeliest, strict=True):
        found = {}
        if "paper" in names:
            inputs = likeliest_inputs(space.training, space.spreads, objective.residuals, plan.parameters)
            winners = _winnow(inputs, objective, plan, backend)[0][-1]
            found["paper"] = paper_model(last_generation(winners), inputs, plan.models.paper_tolerance)
        if blended := [name for name in MODEL_NAMES if name in names and name != "paper"]:
            blend = Blend.of(space, also, objective, terms)
            found |= {name: _blended(name, blend, plan, balance=False) for name in blended}
        yield found


def terms_of(
    training: FeatureMatrix, objective: Objective, plan: Plan, backend: Backend, level: float
) -> list[Term]:
    """Beside the small search's ridge, with the chance `level` of a false one."""
    space = Space(training, QUICK_RIDGE, objective.prior)
    blend = Blend.of(space, next(space.likeliest([objective.residuals])), objective)
    return find_terms(blend.ridge, objective, plan, backend, level)


def _blended(
    name: str, blend: Blend, plan: Plan, members: Sequence[str] = (), weight: float = 0, balance: bool = True
) -> Signature:
    size = plan.models.compact_inputs
    return (
        compact_models(blend, [size], balance)[size]
        if name == "compact"
        else committee_model(blend, members, weight)
    )


def _winnow(
    inputs: FeatureMatrix, objective: Objective, plan: Plan, backend: Backend
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    """The winners of all stages, and the usage tables that led from one to the next."""
    winners: list[pd.DataFrame] = []
    usage, sequence = [], stages_of(plan.passes)
    for stage in sequence:
        runs = range(1, stage.rule.runs + 1)
        winners.append(evolve(inputs, objective, plan.parameters, backend, plan.seed, stage.number, runs))
        if stage is not sequence[-1]:
            usage.append(count_uses(winners[-1], stage))
            inputs = inputs.select(kept_features(usage[-1]))
    return winners, usage
