"""A simulated cohort, and a model of it that needs no search."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.checks import with_usual
from genewinnow.model.signature import Signature
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Work

GENES = [f"g{number}" for number in range(200)]
WEIGHTS = pd.Series([0.7, -0.7, 0.6, -0.6, 0.3, 0.3, -0.2, 0.2], GENES[:8])
FORMULA = Signature("m", [" + ".join(f"{weight} * [{gene}]" for gene, weight in WEIGHTS.items())])


def cohort(seed, prefix="t", samples=120):
    """Samples × genes, in log2."""
    levels = np.random.default_rng(99).uniform(6, 12, len(GENES))
    values = levels + np.random.default_rng(seed).normal(size=(samples, len(GENES)))
    return pd.DataFrame(values.round(3), [f"{prefix}{number}" for number in range(samples)], GENES)


def fitted(table, signature=FORMULA):
    matrix = FeatureMatrix(np.float32(table.T), table.columns, table.index)
    preparer = MatrixPreparer.fit(matrix, table.index, Chips(), Work(Path()))
    features = preparer.transform(matrix, None)
    return with_usual(replace(signature, preparer=preparer), features, np.arange(len(table)))


def true_scores(table, training):
    return (table - training.mean())[WEIGHTS.index] @ WEIGHTS
