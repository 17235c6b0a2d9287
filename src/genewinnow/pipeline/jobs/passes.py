from pathlib import Path

from genewinnow.backends import choose_backend
from genewinnow.config.search import Gp, ModelRules
from genewinnow.data.files import MatrixFiles
from genewinnow.formats.output import read_tsv, write_tsv
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.search import passes
from genewinnow.search.gp.engine import DEVICE_CHECK
from genewinnow.search.stages import Stage
from genewinnow.search.training import Training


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
    parameters = patients.plan(gp, ModelRules(), seed).parameters
    write_tsv(
        passes.evolve(inputs, patients.objective, parameters, backend, seed, number, range(first, last + 1)),
        winners,
    )


def count_uses(winners: Table, step: Stage, counts: Path) -> None:
    write_tsv(passes.count_uses(winners, step), counts)
