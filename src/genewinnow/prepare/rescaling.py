"""The scale of an expression matrix, and how a new one is brought to the training data's."""

import warnings

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import log2, looks_linear
from genewinnow.errors import GenewinnowError
from genewinnow.prepare.preparer import Inputs
from genewinnow.prepare.soundness import FEWEST_ALIKE, WILD, say

FEWEST_TO_MATCH = 10  # samples; fewer say too little about their scale
FAR_OFF = 5  # training standard deviations: only a logarithm too many or too few explains this
SHIFTED, STRETCHED = 1.0, 2.0
# A shift that all inputs share is named from this size on: in log2 units, deviations and standard errors.
NOTABLE_SHIFT, NOTABLE_DEVIATIONS, NOTABLE_ERRORS = 1.0, 0.5, 3.0
OFF_SCALE = "Its batch lies far from the training data."


def on_log_scale(values: np.ndarray, take_log: bool) -> np.ndarray:
    """Float64, with NaN for whatever is not finite."""
    known = values.astype(np.float64)
    known[np.isinf(values)] = np.nan
    return log2(known) if take_log else known


def centred(values: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Float32, with 0 for a gap, and its largest number for any beyond that."""
    with np.errstate(over="ignore"):
        found = np.subtract(values, means[:, None], out=np.empty_like(values, np.float32))
    return found if np.isfinite(found).all() else np.nan_to_num(found)


def rescaled(raw: FeatureMatrix, training: pd.DataFrame, take_log: bool, scale: str) -> Inputs:
    """`scale` is frozen (as in training), match (to the training mean and sd), or auto (match if needed)."""
    means, sds = training["mean"].to_numpy(), training["sd"].to_numpy()
    chosen, cautions = raw.select(training.index).values, []
    flat = (np.fmax.reduce(raw.values) == np.fmin.reduce(raw.values)) & (len(raw.features) >= FEWEST_ALIKE)
    typical = _medians(on_log_scale(chosen, take_log))  # so that one odd sample decides nothing
    if _distance(typical, means, sds) > FAR_OFF and looks_linear(raw.values) != take_log:
        take_log = not take_log
        cautions.append(f"Unlike the training data, these are {'not ' * take_log}on a log scale already.")
    values = on_log_scale(chosen, take_log)
    gaps, doubted = FeatureMatrix(np.isnan(values), training.index, raw.samples), {}
    if missing := int(gaps.values.sum()):
        cautions.append(f"{missing:,} of the inputs' values are missing, and count as average.")
    wild = np.abs(values - _medians(values)) > WILD * np.maximum(sds, 1)[:, None]
    sound = np.where(wild | flat, np.nan, values)
    differs = _scale_differs(sound, means, sds)
    notes = ["log2 was taken, with values below 1 raised to 1."] if take_log else []
    if matched := scale == "match" or (scale == "auto" and differs and len(raw.samples) >= FEWEST_TO_MATCH):
        values = _matched(values, sound, means, sds)
        gaps = FeatureMatrix(~np.isfinite(values), training.index, raw.samples)
        notes.append("Each input was shifted and stretched to its training mean and standard deviation.")
    else:
        notes.append("Each input was centred on its training mean, exactly as in training.")
        if (shift := _common_shift(sound, means, sds)) or differs:
            how = f": they are shifted by about {shift:+.1f}" if shift else ""
            cautions.append(
                f"The inputs lie far from their training values{how}. If the data were processed in another "
                f"way, set the scale to `match`, which needs {FEWEST_TO_MATCH} samples."
            )
            doubted = dict.fromkeys(raw.samples, OFF_SCALE)
    matrix = FeatureMatrix(centred(values, means), training.index, raw.samples)
    return Inputs(
        matrix, notes, cautions, gaps, doubted, dict.fromkeys(raw.samples[flat], say("flat")), matched
    )


def _medians(values: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # inputs with no value give NaN
        return np.nanmedian(values, axis=1, keepdims=True)


def _common_shift(values: np.ndarray, means: np.ndarray, sds: np.ndarray) -> float:
    """The typical input's offset from its training mean, or 0 if it is small or chance explains it."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        offsets = np.nanmean(values, axis=1) - means
        shift, deviations = np.nanmedian(offsets), abs(np.nanmedian(offsets / sds))
        error = np.sqrt((1 + 1 / np.isfinite(offsets).sum()) / 2 / values.shape[1])  # inputs correlate by 0.5
    notable = abs(shift) > NOTABLE_SHIFT and deviations > max(NOTABLE_DEVIATIONS, NOTABLE_ERRORS * error)
    return float(shift) if notable else 0.0


def _distance(values: np.ndarray, means: np.ndarray, sds: np.ndarray) -> float:
    """How many training standard deviations the typical input's mean lies from its training mean."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # inputs with no value give NaN
        return float(np.nanmedian(np.abs(np.nanmean(values, axis=1) - means) / sds))


def _scale_differs(values: np.ndarray, means: np.ndarray, sds: np.ndarray) -> bool:
    if values.shape[1] < FEWEST_TO_MATCH:
        return _distance(values, means, sds) > FAR_OFF
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        stretch = np.nanmedian(np.nanstd(values, axis=1) / sds)
    return bool(_distance(values, means, sds) > SHIFTED or stretch > STRETCHED or stretch < 1 / STRETCHED)


def _matched(values: np.ndarray, sound: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    if values.shape[1] < FEWEST_TO_MATCH:
        raise GenewinnowError(
            f"The matrix has {values.shape[1]} samples, and matching a scale needs {FEWEST_TO_MATCH}. "
            "Add samples, or set the scale to `frozen`."
        )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        standard = (values - np.nanmean(sound, axis=1)[:, None]) / np.nanstd(sound, axis=1)[:, None]
    return np.where(np.isfinite(standard), means[:, None] + sds[:, None] * standard, np.nan)  # if constant
