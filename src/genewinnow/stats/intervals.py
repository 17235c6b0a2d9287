"""A number with its 95% interval, or the reason why there is none."""

import math
from typing import NamedTuple

import numpy as np

Z = 1.959963984540054  # the normal quantile of a two-sided 95% interval
# Folds train on each other's test patients, so naive intervals are too narrow. See docs/metrics.md.
CV_WIDENING = 1.4


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    note: str = ""


def proportion(hits: float, count: float) -> Estimate:
    """Wilson's interval, which stays sensible at 0 and 1."""
    if count == 0:
        return Estimate(note="no patients of this kind")
    share, pull = hits / count, Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    reach = Z * math.sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach)))


def log_log_limits(chance: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% limits of chances with these standard errors. They stay between 0 and 1."""
    chance = chance.clip(0, 1)
    with np.errstate(all="ignore"):
        reach = np.nan_to_num(Z * error / (chance * np.abs(np.log(chance))), posinf=0).clip(0, 700)
        return chance ** np.exp(reach), chance ** np.exp(-reach)


def from_bootstrap(values: np.ndarray, otherwise: str) -> Estimate:
    """`values` holds the estimate and then its bootstrap replicates; `otherwise` explains a missing one."""
    replicates = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or len(replicates) < len(values) / 2:
        return Estimate(note=otherwise)
    low, high = np.quantile(replicates, [0.025, 0.975])
    return Estimate(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))


def widened(estimate: Estimate, is_ratio: bool = False, bounds: tuple[float, float] = (0, 1)) -> Estimate:
    """For a cross-validated estimate. A ratio is widened on the log scale."""
    value, limits = estimate.value, np.array([estimate.low, estimate.high])
    if is_ratio and value > 0:
        low, high = value * (limits / value) ** CV_WIDENING
    else:
        low, high = np.clip(value + CV_WIDENING * (limits - value), *bounds)
    return estimate._replace(low=float(low), high=float(high))


def mean_estimate(repeats: list[Estimate]) -> Estimate:
    """Over repeats of a cross-validation. They share their patients, so the interval gets no narrower."""
    known = [estimate for estimate in repeats if not math.isnan(estimate.value)] or repeats
    value, low, high = np.mean([estimate[:3] for estimate in known], axis=0).tolist()
    return Estimate(value, low, high, known[0].note)


def interval(estimate: Estimate, style: str = ".2f") -> str:
    """Such as "0.64 (0.55 to 0.72)", or the reason why there is no number."""
    if math.isnan(estimate.value):
        return f"not estimable: {estimate.note}" if estimate.note else "not estimable"
    if math.isnan(estimate.low):
        return f"{estimate.value:{style}}"
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"
