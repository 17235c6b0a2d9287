"""Scores those samples of a matrix that pass a model's checks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.matrices.reader import floored
from genewinnow.model.checks import checks_of
from genewinnow.model.signature import Signature
from genewinnow.prepare.preparer import Inputs
from genewinnow.prepare.soundness import Checks, dead_inputs, judge, watched


class Screened(NamedTuple):
    scores: np.ndarray  # NaN for none
    warnings: list[str]

    def without(self, causes: list[str]) -> "Screened":
        """With no score for the samples that have a cause."""
        warnings = [cause or own for cause, own in zip(causes, self.warnings, strict=True)]
        return Screened(np.where(list(map(bool, causes)), np.nan, self.scores), warnings)


def screen(
    signature: Signature, checks: Checks, data: FeatureMatrix, clinical: pd.DataFrame | None = None
) -> Screened:
    """`data` are as measured, and `clinical` is by sample."""
    inputs, totals = pd.Index(checks.inputs), np.nansum(data.values, axis=0, dtype=float)

    def score(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
        numbers = pd.RangeIndex(len(samples))
        rows = None if clinical is None else clinical.loc[data.samples[samples]].set_axis(numbers)
        return signature.score(FeatureMatrix(values, inputs, numbers), rows)

    given = _rows(replace(data, values=floored(data.values, checks.lowest)), watched(checks))
    return Screened(*judge(checks, given, totals, score, signature.threshold))


def screen_matched(signature: Signature, inputs: Inputs, clinical: pd.DataFrame | None = None) -> Screened:
    """Matching has set the scale and the level, which leaves gaps and single values to check."""
    checks = checks_of(signature)._replace(log2=False, least=None, level=None, panel=None, depth=None)
    assert inputs.gaps is not None
    low, high = (np.subtract(limit, checks.mean).tolist() for limit in (checks.low, checks.high))
    centred = inputs.matrix.select(checks.inputs)
    centred = replace(
        centred, values=np.where(_rows(inputs.gaps, checks.inputs) == 0, centred.values, np.nan)
    )
    return screen(signature, checks._replace(mean=[0.0] * len(low), low=low, high=high), centred, clinical)


def without_dead(found: Screened, checks: Checks, data: FeatureMatrix) -> Screened:
    dead = dead_inputs(checks, _rows(data, checks.inputs))
    return found.without([dead * (not np.isnan(score)) for score in found.scores])


def _rows(data: FeatureMatrix, names: list[str]) -> np.ndarray:
    """NaN for what is absent or infinite."""
    places = data.features.get_indexer(names)
    values = data.values[places].astype(float)
    return np.where((places >= 0)[:, None] & np.isfinite(values), values, np.nan)
