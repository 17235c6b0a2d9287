"""Winnow a million probes to a small prognostic signature. The public API is in docs/python.md."""

import importlib
from typing import Any

from genewinnow.errors import GenewinnowError

__version__ = "0.2.0"
__all__ = ["GenewinnowError", "WinnowClassifier", "WinnowSelector", "WinnowSurvival", "__version__"]


def __getattr__(name: str) -> Any:
    """The estimators load on first use: every workflow job imports this file, and few need scikit-learn."""
    if name in __all__:
        return getattr(importlib.import_module("genewinnow.estimators"), name)
    raise AttributeError(f"module 'genewinnow' has no attribute {name!r}")
