from dataclasses import replace
from pathlib import Path

import pandas as pd

from genewinnow.config.evaluate import Limits, Split
from genewinnow.config.search import Gp, ModelRules, Plan
from genewinnow.evaluate.folds import Fold
from genewinnow.evaluate.split import Patients, draw_split
from genewinnow.evaluate.trials import Rows, run_trial, shuffled, trial_seed
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.new_fold import NewFold
from genewinnow.progress import progress, quiet


def resample_batch(
    new: NewFold,
    kind: str,
    first: int,
    last: int,
    limits: Limits,
    halves: Split,
    gp: Gp,
    rules: ModelRules,
    seed: int,
    scores: Path,
    chosen: Path,
) -> None:
    """The seed and a trial's number decide it, so batching does not."""
    backend, patients = new.backend(), Patients.of(new.cohort, limits, halves)
    tables: tuple[Rows, Rows] = ([], [])
    for number in progress(range(first, last + 1), kind.capitalize(), "searches"):
        own_seed, with_data = trial_seed(seed, kind, number), new.cohort.samples["sample"]
        own = shuffled(patients, with_data, own_seed) if kind == "permutations" else patients
        fold = Fold(draw_split(own, halves.train_fraction, own_seed), own_seed)
        with new.prepared(fold, scores) as prepared, quiet(kind != "observed"):
            if kind == "permutations":
                prepared = replace(
                    prepared,
                    clinical=shuffled(
                        replace(patients, covariates=prepared.clinical), with_data, own_seed
                    ).covariates,
                )
            found = run_trial(
                prepared, Plan.of(gp, gp, rules, own_seed), backend, must_succeed=kind == "observed"
            )
        for table, rows in zip(tables, found, strict=True):
            table += [(number, *row) for row in rows]
    write_tsv(pd.DataFrame(tables[1], columns=["trial", "by", "feature"]), chosen)
    write_tsv(pd.DataFrame(tables[0], columns=["trial", "model", "metric", "value", "note"]), scores)
