"""A signature as plain data, for the scorers in other languages."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed
from genewinnow.model.checks import checks_of
from genewinnow.model.curve import Competing, SurvivalCurve
from genewinnow.model.formula import Formula, Operation
from genewinnow.model.signature import DIGITS, Signature
from genewinnow.prepare import soundness
from genewinnow.prepare.likeness import as_plain
from genewinnow.prepare.studies import StudiesPreparer
from genewinnow.stats.intervals import Z

# The constants and the messages of the checks.
RULES = {name: value for name, value in vars(soundness).items() if name.isupper()}


def portable(signature: Signature) -> dict[str, Any]:
    """Formulas are in postfix, where x0 is the first input less its mean."""
    if isinstance(signature.preparer, StudiesPreparer):
        studies = listed(list(signature.preparer.platforms))
        raise GenewinnowError(f"a scorer takes each sample alone. Add --study with one of {studies}.")
    places = {name: place for place, name in enumerate(signature.inputs)}
    formulas = Counter(_postfix(tree, places) for tree in signature.trees)
    return {
        "threshold": float(signature.threshold),
        "is_vote": signature.is_vote,
        "formulas": list(formulas),
        "seats": list(formulas.values()),
        "weighted": [places[name] for name in signature.linear],
        "weights": list(map(float, signature.linear.values())),
        "clinical": _clinical(signature),
        "curve": signature.timed_curve and _curve(signature.timed_curve),
        "checks": as_plain(checks_of(signature)),
    }


def _clinical(signature: Signature) -> dict[str, Any] | None:
    """Each pair of numbers is for the score, and for the competing events' log hazard."""
    if (part := signature.clinical) is None:
        return None
    competing = signature.curve and signature.curve.competing
    constant, own = part.in_own_units(part.weights)
    offset, other = part.in_own_units((competing and competing.weights) or [0.0] * len(part.weights))
    columns: list[dict[str, Any]] = []
    for name in own:
        if isinstance(points := own[name], dict):
            pairs = [[points[value], other[name][value]] for value in points]  # type: ignore[index]
            keys = list(map(soundness.category_key, points))
            columns.append({"name": name, "categories": list(points), "keys": keys, "points": pairs})
        else:
            columns.append({"name": name, "limits": list(part.limits(name)), "slopes": [points, other[name]]})
    genes = {"gene_weight": part.gene_weight, "scale": asdict(part.gene_scale)}
    return genes | {"constants": [constant, offset], "columns": columns}


def _curve(curve: SurvivalCurve) -> dict[str, Any]:
    models: list[SurvivalCurve | Competing] = [curve, curve.competing] if curve.competing else [curve]
    zeros = [0.0] * len(curve.times)
    causes = [
        {
            "slope": own.slope,
            "has_terms": own is curve.competing and curve.needs_terms,
            "hazards": list(own.hazards),
            "slope_variance": own.errors.slope_variance if own.errors else 0.0,
            "variances": list(own.errors.variances) if own.errors else zeros,
            "drifts": list(own.errors.drifts) if own.errors else zeros,
        }
        for own in models
    ]
    shown = {"has_intervals": curve.errors is not None, "z": Z, "digits": DIGITS}
    return {"scale": asdict(curve.scale), "times": list(curve.times), "causes": causes, **shown}


def _postfix(formula: Formula, places: Mapping[str, int]) -> str:
    if isinstance(formula, Operation):
        return f"{_postfix(formula.left, places)} {_postfix(formula.right, places)} {formula.operator}"
    return f"x{places[formula]}" if isinstance(formula, str) else str(np.float32(formula))
