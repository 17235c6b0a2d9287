from dataclasses import replace
from pathlib import Path

from genewinnow.config.evaluate import External, Limits
from genewinnow.formats.output import atomic, scratch_beside
from genewinnow.pipeline.external import about_external
from genewinnow.pipeline.inputs import Hgnc, Json, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import FinalFold
from genewinnow.prepare.cohorts.study import read_study
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.validation.external import compare_cohorts


@job
def read_external(
    external: str,
    rules: External,
    downloads: Json,
    final: FinalFold,
    preparer: PreparerFiles,
    genes: Table,
    table: Hgnc,
    limits: Limits,
    folder: Path,
) -> None:
    with about_external(external), atomic(folder) as partial, scratch_beside(folder) as scratch:
        theirs = read_study(rules.cohort, downloads, partial, final.threads)
        setup = replace(final.setup, work=Work(scratch, final.threads))
        data = final.data_with(preparer)
        compared = compare_cohorts(external, theirs, setup, data, genes, rules, limits, table)
        compared.require_unseen_by(final.prior, data, rules.scale, setup.work)
        compared.save(partial)
