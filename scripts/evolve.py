from pathlib import Path

from genewinnow.backends import choose_backend
from genewinnow.config.search import Gp, Models
from genewinnow.data.files import MatrixFiles
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.pipeline.job import job
from genewinnow.search import passes
from genewinnow.search.gp.engine import DEVICE_CHECK
from genewinnow.search.training import Training


@job
def evolve(
    training: MatrixFiles,
    labels: Path,
    previous: Path | None,
    objective: str,
    gp: Gp,
    seed: int,
    number: int,
    first: int,
    last: int,
    winners: Path,
    device: str,
    threads: int,
) -> None:
    patients, backend = (
        Training.open(training, labels, objective),
        choose_backend(device, threads, DEVICE_CHECK),
    )
    inputs = patients.features.select(passes.kept_features(read_tsv(previous)) if previous else None)
    parameters = patients.plan(gp, Models(), seed).parameters
    write_tsv(
        passes.evolve(inputs, patients.objective, parameters, backend, seed, number, range(first, last + 1)),
        winners,
    )
