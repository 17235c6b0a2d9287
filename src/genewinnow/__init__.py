"""Winnow a million probes to a small prognostic signature. The public API is in docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from genewinnow.errors import GenewinnowError

if TYPE_CHECKING:
    from genewinnow.api import discover
    from genewinnow.data.cohort import Cohort
    from genewinnow.estimators import WinnowClassifier, WinnowSelector, WinnowSurvival
    from genewinnow.model.file import load_model
    from genewinnow.model.signature import Signature
    from genewinnow.prior.building import build_prior
    from genewinnow.report.validation import Validation, validate
    from genewinnow.validation.result import Result

__version__ = "0.3.0"
__all__ = [
    "Cohort",
    "GenewinnowError",
    "Result",
    "Signature",
    "Validation",
    "WinnowClassifier",
    "WinnowSelector",
    "WinnowSurvival",
    "__version__",
    "build_prior",
    "discover",
    "load_model",
    "validate",
]
_HOMES = {
    "Cohort": "data.cohort",
    "build_prior": "prior.building",
    "discover": "api",
    "Result": "validation.result",
    "Signature": "model.signature",
    "load_model": "model.file",
    "validate": "report.validation",
    "Validation": "report.validation",
}


def __getattr__(name: str) -> Any:
    """Each loads on first use: every command and job imports this file, and few need the whole library."""
    if name in __all__:
        return getattr(importlib.import_module(f"genewinnow.{_HOMES.get(name, 'estimators')}"), name)
    raise AttributeError(f"module 'genewinnow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
