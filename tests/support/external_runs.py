"""The jobs that take a formula from a cohort to an external one, in one process."""

import inspect
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.config.search import Learning
from genewinnow.data.study_downloads import download_study
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.external import evaluate_external
from genewinnow.pipeline.jobs.final_fold import FinalFold
from genewinnow.pipeline.jobs.read_external import read_external
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.prepare.study import read_study
from genewinnow.search.given import given_model
from genewinnow.search.model_file import save_signature


def outcomes(samples, folder, hazards=0.0, **columns):
    random = np.random.default_rng(3)
    times = (random.exponential(8, len(samples)) / np.exp(hazards)).clip(0.1, 14).round(3)
    table = pd.DataFrame({"sample": samples, "years": times, "dead": (times < 14).astype(int), **columns})
    write_tsv(table, folder / "clinical.tsv")
    return {"clinical": str(folder / "clinical.tsv"), "columns": {"time": "years", "event": "dead"}}


def as_cohort(table, folder, **columns):
    """The second feature raises the hazard."""
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / "matrix.tsv", sep="\t")
    hazards = 2 * (table.iloc[1] - table.iloc[1].mean()).to_numpy() / table.iloc[1].std()
    return {"matrix": str(folder / "matrix.tsv"), **outcomes(table.columns, folder, hazards, **columns)}


def train(folder, source, training):
    own = Source(**source)
    cohort = read_study(own, download_study(own, folder / "cache"), folder / "cohort", 1)
    return trained_on(cohort, cohort.annotation, folder, training)


def trained_on(cohort, genes, folder, training):
    split, work = cohort.patients(Limits()), Work(folder)
    split.insert(1, "set", np.where(split["sample"].isin(training), "train", "excluded"))
    preparer = fit_preparer(cohort, list(training), Chips(), work)
    preparer.save(files := PreparerFiles(folder / "preparation.json", folder / "training.tsv"))
    features = preparer.transform(cohort.measurements, work)
    final = FinalFold(
        cohort, split, features, None, Learning(objective="survival", adjust=False, clinical=[]), 1
    )
    return SimpleNamespace(folder=folder, final=final, fitted=preparer, preparer=files, genes=genes)


def evaluate(run, cohort, formula, scale="auto", study=None, **formulas):
    """Returns the external cohort's folder. `formula` is that of the headline model, `mine`."""
    training, out, source = run.final.prepared.training, run.folder / "external/other", Source(**cohort)
    models = {
        run.folder / f"model/{name}.json": given_model(name, text, training.features, training.outcome)
        for name, text in ({"mine": formula} | formulas).items()
    }
    for path, model in models.items():
        save_signature(replace(model, preparer=run.fitted), path)
    known = (
        vars(run) | vars(run.final) | {"external": "other", "source": source, "scale": scale, "study": study}
    )
    known |= {"downloads": download_study(source, run.folder / "cache"), "limits": Limits(), "is_cv": True}
    known |= {"folder": out / "cohort", "threads": 1, "models": list(models), "headline": "mine", "size": 2}
    known |= {"inner_scores": pd.DataFrame({"mine": np.zeros(len(training.outcome))}), "horizons": [6]}
    known |= {"simulated": True, "summary": out / "summary.json", "figure": [], "calibration_figure": []}
    with mock.patch(
        "genewinnow.evaluate.assess.compare_groups", return_value={}
    ):  # slow, and tested elsewhere
        for job in (read_external, evaluate_external):
            job(**{name: known.get(name, out / f"{name}.tsv") for name in inspect.signature(job).parameters})
    return out
