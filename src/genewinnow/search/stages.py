"""The one sequence of a search: its passes, then a final run. Light, as Snakemake plans its jobs by it."""

from collections.abc import Sequence
from dataclasses import dataclass

from genewinnow.config.search import Pass


@dataclass(frozen=True)
class Stage:
    """It draws on the features that the stage before it kept."""

    number: int  # names its random streams; the final run's is 0, however many passes come before it
    rule: Pass

    @property
    def name(self) -> str:
        return f"pass{self.number}" if self.number else "final"


def stages_of(passes: Sequence[Pass]) -> list[Stage]:
    return [*(Stage(number, rule) for number, rule in enumerate(passes, start=1)), Stage(0, Pass(runs=1))]
