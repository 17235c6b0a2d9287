"""The limits within which a model scores a sample. `prepare/soundness.py` applies them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.signature import Signature
from genewinnow.prepare.likeness import SMALL_LEVEL, limits_of
from genewinnow.prepare.soundness import FEWEST_ALIKE, FEWEST_IN_PANEL, WILD, Checks, Limits, level_of

MOST_LOST = 0.05  # of the weight of a committee or a long formula; its score then shrinks by about as much
MOST_ALL_NEEDED = 32  # inputs; a longer formula can spare its lightest
MOST_BLANK = 0.5  # of the weight, whatever the training samples lacked
MARGIN, LEAST_MARGIN = 1.0, 2.0  # beyond an input's training range: in such ranges, and in log2 units
NEVER_ZERO = 4  # standard deviations above 0, from which a 0 is a code for a missing value
WILD_RANGES = 3  # times the widest training range, if that is more than WILD
ASSUMED_RANGE = 4  # standard deviations around the mean, for a model that stores no ranges
ASSUMED_CORRELATION = 0.5  # among its inputs
FAR_INPUTS = 4  # standard deviations of the inputs' level
UNSURE_SHARE = 0.005  # of sound samples with only the inputs, who get no call as they might be shifted


class Usual(NamedTuple):
    """What the training samples show of a model's inputs taken together."""

    level: Limits | None
    most_blank: float


def with_usual(signature: Signature, features: FeatureMatrix, training: np.ndarray) -> Signature:
    """`training` are the places of the training samples among the prepared `features`."""
    is_matrix = signature.preparer is not None and signature.preparer.kind in ("matrix", "counts")
    if not (is_matrix and signature.inputs and pd.Index(signature.inputs).isin(features.features).all()):
        return signature
    checks, inputs = checks_of(signature), features.select(signature.inputs)
    inputs = inputs.select(samples=features.samples[training])
    gaps, sd, level = (inputs.values == 0) & np.array(checks.gappy)[:, None], np.array(checks.sd), None
    most_blank = min(round(float(np.max(checks.weight @ gaps)) + 1e-6, 6), MOST_BLANK)
    if checks.level:
        known = [(own, ~lacks) for own, lacks in zip(inputs.values.T, gaps.T, strict=True) if not lacks.all()]
        levels = np.array([level_of(own[there], sd[there])[0] for own, there in known])
        level = limits_of(levels, SMALL_LEVEL * float(np.median(sd)))
        level = level._replace(far=max(level.usual, round(FAR_INPUTS * level.sd, 6)))
        if checks.panel and not signature.is_vote:  # the run's own samples come with their panel
            level = level._replace(usual=min(level.usual, _doubt_from(signature, inputs, level.sd)))
    return replace(signature, usual=Usual(level, most_blank))


def checks_of(signature: Signature) -> Checks:
    assert signature.preparer is not None
    given, usual = signature.preparer.select(signature.inputs).expected(), signature.usual
    table = given.training
    mean, sd = table["mean"], table["sd"].clip(lower=1e-6)
    low, high = table.get("low", mean - ASSUMED_RANGE * sd), table.get("high", mean + ASSUMED_RANGE * sd)
    margin = np.maximum(MARGIN * (high - low), LEAST_MARGIN)
    never_zero = (low > 0) & (mean > NEVER_ZERO * sd) & ("low" in table)
    lowest = (low - margin).mask(never_zero, np.maximum(low - margin, np.minimum(low / 2, 1e-3)))
    shares = _shares(signature, sd)
    level, most_lost = None, 0.0 if shares is None else MOST_LOST
    if given.has_level and len(table) >= FEWEST_ALIKE:
        spread = float(sd.mean() * np.sqrt(ASSUMED_CORRELATION + (1 - ASSUMED_CORRELATION) / len(table)))
        level = usual.level if usual else Limits(0.0, spread, 3 * spread, FAR_INPUTS * spread)
    return Checks(
        inputs=signature.inputs,
        mean=mean.tolist(),
        sd=sd.tolist(),
        low=lowest.tolist(),
        high=(high + margin).tolist(),
        weight=[1 / len(sd) for _ in sd] if shares is None else shares.tolist(),
        gappy=(table.get("missing", 0 * sd) > 0).tolist(),
        most_lost=most_lost,
        most_blank=max(most_lost, usual.most_blank if usual else MOST_BLANK),
        fewest_alike=FEWEST_ALIKE,
        wild=float(np.max(WILD_RANGES * (high - low).to_numpy(), initial=WILD)),
        log2=given.log2,
        lowest=given.lowest,
        least=given.least,
        level=level,
        panel=given.panel,
        depth=given.depth,
    )


def gross_only(checks: Checks) -> Checks:
    """For callers that cannot go without one sample's score, and so must almost never refuse a sound one."""
    mean, panel = np.array(checks.mean), checks.panel
    low, high = (mean + 3 * (np.array(limit) - mean) for limit in (checks.low, checks.high))
    if panel:
        levels = {name: getattr(panel, name) for name in ("level", "rough_level")}
        shapes = {name: getattr(panel, name) for name in ("slope", "rough_slope", "spread")}
        panel = panel._replace(
            **{
                name: own._replace(sd=0.0, usual=1.4 * own.far, far=1.4 * own.far)
                for name, own in levels.items()
            },
            **{name: own._replace(usual=own.far, far=2 * own.far) for name, own in shapes.items()},
        )
    of_inputs = checks.level and checks.level._replace(usual=2 * checks.level.far, far=2 * checks.level.far)
    return checks._replace(
        low=low.tolist(), high=high.tolist(), panel=panel, level=of_inputs, fewest_alike=FEWEST_IN_PANEL
    )


def _shares(signature: Signature, sd: pd.Series) -> pd.Series | None:
    """Each input's share of the model, unless it needs them all.

    A committee's inputs count by their places in the vote and their terms in the sum, half each.
    """
    if not signature.is_vote:
        effects = _effects(signature, sd) if len(sd) > MOST_ALL_NEEDED else 0 * sd
        return effects / total if 0 < (total := effects.sum(skipna=False)) < np.inf else None
    votes = pd.Series(signature.vote.uses, signature.vote.inputs, float).reindex(sd.index, fill_value=0)
    terms = pd.Series(signature.linear, dtype=float).reindex(sd.index, fill_value=0).abs() * sd
    both = votes / (votes.sum() or 1) + terms / (terms.sum() or 1)
    return both / (both.sum() or 1)


def _effects(signature: Signature, sd: pd.Series) -> pd.Series:
    """How far the score moves when an input is taken as average, in patients who are an SD off in each."""
    count, patients = len(sd), 16
    sides = np.random.RandomState(0).choice([-1, 1], (count, 1, patients))  # its stream never changes
    kept = 1 - np.eye(count, count + 1, 1)  # all inputs, and then all but each
    values = (sd.to_numpy()[:, None, None] * sides * kept[:, :, None]).reshape(count, -1)
    matrix = FeatureMatrix(values, sd.index, pd.RangeIndex(values.shape[1]))
    with np.errstate(all="ignore"):
        whole, *without = signature.gene_score(matrix).reshape(-1, patients)
        return pd.Series(np.sqrt(np.mean((without - whole) ** 2, axis=1)), sd.index)


def _doubt_from(signature: Signature, inputs: FeatureMatrix, sd: float) -> float:
    """The level beyond which UNSURE_SHARE of sound samples lie and have a call that depends on it.

    If a shift of z standard deviations changes z * f of the calls, that share is 2 f times the density.
    """
    scores, *shifted = (
        signature.gene_score(replace(inputs, values=inputs.values + np.float32(z * sd))) for z in (0, -2, 2)
    )
    middle = np.median(np.nan_to_num(scores))
    changed = np.mean([(scores >= middle) != (other >= middle) for other in shifted])
    ratio = changed / (UNSURE_SHARE * np.sqrt(2 * np.pi))
    return round(sd * float(np.sqrt(2 * np.log(max(ratio, 2)))), 6)
