from pathlib import Path

from genewinnow.config.evaluate import CrossValidation, Limits, Split
from genewinnow.evaluate import folds as cv
from genewinnow.evaluate.balance import balance_table
from genewinnow.evaluate.design import final_split
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import OwnCohort, Table
from genewinnow.progress import log


def split_patients(
    cohort: OwnCohort, limits: Limits, halves: Split | None, seed: int, split: Path, balance: Path | None
) -> None:
    table, warnings = final_split(cohort, limits, halves, seed)
    for (half, reason), count in table.groupby(["set", "reason"]).size().items():
        log.info("%s, %s: %d", half, reason, count)
    for warning in warnings:
        log.warning("%s", warning)
    if halves and balance:
        write_tsv(balance_table(table, cohort.covariates(halves.balance)), balance)
    write_tsv(table.astype({"label": "Int64", "event": "Int64"}), split)


def draw_folds(
    cohort: OwnCohort, split: Table, rules: CrossValidation, objective: str, seed: int, folds: Path
) -> None:
    write_tsv(cv.draw_folds(split, rules, cohort.own_folds, objective, seed), folds)
