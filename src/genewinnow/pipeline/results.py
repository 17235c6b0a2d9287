"""The `Result` that a job's inputs hold."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from genewinnow.config.settings import Settings
from genewinnow.validation.result import Result


@dataclass
class SoFar:
    outdir: Path
    inputs: list[Path]
    settings: Settings

    @cached_property
    def result(self) -> Result:
        return Result.of_job(self.outdir, self.inputs, self.settings)
