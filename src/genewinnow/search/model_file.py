"""A signature as JSON. docs/predict.md describes the format."""

from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import read_json, write_json
from genewinnow.formats.text import require_file
from genewinnow.prepare.kinds import PREPARERS
from genewinnow.search.curve import SurvivalCurve
from genewinnow.search.signature import Signature

FORMAT_VERSIONS = (1, 2)


class _Content(BaseModel):
    name: str
    formula: str | list[str] = Field(min_length=1)
    threshold: FiniteFloat = Field(strict=True)
    inputs: list[str]
    details: dict[str, Any]
    preparation: dict[str, Any]
    linear: dict[str, FiniteFloat] = {}
    survival: SurvivalCurve | None = None


def save_signature(signature: Signature, path: Path) -> None:
    """In the oldest format that gives its scores, so that more releases can read it."""
    assert signature.preparer is not None
    content = {
        "format_version": 2 if signature.linear else 1,
        "name": signature.name,
        "formula": list(signature.formulas) if signature.is_vote else signature.formulas[0],
        "threshold": signature.threshold,
        "inputs": signature.inputs,
        "details": dict(signature.details),
        "preparation": signature.preparer.select(signature.inputs).record(path.parent),
    }
    optional = {"linear": dict(signature.linear), "survival": signature.curve and asdict(signature.curve)}
    write_json(content | {key: value for key, value in optional.items() if value}, path)


def load_signature(path: Path, reference: Path | None = None) -> Signature:
    """`reference` is the folder of a chip model's reference, if it is not where the model says."""
    require_file(path)
    stored = read_json(path)
    with errors_about(f"{path} is not a model that this version can use"):
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if version is None:
            raise GenewinnowError("it has no format_version. Models are the files in a run's model/ folder.")
        if version not in FORMAT_VERSIONS:
            raise GenewinnowError(f"its format_version is {version}. Upgrade genewinnow.")
        try:
            return _signature(_Content.model_validate(stored), path.resolve().parent, reference)
        except ValidationError as error:
            cause = error.errors()[0]
            raise GenewinnowError(
                f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}. Use an unchanged file from a run's "
                "model/ folder."
            ) from None


def _signature(content: _Content, folder: Path, reference: Path | None) -> Signature:
    formulas = [content.formula] if isinstance(content.formula, str) else content.formula
    signature = Signature(
        content.name,
        formulas,
        content.threshold,
        formulas is content.formula,
        content.linear,
        None,
        content.survival,
        content.details,
    )
    if set(signature.inputs) != set(content.inputs):
        raise GenewinnowError("its inputs are not those of its formula")
    if content.survival and not _is_sound(content.survival):
        raise GenewinnowError(
            "its survival curve is damaged. Use an unchanged file from a run's model/ folder."
        )
    record = content.preparation | ({"reference": str(reference.resolve())} if reference else {})
    if (kind := PREPARERS.get(str(record.get("kind")))) is None:
        raise GenewinnowError("it does not say how to prepare its inputs, or in a way that needs an upgrade.")
    return replace(signature, preparer=kind.from_record(record, signature.inputs, folder))


def _is_sound(curve: SurvivalCurve) -> bool:
    numbers = [*astuple(curve.scale), curve.slope, curve.intercept, *curve.times, *curve.hazards]
    rising = all((np.diff(steps) >= 0).all() for steps in (curve.times, (0, *curve.hazards)))
    whole = len(curve.times) == len(curve.hazards)
    return bool(np.isfinite(numbers).all() and rising and whole and curve.scale.spread > 0)
