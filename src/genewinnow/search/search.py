"""A whole search: the passes, then the models. The workflow runs the final models' passes as jobs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.search import MODEL_NAMES, SIZES, WITHOUT_GP, WITHOUT_PRIOR, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.signature import Signature
from genewinnow.model.votes import Vote
from genewinnow.search.committee import Blend, committee_model, general_members
from genewinnow.search.compact import compact_model
from genewinnow.search.objective import Objective
from genewinnow.search.pairs import interacting_pairs
from genewinnow.search.paper import paper_model
from genewinnow.search.passes import count_uses, evolve, kept_features, last_generation
from genewinnow.search.ridge import Pair, affordable_features
from genewinnow.search.screen import Screen, largest, spread_and_association
from genewinnow.search.stages import stages_of

# The most features of the ridge, and the most multiply-adds of its fit.
FULL_RIDGE, QUICK_RIDGE = (10_000, 1e10), (3000, 3e8)
PROGRAMS_AN_INPUT = 4
FAVOURITES = 200  # of the winners' features, which the ridge weighs however little they vary


@dataclass(frozen=True)
class Search:
    signatures: dict[str, Signature]
    usage: list[pd.DataFrame]  # for each pass: feature, uses, kept
    pairs: Sequence[Pair]
    variants: dict[str, Signature]  # `compact` by its most inputs, and the headline model without a part


def search(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str] = MODEL_NAMES,
    pairs: Sequence[Pair] | None = None,
    winners: Sequence[pd.DataFrame] | None = None,
) -> Search:
    """The models in `names`. Interacting pairs, and each stage's winners, are found unless they are given."""
    usage: list[pd.DataFrame] = []
    if winners is None:
        winners, usage = _winnow(training, objective, plan, backend)
    if pairs is None:
        pairs = interacting_pairs(training, objective, backend) if plan.models.interactions else []
    size = affordable_features(len(training.samples), *FULL_RIDGE)
    members = general_members(winners[0])
    screen = Screen.of(training, objective, size, chain(members.most_used(FAVOURITES), *pairs))
    found = _signatures(members, winners[-1], training, screen, objective, plan, pairs, names)
    blend = Blend.of(members, training, screen, objective, pairs)
    variants = {str(size): compact_model(blend, size) for size in SIZES}
    variants |= dict.fromkeys([WITHOUT_PRIOR, WITHOUT_GP], variants["8"])
    return Search(found, usage, pairs, variants)


def quick_search(
    training: FeatureMatrix,
    objective: Objective,
    plan: Plan,
    backend: Backend,
    names: Collection[str],
    pairs: Sequence[Pair] = (),
) -> dict[str, Signature]:
    """The small search of permutations and inner folds: on screened features, with no scan for pairs."""
    size = affordable_features(len(training.samples), *QUICK_RIDGE)
    screen = Screen.of(training, objective, size, chain(*pairs))
    # Few enough inputs that the small population tries each several times.
    association = spread_and_association(screen.matrix.values, objective.residuals)[1]
    likeliest = np.sort(largest(association + 1e-9, max(1, plan.parameters.cells // PROGRAMS_AN_INPUT)))
    inputs = screen.matrix.select(screen.matrix.features[likeliest])
    winners, _ = _winnow(inputs, objective, plan, backend, stages=None if "paper" in names else 1)
    return _signatures(
        general_members(winners[0]), winners[-1], inputs, screen, objective, plan, pairs, names
    )


def _winnow(
    inputs: FeatureMatrix, objective: Objective, plan: Plan, backend: Backend, stages: int | None = None
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    """The winners of all stages, or of the first few, and the usage tables that led from one to the next."""
    winners: list[pd.DataFrame] = []
    usage, sequence = [], stages_of(plan.passes)[:stages]
    for stage in sequence:
        runs = range(1, stage.rule.runs + 1)
        winners.append(evolve(inputs, objective, plan.parameters, backend, plan.seed, stage.number, runs))
        if stage is not sequence[-1]:
            usage.append(count_uses(winners[-1], stage))
            inputs = inputs.select(kept_features(usage[-1]))
    return winners, usage


def _signatures(
    members: Vote,
    final_winners: pd.DataFrame,
    training: FeatureMatrix,
    screen: Screen,
    objective: Objective,
    plan: Plan,
    pairs: Sequence[Pair],
    names: Collection[str],
) -> dict[str, Signature]:
    blend = cache(lambda: Blend.of(members, training, screen, objective, pairs))
    builders = {
        "paper": lambda: paper_model(last_generation(final_winners), training, plan.models.paper_tolerance),
        "committee": lambda: committee_model(blend(), plan),
        "compact": lambda: compact_model(blend(), plan.models.fixed_inputs),
    }
    return {name: build() for name, build in builders.items() if name in names}
