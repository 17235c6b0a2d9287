"""What a preparer keeps of its training samples, to tell whether a new sample is like them."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.errors import GenewinnowError
from genewinnow.formats.records import as_record
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.soundness import FEWEST_IN_PANEL, FLAT, Limits, Panel, profile

PANEL_GENES = 200
FOLDS, FEWEST_SAMPLES, SMALL_COHORT = 5, 10, 5
MOST_AT_FLOOR = 0.05  # of the samples; a gene at its floor cannot follow a sample's level
USUAL, FAR = 3.5, 5  # standard deviations
TRUE_HEIGHTS = 10  # times the variance that chance gives the means
BULK = 0.995  # of the training samples
FAR_BEYOND = 1.25  # times the most extreme training sample
# Differences too small to matter, however alike the training samples are.
SMALL_LEVEL = 0.1  # of a gene's standard deviation
SMALL_SLOPE, SMALL_SPREAD = 0.1, 0.2
MOMENTS, RANGES = ["mean", "sd"], ["low", "high", "missing"]
SUMMARY = pd.Index([*MOMENTS, *RANGES, "at_floor"])


@dataclass(kw_only=True)
class Stored:
    """A model file's part. Formats 1 and 2 have only the means and sds."""

    mean: dict[str, float]
    sd: dict[str, float]
    low: dict[str, float] = field(default_factory=dict)
    high: dict[str, float] = field(default_factory=dict)
    missing: dict[str, float] = field(default_factory=dict)
    panel: Panel | None = None

    def __post_init__(self) -> None:
        if (own := self.panel) and not len(own.genes) == len(own.mean) == len(own.weight) == len(
            own.tilt
        ) == sum(sd > 0 for sd in own.sd):
            raise ValueError("its panel is damaged")

    def training(self, inputs: Sequence[str]) -> pd.DataFrame:
        columns = {name: getattr(self, name) for name in MOMENTS + RANGES * bool(self.low)}
        table = pd.DataFrame(columns, dtype=float).reindex(inputs)
        if lacking := list(table.index[table.isna().any(axis=1)]):
            raise GenewinnowError(f"its preparation lacks the mean or sd of {listed(lacking)}")
        return table


def summarise(values: np.ndarray) -> pd.DataFrame:
    """Each row's moments, range, share of missing values, and share of values at its lowest."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # rows with no value give NaN
        low, high = np.nanmin(values, axis=1), np.nanmax(values, axis=1)
        mean, sd, missing = values.mean(axis=1), values.std(axis=1), np.zeros(len(values))
        gappy = values[has_gaps := np.isnan(mean)]
        mean[has_gaps], sd[has_gaps] = np.nanmean(gappy, axis=1), np.nanstd(gappy, axis=1)
    missing[has_gaps] = np.isnan(gappy).mean(axis=1)
    at_floor = (np.count_nonzero(values == low[:, None], axis=1) - 1) / values.shape[1]
    columns = np.column_stack([mean, sd, low, high, missing, at_floor])
    return pd.DataFrame(columns, columns=SUMMARY)


def fit_panel(summary: pd.DataFrame, values_of: Callable[[pd.Index], np.ndarray]) -> Panel | None:
    """A steady gene from each band of means. `values_of(genes)` gives their training values."""
    fit = summary[(summary["at_floor"] <= MOST_AT_FLOOR) & (summary["missing"] <= MOST_AT_FLOOR)]
    if len(fit) < FEWEST_IN_PANEL:
        fit = summary
    if len(fit) < FEWEST_IN_PANEL:
        return None
    # Rounded, so that no last bit of a processor's logarithm chooses a gene.
    fit = fit[MOMENTS].round(6).sort_values("mean", kind="stable")
    # The very steadiest of many are so by chance, or are silent in all but a few tumours.
    bands = np.array_split(np.arange(len(fit)), min(len(fit), PANEL_GENES))
    genes = fit.index[
        [own[np.argsort(fit["sd"].to_numpy()[own], kind="stable")[len(own) // 5]] for own in bands]
    ]
    values = values_of(genes)
    values = values[:, (~np.isnan(values)).sum(axis=0) >= FEWEST_IN_PANEL]
    if values.shape[1] < FEWEST_SAMPLES:
        return None
    sd = (final := _panel_of(values))[1]
    folds = np.argsort(np.argsort(np.nansum(values, axis=0).round(3), kind="stable")) % FOLDS  # in any order
    others = [_panel_of(values[:, folds != fold]) for fold in range(FOLDS)]
    seen = np.transpose([profile(own, final) for own in values.T])
    unseen = np.transpose([profile(own, others[fold]) for own, fold in zip(values.T, folds, strict=True)])
    # Means that differ only by chance, as those of z-scores, give no slope.
    has_slope = final[0].var() > TRUE_HEIGHTS * np.mean(sd**2) / values.shape[1]
    small = [SMALL_LEVEL * float(np.median(sd)), SMALL_SLOPE if has_slope else 1e6] * 2 + [SMALL_SPREAD]
    bottom = _short(summary["low"].min() - np.median(sd) / 4)
    limits = list(map(_bulk_limits, unseen, small, [True, False, True, False, False]))
    unusual = [
        np.abs(own - limit.centre) > 0.999 * limit.usual for own, limit in zip(seen, limits, strict=True)
    ]
    outliers = sorted(seen[2, np.any(unusual, axis=0)].round(6).tolist())
    return Panel._make([list(genes), *final.tolist(), *limits, bottom, outliers])


def _bulk_limits(values: np.ndarray, small: float, is_level: bool) -> Limits:
    """One odd training sample must not hide every shift. A far slope or spread, though, costs the score."""
    distances = np.abs(values - np.median(values))
    reach = np.quantile(distances, BULK)
    bulk = limits_of(values.clip(np.median(values) - reach, np.median(values) + reach), small)
    return bulk if is_level else bulk._replace(far=limits_of(values, small).far)


def _panel_of(values: np.ndarray) -> np.ndarray:
    """Means, sds, and the weights of the level and the slope, by generalised least squares.

    Much of a sound sample's level comes from genes that move together, and such weights cancel that.
    """
    known = (~np.isnan(values)).sum(axis=1).clip(1)
    deviations = np.nan_to_num(values - (mean := np.nansum(values, axis=1) / known)[:, None])
    sd = np.sqrt((deviations**2).sum(axis=1) / known)
    sd = sd.clip(max(np.median(sd) / 10, 1e-5))
    standard = deviations / sd[:, None]
    correlations = standard @ standard.T / values.shape[1] + np.eye(len(sd))  # shrunk by half
    weight, by_mean = np.linalg.solve(correlations, np.column_stack([1 / sd, mean / sd])).T / sd
    tilt = by_mean - weight * by_mean.sum() / weight.sum()
    tilt /= tilt @ mean + FLAT * len(sd)
    return np.array([mean, sd, weight / weight.sum(), tilt]).round(6) + 0.0


def limits_of(values: np.ndarray, small: float) -> Limits:
    """Under which none of the `values` is unusual."""
    centre, sd = _short(np.median(values)), float(np.std(values))
    extreme = np.abs(values - centre).max()
    wider = 1 + SMALL_COHORT / len(values)  # as the sd is itself an estimate
    usual = max(1.001 * extreme, USUAL * wider * sd, small)
    far = max(FAR_BEYOND * extreme, FAR * wider * sd, 2 * small)
    return Limits(centre, _short(sd), _short(usual), _short(far))


def training_record(training: pd.DataFrame) -> dict[str, Any]:
    """Ranges need few digits, and a committee has thousands."""
    return training.apply(lambda own: own.map(_short) if own.name in RANGES else own).to_dict()


def panel_record(panel: Panel | None) -> dict[str, Any]:
    return {"panel": as_plain(panel)} if panel else {}


def read_panel(description: Mapping[str, Any]) -> Panel | None:
    return as_record(Panel, panel, all_finite=True) if (panel := description.get("panel")) else None


def as_plain(value: Any) -> Any:
    """Named tuples as dictionaries, for JSON."""
    return (
        {key: as_plain(own) for key, own in value._asdict().items()} if hasattr(value, "_asdict") else value
    )


def _short(value: float) -> float:
    return float(f"{round(value, 9):.6g}") + 0.0
