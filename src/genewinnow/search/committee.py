"""The committee: a vote of the first pass's tile winners, blended with a ridge regression."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genewinnow.backends import Cpu
from genewinnow.config.search import Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.formula import Operation, to_text
from genewinnow.model.signature import Signature
from genewinnow.model.votes import Vote
from genewinnow.search.gp.simplify import simplify
from genewinnow.search.objective import Objective
from genewinnow.search.passes import evolve, last_generation
from genewinnow.search.ridge import Pair, Ridge, fit_ridge
from genewinnow.search.screen import Screen
from genewinnow.wording import counted

log = logging.getLogger(__name__)

ENOUGH_MEMBERS = 3000
VOTE_WEIGHT = 2.0  # the log hazard ratio between a unanimous vote for poor and one for good
SPECIALIST_TILE, MOST_SPECIALIST_TILES_A_SIDE = 12, 12
LEVELS, REACH = 40, 3  # so many levels of a product, within so many deviations of its mean
MOST_SEATS = 5  # of one product, for each general member
SPECIALIST_STREAM = 2**32  # in place of a pass number


@dataclass(frozen=True)
class Blend:
    """What the committee knows of the training patients. Both it and the compact model are made from this."""

    members: Vote
    votes: np.ndarray  # the share of the members that votes poor
    ridge: Ridge
    screen: Screen
    pairs: Sequence[Pair]
    objective: Objective

    @classmethod
    def of(
        cls,
        members: Vote,
        training: FeatureMatrix,
        screen: Screen,
        objective: Objective,
        pairs: Sequence[Pair],
    ) -> "Blend":
        ridge = fit_ridge(screen, objective, pairs)
        return cls(members, members.share(training), ridge, screen, pairs, objective)

    @cached_property
    def dense_scores(self) -> np.ndarray:
        """Log hazards from the vote and the ridge's dense part."""
        return VOTE_WEIGHT * (self.votes - self.votes.mean()) + self.ridge.dense @ self.ridge.terms

    @cached_property
    def optimism(self) -> np.ndarray:
        """How far each patient's own outcome moved those. The vote is taken to overfit as the ridge does."""
        linear = (self.ridge.weights @ self.ridge.terms).std()
        return self.ridge.optimism * (1 + VOTE_WEIGHT * self.votes.std() / max(linear, 1e-9))

    @cached_property
    def funnel(self) -> list[list[str | int]]:
        inputs = self.screen.matrix.features.union(self.members.inputs, sort=False)
        return [["all features", self.screen.among], ["used by the committee", len(inputs)]]


def committee_model(blend: Blend, plan: Plan) -> Signature:
    ridge, screened = blend.ridge, blend.screen.matrix
    members, ballots, features = (
        list(blend.members.formulas),
        len(blend.members) * blend.votes,
        len(screened.features),
    )
    for number, pair in enumerate(blend.pairs):
        log.info("%s and %s interact: programs evolved on them alone join the committee", *pair)
        joining = specialists(blend, number, plan) + product_votes(blend, number)
        members, ballots = members + joining, ballots + len(joining) * Vote(joining).share(screened)
    scale = len(blend.members) / len(members) / VOTE_WEIGHT  # from log hazards to shares of the vote
    weights = scale * (ridge.weights / ridge.spreads)[:features]
    rounded = [float(f"{weight:.4g}") for weight in weights.tolist()]
    linear = dict(zip(screened.features.tolist(), rounded, strict=True))
    kind = blend.objective.loss.name
    details = {
        "interacting_pairs": [list(pair) for pair in blend.pairs],
        "blend": f"The committee adds a ridge {kind} regression on {counted(features, 'feature')} to "
        f"the vote of {counted(len(blend.members), 'evolved program')}.",
        "funnel": blend.funnel,
    }
    scores = ballots / len(members) + weights @ screened.values - scale * blend.optimism
    return Signature("committee", members, threshold(scores, blend.objective), True, linear, details=details)


def threshold(scores: np.ndarray, objective: Objective) -> float:
    """Half way between the two classes' means or, with times, the median."""
    poor = objective.outcome.event
    middle = (scores[poor].mean() + scores[~poor].mean()) / 2 if objective.outcome.time is None else None
    return round(float(np.median(scores) if middle is None else middle), 4) + 0.0  # never -0


def general_members(winners: pd.DataFrame) -> Vote:
    """The last generation's winners. A small search has too few for a steady vote, so earlier ones join."""
    generations = max(1, ENOUGH_MEMBERS // len(last_generation(winners)))
    is_recent = winners["generation"] > winners["generation"].max() - generations
    return Vote(winners.loc[is_recent, "formula"].tolist())


def specialists(blend: Blend, number: int, plan: Plan) -> list[str]:
    """Programs evolved on one pair alone. They can follow an interaction that is no plain product."""
    pair = blend.screen.matrix.select(blend.pairs[number])
    tiles = min(MOST_SPECIALIST_TILES_A_SIDE, max(1, math.isqrt(len(blend.members) // 8)))
    parameters = replace(plan.parameters, grid=(tiles * SPECIALIST_TILE,) * 2, tile=SPECIALIST_TILE)
    winners = evolve(pair, blend.objective, parameters, Cpu(), plan.seed, SPECIALIST_STREAM, [number + 1])
    return last_generation(winners)["formula"].tolist()


def product_votes(blend: Blend, number: int) -> list[str]:
    """The ridge's term for one pair as a vote: a member asks whether the product passes a level."""
    term, pair = number - len(blend.pairs), blend.pairs[number]
    weight, product = blend.ridge.sparse[term], blend.screen.matrix.select(pair).values.prod(0, float)
    levels = product.mean() + blend.ridge.spreads[term] * np.linspace(-REACH, REACH, LEVELS)
    sides = [(Operation("*", *pair), float(f"{level:.3g}")) for level in levels]
    members = [to_text(simplify(Operation("-", *(both if weight > 0 else both[::-1])))) for both in sides]
    seats = len(blend.members) * min(MOST_SEATS, 2 * REACH * abs(weight) / VOTE_WEIGHT)
    return members * max(1, round(seats / LEVELS))
