"""What a question adds to a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Answer:
    sentence: str  # for the report's first screen
    tables: Mapping[str, pd.DataFrame]  # by the part of the result
    method: str  # for the report's Methods
    facts: Mapping[str, Any] = field(default_factory=dict)  # for verdict.json, under the question's name
    warnings: tuple[str, ...] = ()
