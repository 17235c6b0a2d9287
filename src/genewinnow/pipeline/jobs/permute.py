from pathlib import Path

from genewinnow.config.search import Budget, Gp, ModelRules, Plan
from genewinnow.evaluate import permutation
from genewinnow.evaluate.folds import cv_fold
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.pipeline.jobs.new_fold import NewFold
from genewinnow.search.sizing import QUICK_BUDGET


def permute_fold(
    new: NewFold,
    split: Table,
    folds: Table,
    number: int,
    gp: Gp,
    budget: Budget,
    rules: ModelRules,
    headline: str,
    count: int,
    seed: int,
    scores: Path,
) -> None:
    fold = cv_fold(split, folds, 1, number, seed)
    plan = Plan.of(gp, budget.overriding(QUICK_BUDGET), rules, fold.seed)
    with new.prepared(fold, scores) as prepared:
        write_tsv(
            permutation.permute_fold(prepared, folds, plan, headline, count, seed, new.backend()), scores
        )
