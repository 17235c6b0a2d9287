"""Formulas from elsewhere, made into model files so that they are evaluated beside ours."""

from dataclasses import replace

import pandas as pd

from genewinnow import __version__
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.data.outcome import Outcome
from genewinnow.search.curve import Scale, SurvivalCurve
from genewinnow.search.signature import Signature

PUBLISHED = "published"
# Langdon and Harrison's Figure 13.
DECORIN = "[HG-U133A:254:667]"  # 201893_x_at, 2.pm
C17ORF81 = "[HG-U133A:325:511]"  # 219260_s_at, 7.pm
AHCY = "[HG-U133A:350:514]"  # 200903_s_at, 8.mm
PUBLISHED_FORMULA = f"1.54 * {DECORIN} / {C17ORF81} - 2.94 * {C17ORF81} - {C17ORF81} / {AHCY}"


def note(given: str) -> str:
    """What a reader of the results must know about a given model."""
    if given == PUBLISHED:
        return (
            "Langdon and Harrison's published three-probe classifier. Its ratios depend on the authors' "
            "average chip, which is not available, so this is no reproduction of their result. It was "
            "trained on Uppsala (GSE3494) patients, some of whom are held out here if this is that cohort."
        )
    return "A formula from the config. Its figures are held out only if it was made without these patients."


def given_model(name: str, given: str, training: FeatureMatrix, outcome: Outcome) -> Signature:
    """`given` is a formula, or PUBLISHED. No training patient shaped it, so their own scores calibrate it."""
    model = given_formula(name, given)
    scores = model.score(training.padded(pd.Index(model.inputs)))  # a fold may have dropped an input
    curve = SurvivalCurve.fit(outcome, scores, Scale.of(scores)(scores))
    return replace(model, curve=curve, details={"genewinnow": __version__, "note": note(given)})


def given_formula(name: str, given: str) -> Signature:
    return Signature.from_formula(name, PUBLISHED_FORMULA if given == PUBLISHED else given)
