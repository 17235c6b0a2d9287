"""Each study's C-index, and their mean by random effects."""

import math

import pandas as pd
from scipy.special import expit, logit

from genewinnow.stats.intervals import Z
from genewinnow.stats.meta_analysis import random_effects
from genewinnow.validation.patients import by_repeat, concordance, has_times, with_outcomes

POOLED = "(pooled)"  # no study can have this name
COLUMNS = ["model", "cohort", "patients", "events", "c_index", "low", "high", "weight"]
COLUMNS += ["tau", "i_squared", "new_low", "new_high"]


def by_study(out_of_fold: pd.DataFrame, split: pd.DataFrame, order: list[str]) -> pd.DataFrame:
    """For each model, a row for each study in that `order`, and the row POOLED. Pooling is of logits."""
    rows = []
    for model, predictions in out_of_fold.groupby("model", sort=False):
        studies = with_outcomes(predictions, split).groupby("cohort")
        table = pd.DataFrame([_study(studies.get_group(name)) for name in order if name in studies.groups])
        pooled = {"cohort": POOLED, **table[["patients", "events"]].sum()}
        if len(known := table.dropna(subset="logit")) > 1:
            found = random_effects(known["logit"].to_numpy(), known["variance"].to_numpy())
            table.loc[known.index, "weight"] = found.weights
            pooled |= {name: expit(getattr(found, name)) for name in ("low", "high", "new_low", "new_high")}
            pooled |= {"c_index": expit(found.mean), "tau": found.tau, "i_squared": found.i_squared}
        rows += [{"model": model, **row} for row in (*table.to_dict("records"), pooled)]
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def _study(patients: pd.DataFrame) -> dict[str, float]:
    pairs, once = concordance(patients), by_repeat(patients)[0]
    if once["fold"].nunique() == 1:  # one model that saw none of them, as for an external cohort
        pairs.widening = 1.0
    found, size = pairs.estimate(patients["score"]), pairs.smaller_side
    value = variance = math.nan
    if pairs.pairs and found.low < found.high and 0 < found.value < 1:
        value, variance = logit(found.value), ((logit(found.high) - logit(found.low)) / 2 / Z) ** 2
    elif pairs.pairs:  # a perfect or a constant score has no standard error, so count it as a proportion
        hits, misses = found.value * size + 0.5, (1 - found.value) * size + 0.5
        value, variance = math.log(hits / misses), 1 / hits + 1 / misses
    return {
        "cohort": once["cohort"].iloc[0],
        "patients": len(once),
        "events": int(once["event" if has_times(once) else "label"].sum()),
        **dict(zip(("c_index", "low", "high"), found, strict=False)),
        "logit": value,
        "variance": variance,
    }
