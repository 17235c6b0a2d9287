from pathlib import Path

from genewinnow.config.search import Learning
from genewinnow.data.files import MatrixFiles
from genewinnow.evaluate.fold_data import FoldData
from genewinnow.evaluate.folds import Fold
from genewinnow.pipeline.jobs.inputs import Candidates, Matrix, OwnCohort, Table


def training_set(
    cohort: OwnCohort,
    split: Table,
    features: Matrix,
    candidates: Candidates,
    learning: Learning,
    seed: int,
    training: MatrixFiles,
    labels: Path,
) -> None:
    data = FoldData(Fold(split, seed), features, cohort.covariates(learning.clinical), learning, candidates)
    data.training.save(training, labels)
