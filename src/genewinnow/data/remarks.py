"""What a reader has to tell the user. Errors are gathered, so that `init` can show them all."""

from dataclasses import dataclass, field
from typing import Protocol

from genewinnow.errors import GenewinnowError


class HasRemarks(Protocol):
    @property
    def notes(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def errors(self) -> list[str]: ...


@dataclass(frozen=True)
class Remarks:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the terminal and the top of the report
    errors: list[str] = field(default_factory=list)  # each would make a verdict wrong

    def __add__(self, other: HasRemarks) -> "Remarks":
        return Remarks(self.notes + other.notes, self.warnings + other.warnings, self.errors + other.errors)

    def raise_errors(self) -> None:
        if self.errors:
            raise GenewinnowError("\n".join(self.errors))
