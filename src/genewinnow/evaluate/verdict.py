"""Is there a signal in unseen patients, does it add to the clinical columns, and beat the baselines?"""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.special import ndtr

from genewinnow.data.outcome import Outcome
from genewinnow.evaluate.estimate import Estimate, Z, interval
from genewinnow.evaluate.patients import by_repeat, concordance, has_times, is_cross_validated
from genewinnow.evaluate.permutation import ADDED_VALUE, SIGNAL, added_value
from genewinnow.wording import counted, listed, p_value

LEVEL = 0.05
FEWEST_FOR_COMFORT = 10
MOST_NAMED = 4


def signal_p(held_out: pd.DataFrame, permuted: Mapping[str, float], seed: int = 1) -> float:
    """`permuted` holds the p-values of a cross-validation's permutation tests, if there were any."""
    pairs = concordance(held_out)
    if not is_cross_validated(held_out):
        return pairs.p_value(held_out["score"], seed)
    if SIGNAL in permuted:
        return permuted[SIGNAL]
    c_index = pairs.estimate(held_out["score"])
    return float(ndtr((0.5 - c_index.value) * Z / max(c_index.value - c_index.low, 1e-9)))


def added_value_p(held_out: pd.DataFrame, covariates: pd.DataFrame, permuted: Mapping[str, float]) -> float:
    """One-sided, for the headline score beside the clinical columns."""
    if ADDED_VALUE in permuted:
        return permuted[ADDED_VALUE]
    patients = by_repeat(held_out)[0]
    clinical = covariates.loc[patients["sample"]].to_numpy(float).T
    z = added_value(Outcome.of(patients), clinical, patients["scaled_score"].to_numpy())
    return float(ndtr(-z / concordance(held_out).widening))


def decide(
    model: str, held_out: pd.DataFrame, p: float, comparisons: pd.DataFrame, random: Mapping[str, float]
) -> dict[str, Any]:
    """The content of verdict.json. `comparisons` has a title and a result for each baseline."""
    pairs, once = concordance(held_out), by_repeat(held_out)[0]
    c_index = pairs.estimate(held_out["score"])
    signal = p <= LEVEL and c_index.value > 0.5  # a permutation test judges a smaller search
    beats = signal and (comparisons["result"] == "better").all() and random["p"] <= LEVEL
    events = int(once["event" if has_times(once) else "label"].sum())
    noun = "event" if has_times(once) else "poor outcome"
    kind = "cross-validated patient" if is_cross_validated(once) else "held-out patient"
    return {
        "signal": bool(signal),
        "reason": _reason(model, f"{counted(len(once), kind)} ({counted(events, noun)})", c_index, p, signal),
        "beats_baselines": bool(beats),
        "baselines_reason": f"{_against_baselines(comparisons)} {_against_random(random)}",
        "warnings": _warnings(once, pairs.smaller_side),
        "model": model,
        "patients": len(once),
        "events": events,
        "c_index": {"value": c_index.value, "low": c_index.low, "high": c_index.high},
        "p": p,
        "random_signatures": dict(random),
    }


def decide_added_value(gain: Estimate, p: float, columns: list[str]) -> dict[str, Any]:
    """`gain` is the combined model's C-index less the clinical model's."""
    adds, what = bool(p <= LEVEL and gain.value > 0), f"the clinical columns ({listed(columns)})"
    test = f"The test of added value gives a one-sided p {p_value(p)}"
    change = f"with the genes the C-index changes by {interval(gain, '+.3f')}"
    claim, link = "add" if adds else "are not shown to add", "but" if p <= LEVEL and not adds else "and"
    reason = f"The genes {claim} to {what}. {test}, {link} {change}."
    return {"adds": adds, "reason": reason, "p": p, "value": gain.value, "low": gain.low, "high": gain.high}


def _reason(model: str, who: str, c_index: Estimate, p: float, signal: bool) -> str:
    if math.isnan(c_index.value):
        return f"No signal can be shown: among {who}, {c_index.note}."
    found = f"In {who}, the {model} model has a C-index of {interval(c_index)}"
    test = f"(one-sided p {p_value(p)})"
    if not signal:
        return f"{found}, which is not clearly above the 0.5 of guessing {test}. A weak signal may be missed."
    narrow = " The margin is narrow: the two-sided 95% interval includes 0.5." if c_index.low <= 0.5 else ""
    return f"{found}, which is above the 0.5 of guessing {test}.{narrow}"


def too_few_permutations(count: int) -> list[str]:
    needed = math.ceil(1 / LEVEL) - 1
    return [
        f"{counted(count, 'permutation')} cannot show a signal; evaluate.permutations needs {needed}."
    ] * (count < needed)


def _against_baselines(comparisons: pd.DataFrame) -> str:
    if (comparisons["result"] == "too few").any():
        return "There are too few tested patients to compare it with the baselines."
    sentences = []
    for result, opening in (
        ("better", "It beats"),
        ("worse", "It does worse than"),
        ("unclear", "It cannot be told apart from"),
    ):
        titles = comparisons.loc[comparisons["result"] == result, "title"].tolist()
        if len(titles) == len(comparisons):
            sentences.append(
                f"{opening} {'any' if result == 'unclear' else 'all'} of the {len(titles)} baselines."
            )
        elif len(titles) > MOST_NAMED and result == "unclear":
            sentences.append(f"{opening} the other {len(titles)} baselines.")
        elif titles:
            sentences.append(f"{opening} {listed(titles)}.")
    return " ".join(sentences)


def _against_random(random: Mapping[str, float]) -> str:
    what = "signatures of its size"
    if random["count"] > 1 and random["low"] == random["high"]:  # as when it uses every feature
        return "Random signatures of its size all do the same, so they tell nothing."
    if size := random.get("set_size"):
        what = f"sets of {counted(size, 'feature')}, as many as the candidates"
    return f"Of {random['count']:,} random {what}, {random['as_good'] or 'none'} did as well."


def _warnings(held_out: pd.DataFrame, smaller_side: int) -> list[str]:
    found = []
    if smaller_side < FEWEST_FOR_COMFORT:
        found.append(
            f"The cohort is too small for a firm answer, which needs {FEWEST_FOR_COMFORT} tested patients "
            f"with each outcome. The rarer outcome has {smaller_side}."
        )
    if undefined := int((held_out["risk"] == "undefined").sum()):
        found.append(
            f"The formula is undefined for {counted(undefined, 'tested patient')}. They take the middle "
            "rank in the C-index, count as wrong in accuracies, and are in neither risk group."
        )
    return found
