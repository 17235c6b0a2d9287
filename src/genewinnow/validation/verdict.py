"""Is there a signal in unseen patients, does it add to the clinical columns, and beat the baselines?"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import ndtr

from genewinnow.stats.concordance import SHUFFLES
from genewinnow.stats.intervals import CV_WIDENING, Estimate, Z, interval
from genewinnow.stats.likelihood import score_test
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import LEVEL, NO, TOO_CLOSE, YES
from genewinnow.validation.evidence.comparison import in_words
from genewinnow.validation.patients import by_repeat, concordance, has_times, is_cross_validated
from genewinnow.validation.permutation import ADDED_VALUE, SIGNAL
from genewinnow.wording import counted, listed, p_of_trials

FEWEST_FOR_COMFORT = 10
MOST_NAMED = 4
LEAST_GAIN = 0.005  # in the C-index; less is lost in the rounding, and in the noise of the folds
# With no permutations, one draw of the folds must stand for all. Between these, another might disagree.
ROUGH_YES, ROUGH_NO = 0.025, 0.25


class Finding(NamedTuple):
    """A one-sided test."""

    p: float
    answer: str
    as_good: int | None = None  # of the permutations, if there were any
    permutations: int = 0

    @classmethod
    def of(cls, p: float, patients: pd.DataFrame) -> "Finding":
        """From a formula, or from the exact test of a model that is fixed."""
        yes, no = (ROUGH_YES, ROUGH_NO) if is_cross_validated(patients) else (LEVEL, LEVEL)
        return cls(p, YES if p <= yes else TOO_CLOSE if p <= no else NO)

    def __str__(self) -> str:
        count = f", from {counted(self.permutations, 'permutation')}" * bool(self.permutations)
        return f"one-sided p {p_of_trials(self.p, self.as_good)}{count}"

    def unless(self, is_doubtful: bool) -> str:
        """The answer, where a test of the small search is not enough for a claim."""
        return TOO_CLOSE if is_doubtful and self.answer == YES else self.answer


def signal_test(held_out: pd.DataFrame, permuted: Mapping[str, Finding], seed: int = 1) -> Finding:
    """`permuted` holds a cross-validation's permutation tests, if there were any."""
    pairs = concordance(held_out)
    if not is_cross_validated(held_out):
        found = Finding.of(pairs.p_value(held_out["score"], seed), held_out)
        return found._replace(as_good=0) if found.p == 1 / (SHUFFLES + 1) else found
    if SIGNAL in permuted:
        return permuted[SIGNAL]
    c_index = pairs.estimate(held_out["score"])
    return Finding.of(
        float(ndtr((0.5 - c_index.value) * Z / max(c_index.value - c_index.low, 1e-9))), held_out
    )


def added_value_test(
    held_out: pd.DataFrame, covariates: pd.DataFrame, permuted: Mapping[str, Finding]
) -> Finding:
    """Of the headline score beside the clinical columns."""
    if ADDED_VALUE in permuted:
        return permuted[ADDED_VALUE]
    patients = by_repeat(held_out)[0]
    clinical = covariates.loc[patients["sample"]].to_numpy(float).T
    z = score_test(Outcome.of(patients), clinical, patients["scaled_score"].to_numpy())
    return Finding.of(float(ndtr(-z / (CV_WIDENING if is_cross_validated(held_out) else 1))), held_out)


def decide(
    model: str, held_out: pd.DataFrame, test: Finding, comparisons: pd.DataFrame, random: Mapping[str, float]
) -> dict[str, Any]:
    """The content of verdict.json. `comparisons` has a title and a result for each baseline."""
    pairs, once = concordance(held_out), by_repeat(held_out)[0]
    c_index = pairs.estimate(held_out["score"])
    answer = test.unless(not c_index.value > 0.5)
    beats = answer == YES and (comparisons["result"] == "better").all() and random["p"] <= LEVEL
    events = int(once["event" if has_times(once) else "label"].sum())
    noun = "event" if has_times(once) else "poor outcome"
    kind = "cross-validated patient" if is_cross_validated(once) else "held-out patient"
    return {
        "signal": answer == YES,
        "answer": answer,
        "reason": _reason(
            model, f"{counted(len(once), kind)} ({counted(events, noun)})", c_index, test, answer
        ),
        "beats_baselines": bool(beats),
        "baselines_reason": f"{in_words(comparisons, _against_baselines)} {_against_random(random)}",
        "warnings": _warnings(once, pairs.smaller_side, test),
        "model": model,
        "patients": len(once),
        "events": events,
        "c_index": {"value": c_index.value, "low": c_index.low, "high": c_index.high},
        "p": test.p,
        "permutations": test.permutations,
        "random_signatures": dict(random),
    }


def decide_added_value(gain: Estimate, test: Finding, columns: list[str]) -> dict[str, Any]:
    """`gain` is the combined model's C-index less the clinical model's."""
    answer, what = test.unless(not gain.value >= LEAST_GAIN), f"the clinical columns ({listed(columns)})"
    claim = {
        YES: f"The genes add to {what}.",
        NO: f"The genes are not shown to add to {what}.",
        TOO_CLOSE: f"Whether the genes add to {what} is too close to call.",
    }[answer]
    change = f"With the genes the C-index changes by {interval(gain, '+.3f')}"
    link = "though" if test.p <= LEVEL and not gain.value >= LEAST_GAIN else "and"
    found = {"adds": answer == YES, "answer": answer, "p": test.p, "permutations": test.permutations}
    reason = f"{claim} {change}, {link} the test of added value gives a {test}."
    return found | {"reason": reason, "value": gain.value, "low": gain.low, "high": gain.high}


def _reason(model: str, who: str, c_index: Estimate, test: Finding, answer: str) -> str:
    if math.isnan(c_index.value):
        return f"No signal can be shown: among {who}, {c_index.note}."
    found = f"In {who}, the {model} model has a C-index of {interval(c_index)}"
    if answer == TOO_CLOSE:
        return f"{found}. Whether that is above the 0.5 of guessing is too close to call ({test})."
    if answer == NO:
        return (
            f"{found}, which is not clearly above the 0.5 of guessing ({test}). A weak signal may be missed."
        )
    narrow = " The margin is narrow: the two-sided 95% interval includes 0.5." if c_index.low <= 0.5 else ""
    return f"{found}, which is above the 0.5 of guessing ({test}).{narrow}"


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


def _warnings(held_out: pd.DataFrame, smaller_side: int, test: Finding) -> list[str]:
    found, needed = [], math.ceil(1 / LEVEL) - 1
    if 0 < test.permutations < needed:
        count = counted(test.permutations, "permutation")
        found.append(f"{count} cannot show a signal; evaluate.permutations needs {needed}.")
    if is_cross_validated(held_out) and not test.permutations:
        found.append("evaluate.permutations is 0, so the p-values are approximate.")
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
