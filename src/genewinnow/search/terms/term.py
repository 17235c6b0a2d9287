"""A program of one to three features that held up, and joins the models as one more column."""

from typing import Any, NamedTuple

import numpy as np

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.formula import Formula, evaluate, inputs_of, to_text

KINDS = ("curve", "pair", "triple")  # by the number of its features


class Term(NamedTuple):
    formula: Formula
    gain: float = 0.0  # in log-likelihood, on patients whom the programs' evolution did not see
    p: float = 1.0  # of the test that confirmed its features, after the correction for all that were scanned

    @property
    def inputs(self) -> list[str]:
        return inputs_of(self.formula)

    def values(self, features: FeatureMatrix) -> np.ndarray:
        rows = dict(zip(self.inputs, features.select(self.inputs).values, strict=True))
        return evaluate(self.formula, rows).astype(float)

    def record(self) -> dict[str, Any]:
        kind = KINDS[len(self.inputs) - 1]
        return {
            "formula": to_text(self.formula),
            "inputs": self.inputs,
            "kind": kind,
            "gain": round(self.gain, 1),
            "p": float(f"{self.p:.2g}"),
        }
