"""Each study's C-index, and their mean by random effects."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit
from scipy.stats import t as student

from genewinnow.evaluate.estimate import Estimate, Z, interval
from genewinnow.evaluate.patients import by_repeat, concordance, has_times, with_outcomes
from genewinnow.figures import BLUE, GREY, VERMILION, new_figure, plain

POOLED = "(pooled)"  # no study can have this name
COLUMNS = ["model", "cohort", "patients", "events", "c_index", "low", "high", "weight"]
COLUMNS += ["tau", "i_squared", "new_low", "new_high"]


class Pooled(NamedTuple):
    mean: float
    low: float
    high: float
    tau: float  # the standard deviation of the studies' true values
    i_squared: float
    new_low: float  # the 95% prediction interval for another study
    new_high: float
    weights: np.ndarray


def random_effects(values: np.ndarray, variances: np.ndarray) -> Pooled:
    """By REML, with the interval of Hartung and Knapp, which is never let be narrower than the usual one."""

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        misfit = weights @ (values - np.average(values, weights=weights)) ** 2
        return misfit - np.log(weights).sum() + np.log(weights.sum())

    best = minimize_scalar(deviance, bounds=(0, np.ptp(values) + 1e-6), options={"xatol": 1e-9}).x
    tau, freedom = min(0.0, float(best), key=deviance), len(values) - 1
    weights, fixed = 1 / (variances + tau**2), 1 / variances
    mean, quantile = np.average(values, weights=weights), student.ppf(0.975, freedom)
    variance = max(1, weights @ (values - mean) ** 2 / freedom) / weights.sum()
    typical = freedom * fixed.sum() / (fixed.sum() ** 2 - fixed @ fixed)
    near, far = quantile * np.sqrt([variance, variance + tau**2])
    share = tau**2 / (tau**2 + typical)
    return Pooled(mean, mean - near, mean + near, tau, share, mean - far, mean + far, weights / weights.sum())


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


def forest_figure(table: pd.DataFrame, title: str) -> Figure:
    """One model's rows of `by_study`."""
    figure = new_figure(7.2, 1.5 + 0.36 * len(table))
    figure.suptitle(plain(title), x=0.02, ha="left", fontsize=10.5, fontweight="bold")
    axes, labels, numbers = figure.add_subplot(), [], []
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=1)
    for place, row in enumerate(table.itertuples()):
        if row.cohort == POOLED:
            axes.plot([row.new_low, row.new_high], [place] * 2, color=VERMILION, linewidth=1)
            corners = [row.low, row.c_index, row.high, row.c_index]
            axes.fill(corners, [place, place - 0.25, place, place + 0.25], color=VERMILION)
        else:
            axes.plot([row.low, row.high], [place] * 2, color=BLUE)
            axes.plot(
                row.c_index, place, "s", color=BLUE, markersize=3 + 12 * np.nan_to_num(row.weight) ** 0.5
            )
        name = "Pooled" if row.cohort == POOLED else row.cohort
        labels.append(f"{name} ({row.patients:,.0f} patients, {row.events:,.0f} events)")
        numbers.append(interval(Estimate(row.c_index, row.low, row.high)))
    axes.set_yticks(range(len(table)), labels)
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel="C-index, with 95% interval (0.5 is guessing)")
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(table)), numbers)
    for side, ticks in (("left", axes), ("right", beside)):
        ticks.spines[side].set_visible(False)
        ticks.tick_params(axis="y", length=0)
    return figure
