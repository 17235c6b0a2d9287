"""The headline model against each baseline, on the same pairs of held-out patients."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t as student

from genewinnow.evaluate.metrics import Concordance
from genewinnow.evaluate.patients import concordance

FEWEST_TO_COMPARE = 5  # patients on either side of the pairs; with fewer, the standard error is mere noise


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
    held_out: pd.DataFrame, baselines: pd.DataFrame, titles: Mapping[str, str]
) -> pd.DataFrame:
    """`held_out` has the headline's scores, and `baselines` has predictions of the models in `titles`."""
    pairs, keys, rows = concordance(held_out), ["sample", *["repeat"] * ("repeat" in held_out)], []
    for model, title in titles.items():
        theirs = held_out[keys].merge(baselines[baselines["model"] == model], "left", keys)["score"]
        rows.append(
            (model, title, *paired_difference(pairs, held_out["score"].to_numpy(), theirs.to_numpy()))
        )
    return pd.DataFrame(rows, columns=["model", "title", *Difference._fields])


def compare_with_random(c_index: float, random: np.ndarray) -> dict[str, float]:
    """`p` is the share of random signatures that do as well, counting ours among them."""
    low, median, high = np.quantile(random, [0.025, 0.5, 0.975])
    as_good = int(np.sum(~(random < c_index)))
    p = (1 + as_good) / (1 + len(random))
    return {"count": len(random), "as_good": as_good, "p": p, "median": median, "low": low, "high": high}
