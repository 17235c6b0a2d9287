"""Samples that are unlike the others. No measure here knows an outcome."""

import warnings

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from genewinnow.data.matrix import FeatureMatrix

MOST_FEATURES, MOST_VALUES = 20_000, 20_000_000
FEWEST_SAMPLES, FEWEST_FEATURES = 5, 30  # to tell what is usual
NEIGHBOUR = 2  # so that two strays do not vouch for each other, and a batch of three does
FAR, LONELY = 3.5, 2.5  # robust standard deviations of the log distance
APART = 0.7  # of its distance to the median sample. Nearer to others than this, it is one of a group
LEAST_RATIO, CERTAIN_RATIO = 1.2, 2.5  # to the usual distance
CLEAR_PROFILE = 0.5  # a usual correlation with the median sample; standardised data have none
MOST_MISSING, FEWEST_READS = 0.25, 0.1


def some_rows(matrix: FeatureMatrix, most: int = MOST_FEATURES) -> np.ndarray:
    """A random choice of the features, the same every time, that fits the memory."""
    features, samples = matrix.values.shape
    count = min(features, most, max(MOST_VALUES // samples, 500))
    return np.array(matrix.values[np.sort(np.random.default_rng(0).choice(features, count, replace=False))])


def relative_log_expression(features: FeatureMatrix) -> pd.DataFrame:
    """Samples × some features: each value less the feature's median."""
    values = some_rows(features).clip(-1e15, 1e15)  # squares must fit a float32
    return pd.DataFrame((values - np.median(values, axis=1, keepdims=True)).T, features.samples)


def distance_measures(relative: pd.DataFrame) -> pd.DataFrame:
    """By sample. A distance is the root mean square difference."""
    values, nearest = relative.to_numpy(), np.full(len(relative), np.nan)
    if len(values) > NEIGHBOUR:
        search = NearestNeighbors(n_neighbors=NEIGHBOUR, algorithm="brute").fit(values)
        nearest = search.kneighbors()[0][:, -1] / np.sqrt(values.shape[1])
    low, median, high = np.percentile(values, [25, 50, 75], axis=1)
    measures = {
        "rle_median": median,
        "rle_iqr": high - low,
        "distance": np.sqrt(np.mean(values**2, axis=1)),
        "neighbour_distance": nearest,
    }
    return pd.DataFrame(measures, relative.index, dtype=float)


def value_measures(measured: FeatureMatrix, are_counts: bool) -> pd.DataFrame:
    """By sample, from a matrix or counts as they were given."""
    values = pd.DataFrame(some_rows(measured, 2000), columns=measured.samples)
    measures = pd.DataFrame({"missing_fraction": values.isna().mean()})
    with warnings.catch_warnings(action="ignore"):  # a constant sample has no correlation
        ranks = values.rank(pct=True)
        measures["correlation"] = ranks.corrwith(values.median(axis=1).rank()).fillna(0)
    if are_counts:
        rows = range(0, len(measured.features), 1000)
        measures["reads"] = sum(np.nansum(measured.values[row : row + 1000], 0, float) for row in rows)
    return measures


def outlier_reasons(measures: pd.DataFrame, features: int) -> pd.Series:
    """For each sample the first cause that applies, or an empty text."""
    if len(measures) < FEWEST_SAMPLES or features < FEWEST_FEATURES:
        return pd.Series("", measures.index)
    usual = measures.median()
    is_far = _stands_out(measures["distance"], FAR) & _stands_out(measures["neighbour_distance"], LONELY)
    is_far &= measures["neighbour_distance"] > APART * measures["distance"]
    reasons = [
        _value_fault(row, usual) or (_distance_fault(row, usual) if is_far[name] else "")
        for name, row in measures.iterrows()
    ]
    return pd.Series(reasons, measures.index)


def _stands_out(distances: pd.Series, deviations: float) -> pd.Series:
    """Far in robust standard deviations, and by a margin that matters. Small cohorts need a wider one."""
    if not distances.median() > 0:
        return pd.Series(False, distances.index)
    ratios = distances / distances.median()
    logs = np.log(ratios.clip(lower=1e-6))
    spread = 1.4826 * logs.abs().quantile(0.5, interpolation="lower")
    is_rare = (logs > deviations * spread) | (ratios > CERTAIN_RATIO)
    return is_rare & (ratios > LEAST_RATIO + 2 / len(ratios))


def _value_fault(own: pd.Series, usual: pd.Series) -> str:
    if "missing_fraction" not in own:
        return ""
    if own["missing_fraction"] > usual["missing_fraction"] + MOST_MISSING:
        return f"It lacks {own['missing_fraction']:.0%} of its values."
    if "reads" in own and own["reads"] < FEWEST_READS * usual["reads"]:
        return f"It has only {own['reads']:,.0f} reads, where the median is {usual['reads']:,.0f}."
    if usual["correlation"] > CLEAR_PROFILE and own["correlation"] < usual["correlation"] / 2:
        return (
            f"It looks like noise, or another tissue: its correlation with the median sample is only "
            f"{own['correlation']:.2f}, where {usual['correlation']:.2f} is usual."
        )
    return ""


def _distance_fault(own: pd.Series, usual: pd.Series) -> str:
    if abs(own["rle_median"]) > 0.7 * own["distance"]:
        return f"Its values are shifted by {own['rle_median']:+.1f}, as if it was not normalised."
    return (
        f"It lies {own['distance'] / usual['distance']:.1f} times as far from the median sample as is usual, "
        "and near no other. It may be another tissue, or degraded."
    )
