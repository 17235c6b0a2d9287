"""Finds clinical columns among a matrix's features. One file may hold genes and outcomes."""

import re

import numpy as np
import pandas as pd

from genewinnow.data.clinical import leakage
from genewinnow.data.clinical.column_names import says
from genewinnow.data.clinical.table import Clinical
from genewinnow.data.matrix import FeatureMatrix

CLINICAL = (
    r"age|stage|grade|size|nodes?|bmi|weight|height|purity|batch|npi|dose|time|status|event|days|months|years"
)
HINT = re.compile(
    r"(?i)^[a-z _.()-]+$"
)  # most probes and many genes have a digit, and are passed over at once
BLOCK_VALUES = 1 << 17  # they stay in the cache


def clinical_features(matrix: FeatureMatrix, clinical: Clinical, is_one_file: bool) -> list[str]:
    """Any matrix is searched for copies of the outcome; one that has any, for all that is unlike a gene."""
    roles = [role for role in ("time", "event", "label") if role in clinical.table]
    if not roles:
        return []
    outcome = clinical.table.set_index("sample")[roles].reindex(matrix.samples).astype(float)
    outcome, names = outcome.reset_index(drop=True), matrix.features
    found = names.isin([name for role, name in clinical.columns.items() if role != "sample"])
    is_wordy = np.array([bool(HINT.match(name)) for name in names])
    found[is_wordy] |= np.array([leakage.is_only_an_outcome(name) for name in names[is_wordy]], bool)

    is_whole, is_code, closeness = _survey(matrix.values, outcome)
    is_code &= is_code.mean() < 0.5  # in a matrix of mutations, codes are the measurements
    suspects = np.flatnonzero(closeness > np.clip(4 / np.sqrt(len(outcome)), 0.25, 0.8))
    rows = {at: np.array(matrix.values[at], float) for at in suspects if is_code[at] or "time" in roles}
    followed = outcome.reindex(columns=["time", "event"]).to_numpy().T
    for at, values in rows.items():
        if is_code[at]:
            found[at] |= bool(leakage.giveaway(pd.Series(values), outcome))
        else:  # a gene may well part two classes, so only a tie to the time itself counts
            found[at] |= leakage.repeats_the_time(*_known(values, *followed))

    if is_one_file or found.any():
        found |= is_code | (is_whole & (is_whole.mean() < 0.5))
        found[is_wordy] |= np.array(list(map(_is_named_clinical, names[is_wordy])), bool)
        for at, values in rows.items():
            found[at] |= "time" in roles and _follows_the_time(*_known(values, *followed))
    return names[found].tolist()


def _survey(values: np.ndarray, outcome: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """By feature: whether it takes whole numbers, whether only a few, and its closest tie to the outcome."""
    targets = _unit_rows(outcome.to_numpy(np.float32).T).T
    step, parts = max(1, BLOCK_VALUES // values.shape[1]), []
    for start in range(0, len(values), step):
        block = np.asarray(values[start : start + step])
        is_known = np.isfinite(block)
        spread = block.max(1, where=is_known, initial=-np.inf) - block.min(1, where=is_known, initial=np.inf)
        is_whole = ((block == np.rint(block)) | ~is_known).all(axis=1) & (spread > 0)
        closeness = np.abs(_unit_rows(block) @ targets).max(axis=1)
        gaps = ~is_known.all(axis=1)
        closeness[gaps] = np.maximum(
            closeness[gaps], np.abs(_unit_rows(is_known[gaps]) @ targets).max(axis=1)
        )
        parts.append((is_whole, is_whole & (spread < leakage.FEW_VALUES), closeness))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _unit_rows(values: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that a product is a correlation. A gap counts as the mean."""
    is_known = np.isfinite(values)
    centred = np.where(is_known, values, 0).astype(float)
    centred -= is_known * (centred.sum(axis=1) / np.maximum(is_known.sum(axis=1), 1))[:, None]
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-30)


def _is_named_clinical(name: str) -> bool:
    return says(name, CLINICAL) or (leakage.is_named_as_outcome(name) and name.upper() not in leakage.GENES)


def _known(values: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, ...]:
    known = np.isfinite(values) & ~np.isnan(time) & ~np.isnan(event)
    return values[known], time[known], event[known] == 1


def _follows_the_time(values: np.ndarray, time: np.ndarray, event: np.ndarray) -> bool:
    """A gene can tell when the event comes, but not also when the others were last seen."""
    sides = [side for side in (event, ~event) if len(np.unique(time[side])) >= leakage.FEWEST]
    ties = [leakage.rank_correlation(values[side], time[side]) for side in sides]
    return len(values) >= 3 * leakage.FEWEST and min(ties, default=0) > (0.5 if len(ties) == 2 else 0.8)
