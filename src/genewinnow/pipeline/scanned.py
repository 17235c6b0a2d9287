"""The data of a scan."""

from dataclasses import dataclass
from pathlib import Path

from genewinnow.association.source import Source, open_results
from genewinnow.data.files import MatrixFiles
from genewinnow.pipeline.inputs import OwnCohort


@dataclass
class Scanned:
    cohort: OwnCohort
    features: MatrixFiles | None
    annotation: Path | None
    split: Path | None

    def open(self) -> Source:
        return open_results(self.cohort, self.features, self.annotation, self.split)
