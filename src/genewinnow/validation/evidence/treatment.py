"""The treatment's effect in each group of a score: curves by arm, ratios and absolute benefits.

`patients` are from `Evidence.once`, with `treated` (1 or 0) and `group`.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.data.arms import CONTROL, TREATED
from genewinnow.stats.cox import Regression
from genewinnow.stats.intervals import Estimate, proportion, widened
from genewinnow.stats.kaplan_meier import KaplanMeier
from genewinnow.stats.outcome import strata_of
from genewinnow.validation.patients import has_times, outcome_of

ARMS = (CONTROL, TREATED)
CURVE_COLUMNS = ["model", "group", "arm", "time", "at_risk", "events", "survival", "incidence", "low", "high"]


def effects(
    patients: pd.DataFrame, clinical: pd.DataFrame, horizons: Sequence[float], is_searched: bool
) -> list[dict[str, Any]]:
    """A row for each horizon, of one group. If it `is_searched` for its benefit, intervals are wider."""
    arms, kind = _by_arm(patients), "hazard_ratio" if has_times(patients) else "odds_ratio"
    row: dict[str, Any] = {"patients": len(patients)}
    for name, own in arms.items():
        row |= {f"{name}_patients": len(own), f"{name}_events": int(outcome_of(own).event.sum())}
    plain, adjusted = (_ratio(patients, terms) for terms in (clinical[[]], clinical))
    if is_searched:
        plain, adjusted = widened(plain, is_ratio=True), widened(adjusted, is_ratio=True)
    row |= dict(zip((kind, "low", "high"), plain, strict=False))
    row |= dict(zip(("adjusted_ratio", "adjusted_low", "adjusted_high"), adjusted, strict=False))
    rows = []
    for horizon in horizons if has_times(patients) else [math.nan]:
        control, treated = (_risk(own, horizon) for own in arms.values())
        benefit = _difference(control, treated)
        limits = widened(benefit, bounds=(-1, 1)) if is_searched else benefit
        rows.append(
            row
            | {"horizon": horizon, "control_risk": control.value, "treated_risk": treated.value}
            | dict(zip(("benefit", "benefit_low", "benefit_high"), limits, strict=False))
            | {"note": plain.note or control.note or treated.note}
        )
    return rows


def curves(patients: pd.DataFrame) -> list[pd.DataFrame]:
    """Of one group's arms. `low` and `high` bound the incidence."""
    tables = []
    for arm, own in _by_arm(patients).items():
        if has_times(own) and own["weight"].any():
            counted, curve = KaplanMeier(outcome_of(own)), _curve(own)
            counts = (counted.at_risk.astype(int), counted.events.astype(int))
            columns = (arm, curve.times, *counts, curve.survival, curve.incidence, *_limits(curve))
            tables.append(pd.DataFrame(dict(zip(CURVE_COLUMNS[2:], columns, strict=True))))
    return tables


def _by_arm(patients: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """With overlap weights, which give both arms the same mix of studies and batches."""
    strata, treated = strata_of(patients), patients["treated"].to_numpy()
    share = np.bincount(strata, treated)[strata] / np.bincount(strata)[strata]
    weighted = patients.assign(weight=patients["weight"] * np.abs(treated - share))
    return {arm: weighted[treated == code] for code, arm in enumerate(ARMS)}


def _curve(arm: pd.DataFrame) -> KaplanMeier:
    return KaplanMeier(outcome_of(arm), arm["weight"].to_numpy() / arm["weight"].mean())


def _limits(curve: KaplanMeier) -> tuple[np.ndarray, np.ndarray]:
    return (
        curve.incidence_limits
        if curve.ended is not curve.events
        else (1 - curve.limits[1], 1 - curve.limits[0])
    )


def _ratio(patients: pd.DataFrame, clinical: pd.DataFrame) -> Estimate:
    if patients["treated"].nunique() < 2:
        return Estimate(note="an arm has no patient")
    if not (outcome := outcome_of(patients)).event.any():
        return Estimate(note="no events")
    terms = np.vstack([patients["treated"], clinical.loc[patients["sample"]].to_numpy(float).T])
    return Regression(outcome, terms).ratio(0)


def _risk(arm: pd.DataFrame, horizon: float) -> Estimate:
    """Of the event by then, or of the poor class."""
    if not (arm := arm[arm["weight"] > 0])["weight"].any():
        return Estimate(note="no study or batch holds both arms")
    weight = arm["weight"].to_numpy()
    effective = weight.sum() ** 2 / (weight @ weight)
    if not has_times(arm):
        return proportion(effective * np.average(arm["label"], weights=weight), effective)
    curve = _curve(arm)
    if horizon > curve.times[-1] and curve.survival[-1] > 0:
        return Estimate(note="an arm was not followed so long")
    risk = float(curve.incidence_at(horizon))
    if not 1e-9 < risk < 1 - 1e-9:  # Greenwood's formula then gives no width
        followed = (arm["time"] >= horizon) | outcome_of(arm).ended
        count = max(effective * followed.mean(), 1)
        return proportion(round(risk) * count, count)
    last = np.searchsorted(curve.times, horizon, "right") - 1
    low, high = _limits(curve)
    return Estimate(risk, float(low[last]), float(high[last]))


def _difference(one: Estimate, other: Estimate) -> Estimate:
    """Newcombe's interval, from the two of independent estimates."""
    value = one.value - other.value
    below = math.hypot(one.value - one.low, other.high - other.value)
    return Estimate(value, value - below, value + math.hypot(one.high - one.value, other.value - other.low))
