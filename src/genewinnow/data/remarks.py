"""What a reader has to tell the user. It knows no design, so the pipeline decides what stops a run."""

from dataclasses import dataclass, field
from typing import Protocol


class HasRemarks(Protocol):
    @property
    def notes(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def doubts(self) -> list[str]: ...


@dataclass(frozen=True)
class Remarks:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the terminal and the top of the report
    doubts: list[str] = field(default_factory=list)  # the same under `design: split`; they stop `cv`

    def __add__(self, other: HasRemarks) -> "Remarks":
        return Remarks(self.notes + other.notes, self.warnings + other.warnings, self.doubts + other.doubts)
