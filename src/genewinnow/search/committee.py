"""The committee: the ridge, its non-linear terms, and a vote of the first pass's tile winners."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import softmax

from genewinnow.backends import Backend
from genewinnow.config.search import Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.curve import inner_folds
from genewinnow.model.formula import Formula, Operation, to_text
from genewinnow.model.signature import Signature
from genewinnow.model.votes import NO_VOTE, Vote
from genewinnow.search.blend import Blend, threshold
from genewinnow.search.gp.simplify import simplify
from genewinnow.search.passes import evolve, last_generation, likeliest_inputs
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.stats.likelihood import fit
from genewinnow.wording import counted

ENOUGH_MEMBERS = 3000
# The log hazard ratio between a unanimous vote for poor and one for good: what is expected, and considered.
USUAL_WEIGHT, WEIGHTS = 1.0, np.arange(0.05, 6, 0.05)
LEVELS, OUTLYING = 40, 0.25  # so many levels of a term, which leave out this percentage at each end
VOTE_STREAM = 2**32  # in place of a pass number


def committee_model(blend: Blend, members: Sequence[str], vote_weight: float) -> Signature:
    """Its score is a share of votes plus a weighted sum. A term votes on which of its levels are passed."""
    ridge, training = blend.ridge, blend.ridge.space.training
    ranges = np.percentile(blend.term_values, [OUTLYING, 100 - OUTLYING], axis=1).T.reshape(-1, 2)
    spans = np.abs(ridge.term_weights) * np.diff(ranges)[:, 0]
    span = vote_weight + spans.sum() or 1.0  # of the log hazard, from no vote for poor to all
    seats = max(len(members), ENOUGH_MEMBERS) / span if blend.terms else len(members) / (vote_weight or 1)
    general = [members[i] for i in np.linspace(0, len(members) - 1, round(seats * vote_weight), dtype=int)]
    levels = [
        text
        for term, weight, (low, high), own in zip(blend.terms, ridge.term_weights, ranges, spans, strict=True)
        for text in _level_votes(term.formula, weight, low, high) * max(1, round(seats * own / LEVELS))
    ]
    vote, weights = Vote(general + levels or [NO_VOTE]), ridge.weights / ridge.screen.spreads / span
    linear = {
        name: float(f"{weight:.4g}") for name, weight in zip(blend.features, weights.tolist(), strict=True)
    }

    # The vote is taken to overfit as the ridge does.
    swing = vote_weight * Vote(general).share(training).std() if general else 0.0
    optimism = ridge.optimism * (1 + swing / max(ridge.scores.std(), 1e-9))
    scores = vote.share(training) + weights @ training.values[ridge.screen.rows] - optimism / span
    voters = min(len(general), len(members))
    details = blend.details({"used by the committee": len(blend.features.union(vote.inputs, sort=False))})
    details |= {
        "vote_weight": vote_weight,
        "blend": f"The committee adds a ridge {blend.objective.loss.name} regression on "
        f"{counted(len(linear), 'feature')} to the vote of {counted(voters, 'evolved program')}.",
    }
    return Signature(
        "committee", vote.formulas, threshold(scores, blend.objective), True, linear, details=details
    )


def general_members(winners: pd.DataFrame) -> Vote:
    """The last generation's winners. A small search has too few for a steady vote, so earlier ones join."""
    generations = max(1, ENOUGH_MEMBERS // len(last_generation(winners)))
    is_recent = winners["generation"] > winners["generation"].max() - generations
    return Vote(winners.loc[is_recent, "formula"].tolist())


def earned_weight(blend: Blend, plan: Plan, backend: Backend) -> float:
    """The vote's posterior mean beside the ridge, from small searches' votes on patients they did not see."""
    space, objective, parameters = blend.ridge.space, blend.objective, plan.resized(QUICK_BUDGET).parameters
    training, votes = space.training, np.zeros(len(objective.outcome))
    for number, mask in enumerate(inner_folds(objective.outcome, plan.seed), start=1):
        known, residuals = objective[mask], np.zeros(len(mask))
        if not known.residuals.any():
            continue
        residuals[mask] = known.residuals
        inputs = likeliest_inputs(training, space.spreads, residuals, parameters)
        part = FeatureMatrix(inputs.values[:, mask], inputs.features, inputs.samples[mask])
        shares = general_members(
            evolve(part, known, parameters, backend, plan.seed, VOTE_STREAM, [number])
        ).share(inputs)
        votes[~mask] = shares[~mask] - shares[mask].mean()
    # A normal approximation, about the best slope of the ridge's left-out scores.
    columns, loss = np.array([blend.ridge.left_out_scores, votes]), objective.loss
    alone = fit(columns[:1], loss, 1 / len(votes)).weights @ columns[:1]
    (own, shared), (_, information) = len(votes) * loss.curvature(alone, columns)
    information -= shared**2 / (own + 1)
    log_chances = WEIGHTS * (votes @ loss.residuals(alone) - 1 / USUAL_WEIGHT) - information * WEIGHTS**2 / 2
    return round(float(softmax(log_chances) @ WEIGHTS), 2)


def _level_votes(formula: Formula, weight: float, low: float, high: float) -> list[str]:
    sides = [(formula, float(f"{level:.3g}")) for level in np.linspace(low, high, 2 * LEVELS + 1)[1::2]]
    return [to_text(simplify(Operation("-", *(both if weight > 0 else both[::-1])))) for both in sides]
