"""Formulas and gene lists from elsewhere, made into models so that they are evaluated beside ours."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.given import CENTRED, PUBLISHED, Given
from genewinnow.genes.sets import gene_values
from genewinnow.model.curve import cross_fit, inner_folds
from genewinnow.model.formula import to_text
from genewinnow.model.parsing import parse
from genewinnow.model.signature import Signature
from genewinnow.model.uncentred import uncentred
from genewinnow.model.votes import NO_VOTE
from genewinnow.prepare.preparer import Preparer
from genewinnow.search.baselines.penalised import ridge
from genewinnow.search.baselines.training import Standardised
from genewinnow.training.prepared import Prepared
from genewinnow.wording import counted

# Langdon and Harrison's Figure 13.
DECORIN = "[HG-U133A:254:667]"  # 201893_x_at, 2.pm
C17ORF81 = "[HG-U133A:325:511]"  # 219260_s_at, 7.pm
AHCY = "[HG-U133A:350:514]"  # 200903_s_at, 8.mm
PUBLISHED_FORMULA = f"1.54 * {DECORIN} / {C17ORF81} - 2.94 * {C17ORF81} - {C17ORF81} / {AHCY}"
PUBLISHED_NOTE = (
    "Langdon and Harrison's published three-probe classifier. Its ratios depend on the authors' "
    "average chip, which is not available, so this is no reproduction of their result. It was "
    "trained on Uppsala (GSE3494) patients, some of whom are held out here if this is that cohort."
)
HELD_OUT = "Its figures are held out only if it was made without these patients."
DIGITS = 5  # of a weight, so that no last bit of a library reaches a model's file


def given_model(name: str, entry: Any, data: Prepared) -> Signature:
    given = Given.model_validate(entry)
    return _list_model(name, given.genes, data) if given.genes else _formula_model(name, given, data)


def written(formula: str) -> str:
    return f"{CENTRED} {PUBLISHED_FORMULA}" if formula == PUBLISHED else formula


def as_written(name: str, formula: str) -> Signature:
    return Signature.from_formula(name, written(formula).removeprefix(CENTRED).strip())


def on_centred(name: str, formula: str, means: dict[str, float]) -> Signature:
    """`means` are what the preparation takes from its inputs."""
    if written(formula).startswith(CENTRED):
        return as_written(name, formula)
    return Signature.from_formula(name, to_text(uncentred(parse(formula), means)))


def means_of(preparer: Preparer, inputs: list[str]) -> dict[str, float]:
    return preparer.select(inputs).expected().training["mean"].to_dict() if inputs else {}


def scale_of(preparer: Preparer) -> str | None:
    """What a formula's inputs are, unless they are the values in the user's matrix."""
    if preparer.kind == "matrix":
        return "log2 of the matrix's values" if getattr(preparer, "log2", False) else None
    return {
        "counts": "counts corrected for depth and stabilised, on a log2 scale",
        "studies": "z-scores within each study",
    }.get(preparer.kind, "normalised log2 intensities")


def _formula_model(name: str, given: Given, data: Prepared) -> Signature:
    """No training patient shaped it, so their own scores calibrate it."""
    assert data.preparer
    kept = [own for own in as_written(name, given.formula).inputs if own in data.features.features]
    model = on_centred(name, given.formula, given.averages | means_of(data.preparer, kept))
    scores = model.score(data.features.padded(pd.Index(model.inputs)))  # a fold may have dropped an input
    scale = "centred values" if given.formula.startswith(CENTRED) else scale_of(data.preparer)
    note = f"A formula from the config, on {scale or 'the values as measured'}. {HELD_OUT}"
    details = {"note": PUBLISHED_NOTE if given.formula == PUBLISHED else note}
    return replace(model, curve=data.curve(scores), details=details)


def _list_model(name: str, genes: dict[str, list[str]], data: Prepared) -> Signature:
    """A ridge regression on its genes, which an inner cross-validation tunes and calibrates."""
    outcome, seed = data.outcome, data.fold.seed
    values = Standardised.of(gene_values(data.features, genes), data.columns)
    fitted, linear = ridge(values.training, outcome, inner_folds(outcome, seed)), dict[str, float]()
    for features, weight in zip(genes.values(), fitted.weights / values.sd, strict=True):
        for feature in filter(data.features.features.__contains__, features):
            linear[feature] = linear.get(feature, 0.0) + float(f"{weight / len(features):.{DIGITS}g}")
    model = Signature(name, [NO_VOTE], is_vote=True, linear=linear)  # a list may be too long for a formula
    scores, inner = model.score(data.features), iter(fitted.inner_scores)
    unseen = cross_fit(outcome, seed, lambda _: {name: next(inner)}).get(name, np.zeros(len(outcome)))
    return replace(
        model,
        threshold=round(float(np.median(scores[data.columns])) - 1e-8, 9),
        curve=data.curve(scores, unseen),
        details={"note": f"A ridge regression on {counted(len(genes), 'gene')} of a given list. {HELD_OUT}"},
    )
