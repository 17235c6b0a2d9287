from pathlib import Path

from genewinnow.formats.output import write_json
from genewinnow.pipeline.inputs import Absent, Candidates, Matrix
from genewinnow.pipeline.job import job
from genewinnow.validation.overlap import require_overlap


@job
def check_overlap(features: Matrix, candidates: Candidates, external: Absent, counts: Path) -> None:
    write_json(require_overlap(features.features, candidates, external), counts)
