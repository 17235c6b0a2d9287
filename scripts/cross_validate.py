from genewinnow.pipeline.inputs import Given, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import NewFold
from genewinnow.validation.folds.design import fold_of
from genewinnow.validation.run import FoldFiles, run_fold


@job
def cross_validate(
    new: NewFold,
    given: Given,
    split: Table,
    folds: Table,
    repeat: int,
    number: int,
    randoms: int,
    files: FoldFiles,
) -> None:
    new.method = new.method.with_given(given)
    with new.setup(files.table) as setup:
        run_fold(setup, fold_of(split, folds, repeat, number), randoms).save(files)
