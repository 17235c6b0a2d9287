"""Unseen patients in the order of their scores, with a model's inputs."""

import pandas as pd

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.stats.outcome import OUTCOME_COLUMNS

PATIENT_COLUMNS = ["sample", "rank", "scaled_score", "risk", "time", "event", "label"]


def patient_columns(table: pd.DataFrame) -> list[str]:
    return [*PATIENT_COLUMNS, *table.filter(["entry", "competing"])]


def ranked_table(patients: pd.DataFrame, inputs: FeatureMatrix) -> pd.DataFrame:
    """After the `patient_columns` comes each input, standardised among these patients."""
    ranked = patients.sort_values(["scaled_score", "score"], kind="stable", ignore_index=True)
    values = inputs.select(samples=ranked["sample"]).values.T.astype(float)
    values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    known = ranked.assign(rank=ranked.index + 1)[patient_columns(ranked)]
    known = known.astype(dict.fromkeys(known.filter(["event", "label", "competing"]), "Int64"))
    taken = {*PATIENT_COLUMNS, *OUTCOME_COLUMNS}
    names = [f"{name} (feature)" if name in taken else name for name in inputs.features]
    return pd.concat([known, pd.DataFrame(values.round(4), columns=names)], axis=1)
