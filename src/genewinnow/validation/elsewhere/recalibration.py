"""A frozen model for another population: the same score, with that population's slope and baseline."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.genes.identity import identify
from genewinnow.model.checks import with_usual
from genewinnow.model.curve import Scale
from genewinnow.model.curve_fitting import fit_curve
from genewinnow.model.formula import Formula, Operation, to_text
from genewinnow.model.gene_names import measured_features
from genewinnow.model.signature import Signature
from genewinnow.prepare.cohorts.study import BY_KIND
from genewinnow.progress import quiet
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.elsewhere.scoring import Scorer, Scoring

FEWEST_EVENTS = 10

Terms = Mapping[str, tuple[list[str], float]]  # by input: the features whose sum, times a factor, it becomes


def recalibrated(
    scoring: Scoring, scorer: Scorer, patients: pd.DataFrame, clinical: pd.DataFrame, name: str
) -> Signature | None:
    """`patients` is from `with_outcomes`. None with too few events, or if no model file could hold it."""
    outcome = (
        Outcome.of(patients, needs_event=False) if patients["time"].notna().any() else Outcome.of(patients)
    )
    if (
        min(outcome.event.sum(), len(outcome) if outcome.time is not None else (~outcome.event).sum())
        < FEWEST_EVENTS
    ):
        return None
    model, scores = scoring.model, patients["score"].to_numpy()
    if scoring.spreads is None:
        model = _rewritten(model, dict.fromkeys(scoring.absent, ([], 0.0)))
    elif scorer.cohort.kind == "chips":  # their RMA would need a folder of its own
        return None
    else:
        model, features = _on_their_platform(scoring, scorer)
        scores = model.score(features.select(samples=patients["sample"]), clinical)
    terms = None
    if model.clinical:
        terms = model.clinical.encoder.transform(clinical.reindex(patients["sample"])).to_numpy(float).T
    scale, facts = (
        Scale.of(scores),
        {"cohort": name, "patients": len(outcome), "events": int(outcome.event.sum())},
    )
    details: dict[str, Any] = {**model.details, "recalibrated": facts}
    return replace(model, curve=fit_curve(outcome, scale, scale(scores), terms), details=details)


def _on_their_platform(scoring: Scoring, scorer: Scorer) -> tuple[Signature, FeatureMatrix]:
    """The rescaling goes into the formula, so that one new sample of this cohort's platform can be scored."""
    assert scoring.spreads is not None
    cohort = scorer.summed(identify(scoring.model.inputs))
    data: Any = cohort.measurements
    scored = scoring.table["score"].dropna().index.tolist()
    with quiet():
        preparer = BY_KIND[cohort.kind].fit(data, scored, Chips(), scorer.work)
    features = preparer.transform(data, scorer.work).select(samples=scored)
    terms: dict[str, tuple[list[str], float]] = dict.fromkeys(scoring.absent, ([], 0.0))
    for name, wanted in scoring.spreads.items():
        own = [feature for feature in scoring.matches.features[name] if feature in features.features]
        spread = features.select(own).values.sum(axis=0, dtype=float).std()
        terms[name] = (own, float(f"{wanted / spread:.6g}")) if spread > 0 else ([], 0.0)
    model = replace(_rewritten(scoring.model, terms), preparer=preparer, usual=None)
    needed, known = measured_features(model), scorer.genes_of(data)
    plain = identify(needed)
    model = replace(model, identities={name: known[name] for name in needed if known[name] != plain[name]})
    return with_usual(model, features, np.arange(len(scored))), features


def _rewritten(model: Signature, terms: Terms) -> Signature:
    """An input with no features is average, which is 0. Those that `terms` lack stay."""

    def expanded(formula: Formula) -> Formula:
        if isinstance(formula, Operation):
            return Operation(formula.operator, expanded(formula.left), expanded(formula.right))
        if not isinstance(formula, str) or formula not in terms:
            return formula
        features, factor = terms[formula]
        return Operation("*", factor, reduce(partial(Operation, "+"), features)) if features else 0.0  # type: ignore[arg-type]

    texts = {text: to_text(expanded(model.tree_of(text))) for text in dict.fromkeys(model.formulas)}
    linear: dict[str, float] = {}
    for name, weight in model.linear.items():
        features, factor = terms.get(name, ([name], 1.0))
        linear |= {feature: linear.get(feature, 0.0) + weight * factor for feature in features}
    kept = {name: getattr(model, name) for name in Signature.__dataclass_fields__}  # a study's is a subclass
    return replace(Signature(**kept), formulas=[texts[text] for text in model.formulas], linear=linear)
