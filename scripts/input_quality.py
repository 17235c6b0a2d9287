from pathlib import Path

import pandas as pd

from genewinnow.formats.output import write_tsv
from genewinnow.model.file import load_model
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.quality import read_batches
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.quality.inputs import flawed_inputs


@job
def input_quality(batches: list[Path], models: list[Path], table: Path) -> None:
    """A committee is left out: no one of its many inputs decides a score."""
    used = pd.concat(
        model.preparer.cells(model.inputs).assign(model=model.name)
        for model in map(load_model, models)
        if isinstance(model.preparer, ProbePreparer | ProbeSetPreparer)
        and not (model.is_vote or model.clinical)
    )
    users = used.groupby("feature")["model"].agg(lambda names: ", ".join(names.unique()))
    found = flawed_inputs(used.drop(columns="model").drop_duplicates(), read_batches(batches))
    write_tsv(found.assign(models=found["feature"].map(users)), table)
