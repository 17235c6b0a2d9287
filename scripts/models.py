from dataclasses import replace
from pathlib import Path

import pandas as pd

from genewinnow.formats.output import write_tsv
from genewinnow.model.gene_names import with_genes
from genewinnow.pipeline.inputs import Given, Hgnc, Table
from genewinnow.pipeline.job import job
from genewinnow.pipeline.setups import FinalFold
from genewinnow.prepare.preparer import PreparerFiles
from genewinnow.training.train import train
from genewinnow.validation.variants import variant_scores


@job
def models(
    final: FinalFold,
    preparer: PreparerFiles,
    given: Given,
    annotation: Table,
    table: Hgnc,
    first_winners: Table,
    final_winners: Table,
    files: list[Path],
    inner_scores: Path,
    variants: Path,
) -> None:
    data = final.data_with(preparer)
    setup = replace(final.setup, method=final.method.with_given(given))
    trained = train(setup, data.fold, data=data, winners=[first_winners, final_winners])
    named = with_genes(trained.models, data.features.features, annotation, table)
    for file in files:
        named[file.stem].save(file)
    write_tsv(pd.DataFrame({"sample": data.training.features.samples, **trained.inner}), inner_scores)
    write_tsv(variant_scores(trained), variants)
