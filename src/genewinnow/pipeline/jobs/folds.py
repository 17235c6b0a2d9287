from pathlib import Path

import pandas as pd

from genewinnow.config.search import Gp, ModelRules
from genewinnow.evaluate.cross_validation import run_fold
from genewinnow.evaluate.folds import cv_fold
from genewinnow.evaluate.scores import ScoreFiles
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.pipeline.jobs.new_fold import NewFold


def cross_validate(
    new: NewFold,
    split: Table,
    folds: Table,
    repeat: int,
    number: int,
    gp: Gp,
    rules: ModelRules,
    headline: str,
    formulas: dict[str, str],
    randoms: int,
    seed: int,
    scores: ScoreFiles,
    chosen: Path,
    random: Path,
) -> None:
    fold = cv_fold(split, folds, repeat, number, seed)
    with new.prepared(fold, chosen) as prepared:
        found = run_fold(
            prepared, prepared.training.plan(gp, rules, fold.seed), headline, formulas, randoms, new.backend()
        )
    found.scores.save(scores)
    write_tsv(found.chosen, chosen)
    write_tsv(pd.DataFrame({"signature": range(1, randoms + 1), "c_index": found.random}), random)
