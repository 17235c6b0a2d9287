"""The headline model against each baseline and given model, on the same pairs of held-out patients."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t as student

from genewinnow.config.search import CLINICAL, COMBINED, MODEL_NAMES
from genewinnow.stats.concordance import Concordance
from genewinnow.validation.patients import concordance
from genewinnow.wording import listed

FEWEST_TO_COMPARE = 5  # patients on either side of the pairs; with fewer, the standard error is mere noise
MOST_NAMED = 4
OURS = (*MODEL_NAMES, CLINICAL, COMBINED)


class Difference(NamedTuple):
    difference: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    result: str = "too few"


def paired_difference(pairs: Concordance, ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Our C-index less theirs, with a 95% interval, a two-sided p and the result in one word."""
    difference = pairs.index(ours) - pairs.index(theirs)
    if pairs.smaller_side < FEWEST_TO_COMPARE:
        return Difference(difference)
    error = float(np.linalg.norm(pairs.influence(ours) - pairs.influence(theirs)))
    freedom = pairs.smaller_side - 1
    reach = student.ppf(0.975, freedom) * error
    p = 2 * student.sf(abs(difference) / error, freedom) if error else float(difference == 0)
    result = "unclear" if p >= 0.05 else "better" if difference > 0 else "worse"
    return Difference(difference, difference - reach, difference + reach, p, result)


def compare_with_baselines(
    held_out: pd.DataFrame, unseen: pd.DataFrame, titles: Mapping[str, str]
) -> pd.DataFrame:
    """`held_out` has the headline's scores, and `unseen` the predictions of all models.

    `titles` names the baselines. Any other model that is not ours was given, and its title is its name.
    """
    pairs, keys, rows = concordance(held_out), ["sample", *["repeat"] * ("repeat" in held_out)], []
    scores = dict(list(unseen[[*keys, "score"]].groupby(unseen["model"].to_numpy(), sort=False)))
    given = {name: name for name in scores if name not in (*OURS, *titles, *held_out["model"].unique())}
    for model, title in {**titles, **given}.items():
        theirs = held_out[keys].merge(scores.get(model, unseen[:0]), "left", keys)["score"]
        rows.append(
            (model, title, *paired_difference(pairs, held_out["score"].to_numpy(), theirs.to_numpy()))
        )
    return pd.DataFrame(rows, columns=["model", "title", *Difference._fields])


def is_given(comparisons: pd.DataFrame) -> pd.Series:
    return comparisons["title"] == comparisons.get("model")


def in_words(comparisons: pd.DataFrame, of_baselines: Callable[[pd.DataFrame], str]) -> str:
    """What `of_baselines` says of theirs, and then a sentence that names the given models."""
    given, words = comparisons[is_given(comparisons)], of_baselines(comparisons[~is_given(comparisons)])
    clauses = [
        f"{verb} {_named(own)}"
        for result, verb in (
            ("better", "beats"),
            ("worse", "does worse than"),
            ("unclear", "cannot be told apart from"),
        )
        if len(own := given[given["result"] == result])
    ]
    return f"{words} Of the given signatures, it {'; it '.join(clauses)}." if clauses else words


def _named(given: pd.DataFrame) -> str:
    """Of many, the strongest."""
    names = given.sort_values("difference", kind="stable")["title"].tolist()
    return listed(names if len(names) <= MOST_NAMED else [names[0], f"{len(names) - 1} others"])


def compare_with_random(c_index: float, random: np.ndarray) -> dict[str, float]:
    """`p` is the share of random signatures that do as well, counting ours among them."""
    low, median, high = np.quantile(random, [0.025, 0.5, 0.975])
    as_good = int(np.sum(~(random < c_index)))
    p = (1 + as_good) / (1 + len(random))
    return {"count": len(random), "as_good": as_good, "p": p, "median": median, "low": low, "high": high}
