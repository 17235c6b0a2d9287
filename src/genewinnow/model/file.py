"""A signature as JSON. docs/predict.md describes the format."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic_core import ValidationError

from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import read_json, write_json
from genewinnow.formats.records import NOT_EMPTY, STRICT, Finite, as_record
from genewinnow.formats.tables.text import require_file
from genewinnow.model.checks import Usual
from genewinnow.model.clinical import ClinicalPart
from genewinnow.model.curve import SurvivalCurve
from genewinnow.model.gene_names import GeneRecords, as_records, from_records
from genewinnow.model.signature import Signature
from genewinnow.prepare.kinds import preparer_of
from genewinnow.prepare.likeness import as_plain

FORMAT_VERSIONS = (1, 2, 3)


@dataclass(kw_only=True)
class _Content:
    name: str
    formula: Annotated[str, NOT_EMPTY] | Annotated[list[str], NOT_EMPTY]
    threshold: Annotated[Finite, STRICT]
    inputs: list[str]
    details: dict[str, Any]
    preparation: dict[str, Any]
    linear: dict[str, Finite] = field(default_factory=dict)
    survival: SurvivalCurve | None = None
    clinical: ClinicalPart | None = None
    usual: Usual | None = None
    genes: GeneRecords = field(default_factory=dict)
    arms: dict[str, str] | None = None


def save_signature(signature: Signature, path: Path) -> None:
    assert signature.preparer is not None
    content = {
        "format_version": FORMAT_VERSIONS[-1],
        "name": signature.name,
        "formula": list(signature.formulas) if signature.is_vote else signature.formulas[0],
        "threshold": signature.threshold,
        "inputs": signature.inputs,
        "details": dict(signature.details),
        "preparation": signature.preparer.select(signature.inputs).record(path.parent),
    }
    optional = {
        "linear": dict(signature.linear),
        "survival": signature.curve
        and {key: value for key, value in asdict(signature.curve).items() if value is not None},
        "clinical": signature.clinical and asdict(signature.clinical),
        "usual": as_plain(signature.usual),
        "genes": as_records(signature.identities),
        "arms": signature.arms and dict(signature.arms),
    }
    write_json(content | {key: value for key, value in optional.items() if value}, path)


def load_model(path: Path | str, reference: Path | str | None = None) -> Signature:
    """Open a model that any release saved.

    Parameters
    ----------
    path : path
        A file from a run's `model/` folder, or from `Signature.save`.
    reference : path, default=None
        For a model of chips, the run's `reference/` folder, if it is not where the model says.

    Returns
    -------
    model : Signature
    """
    path, reference = Path(path), Path(reference) if reference else None
    require_file(path)
    stored = read_json(path)
    with errors_about(f"{path} is not a model that this version can use"):
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if version is None:
            raise GenewinnowError("it has no format_version. Models are the files in a run's model/ folder.")
        if version not in FORMAT_VERSIONS:
            raise GenewinnowError(f"its format_version is {version}. Upgrade genewinnow.")
        try:
            return _signature(as_record(_Content, stored), path.resolve().parent, reference)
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
        content.clinical,
        content.usual,
        from_records(content.genes),
        content.arms,
    )
    if set(signature.inputs) != set(content.inputs):
        raise GenewinnowError("its inputs are not those of its formula")
    if content.survival and not content.survival.is_sound:
        raise GenewinnowError(
            "its survival curve is damaged. Use an unchanged file from a run's model/ folder."
        )
    record = content.preparation | ({"reference": str(reference.resolve())} if reference else {})
    preparer = preparer_of(record.get("kind")).from_record(record, signature.inputs, folder)
    return replace(signature, preparer=preparer)
