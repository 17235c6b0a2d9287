from pathlib import Path

from genewinnow.data.files import MatrixFiles
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import FinalFold


@job
def training_set(final: FinalFold, training: MatrixFiles, labels: Path) -> None:
    final.data.training.save(training, labels)
