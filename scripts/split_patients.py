from pathlib import Path

from genewinnow.config.evaluate import Design
from genewinnow.data.clinical.table import whole_numbers
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.inputs import OwnCohort
from genewinnow.pipeline.job import job
from genewinnow.progress import log
from genewinnow.validation.folds.balance import balance_table
from genewinnow.validation.folds.design import final_split, split_warnings


@job
def split_patients(cohort: OwnCohort, design: Design, split: Path, balance: Path | None) -> None:
    table = final_split(cohort, design)
    for (half, reason), count in table.groupby(["set", "reason"]).size().items():
        log.info("%s, %s: %d", half, reason, count)
    for warning in split_warnings(table):
        log.warning("%s", warning)
    if design.halves and balance:
        write_tsv(balance_table(table, cohort.covariates(design.halves.balance)), balance)
    write_tsv(table.astype(whole_numbers(table)), split)
