"""Finds patients of one cohort whose data are also in another, under any name."""

import numpy as np
import pandas as pd

from genewinnow.data.cohort import Cohort
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.scale import looks_linear
from genewinnow.data.sources.reader import ENOUGH_TO_TELL_APART
from genewinnow.prepare.rescaling import FEWEST_TO_MATCH, centred, on_log_scale

FEWEST_FEATURES, MOST_FEATURES = 50, 5000
SAME_PATIENT = 0.95  # the correlation of two samples' deviations; different patients seldom reach 0.8
# A tumour that was measured again correlates less, but far above the runner-up, in Fisher's z. Between five
# glioma studies, different patients lead by 0.36 at most.
MEASURED_AGAIN, LEAD = 0.6, 0.5
FEWEST_ALIKE = 3  # events; fewer may agree by chance


def twins(external: Cohort, own: Cohort) -> dict[str, str]:
    """For each external sample that has a twin, the twin's name."""
    if isinstance(external.measurements, FeatureMatrix) and isinstance(own.measurements, FeatureMatrix):
        return same_profiles(external.measurements, own.measurements)
    found = external.chips.merge(own.chips, on="fingerprint")
    return dict(zip(found["sample_x"], found["sample_y"], strict=True))


def same_profiles(
    external: FeatureMatrix, own: FeatureMatrix, across_platforms: bool = False
) -> dict[str, str]:
    """By correlation, so that a rounded or rescaled copy is found too."""
    shared = own.features.intersection(external.features, sort=False)
    if len(shared) < FEWEST_FEATURES:
        return _same_values(external, own, list(shared)) if len(shared) else {}
    shared = shared[:: -(-len(shared) // MOST_FEATURES)]
    theirs, ours = (
        on_log_scale(values, looks_linear(values))
        for values in (external.select(shared).values, own.select(shared).values)
    )
    known = pd.DataFrame(ours.T)
    means, sds = (
        known.mean().fillna(0).to_numpy(),
        known.std().where(lambda sd: sd > 0, np.inf).to_numpy()[:, None],
    )
    theirs, ours = (centred(values, means) / sds for values in (theirs, ours))
    # On one scale our means suit both. Otherwise each cohort's own means remove the difference.
    recentred = (table - table.mean(axis=1, keepdims=True) for table in (theirs, ours))
    correlations = np.maximum(_correlations(theirs, ours), _correlations(*recentred))
    found = correlations.max(axis=1) > SAME_PATIENT
    if across_platforms and min(correlations.shape) >= FEWEST_TO_MATCH:
        found |= _stand_out(correlations)
    return {external.samples[at]: own.samples[correlations[at].argmax()] for at in np.flatnonzero(found)}


def _stand_out(correlations: np.ndarray) -> np.ndarray:
    """Whether each row's best match is far better than any other of either sample."""
    z = np.arctanh(correlations.clip(-SAME_PATIENT, SAME_PATIENT))
    runner_up = np.maximum(np.sort(z, axis=1)[:, -2], np.sort(z, axis=0)[-2, z.argmax(axis=1)])
    return (correlations.max(axis=1) > MEASURED_AGAIN) & (z.max(axis=1) - runner_up > LEAD)


def _same_values(external: FeatureMatrix, own: FeatureMatrix, features: list[str]) -> dict[str, str]:
    """With few features, values must be equal; with very few, which can be equal by chance, the ids too."""

    def keys(matrix: FeatureMatrix) -> dict[str, tuple[bytes, str]]:
        columns = zip(matrix.samples, matrix.select(features).values.T, strict=True)
        by_id = len(features) < ENOUGH_TO_TELL_APART
        return {name: (values.tobytes(), name if by_id else "") for name, values in columns}

    known = {key: name for name, key in keys(own).items()}
    return {name: known[key] for name, key in keys(external).items() if key in known}


def _correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    def unit_columns(values: np.ndarray) -> np.ndarray:
        values = values - values.mean(axis=0)
        return values / np.maximum(np.linalg.norm(values, axis=0), 1e-6)

    return unit_columns(first).T @ unit_columns(second)


def namesakes(*studies: Cohort) -> list[str]:
    """The ids with one outcome in both. Two studies may both count from 1, but then few events agree."""
    first, second = (
        study.clinical[study.clinical["sample"].isin(study.samples["sample"])]
        .reindex(columns=["sample", "time", "event"])
        .round(3)
        for study in studies
    )
    both, alike = first.merge(second, on=["sample", "event"]), first.dropna().merge(second)
    events, agreeing = (table["event"].eq(1).sum() for table in (both, alike))
    return alike["sample"].tolist() if agreeing >= FEWEST_ALIKE and 2 * agreeing > events else []
