from pathlib import Path

from genewinnow.config.evaluate import Design
from genewinnow.config.rounds import Round
from genewinnow.config.search import Budget
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import Json, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import NewFold
from genewinnow.validation import permutation


@job
def permute(
    new: NewFold,
    split: Table,
    folds: Table,
    design: Design,
    budget: Budget,
    plan: Json,
    repeat: int,
    trials: Path,
) -> None:
    with new.setup(trials) as setup:
        write_tsv(permutation.permute(setup, split, folds, design, budget, Round(**plan), repeat), trials)
