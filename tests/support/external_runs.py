"""The jobs that take a formula from a cohort to an external one, in one process."""

from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.config.given import CENTRED
from genewinnow.config.method import Method
from genewinnow.config.search import Learning
from genewinnow.config.settings import read_settings
from genewinnow.data.geo.studies import download_study
from genewinnow.formats.output import atomic, write_tsv
from genewinnow.genes.hgnc import GeneTable
from genewinnow.pipeline.external import about_external
from genewinnow.prepare.cohorts.study import read_study
from genewinnow.prepare.kinds import fit_preparer, load_preparer
from genewinnow.prepare.preparer import PreparerFiles, Work
from genewinnow.training.given import given_model
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.training.train import Trained
from genewinnow.validation.external import Outsiders, compare_cohorts, validate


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
    setup = Setup(cohort, Method(learning=Learning(objective="survival")), None, work)
    data = replace(Prepared.of(setup, Fold(split, 1), features), preparer=load_preparer(files))
    final = SimpleNamespace(cohort=cohort, split=split, features=features)
    return SimpleNamespace(folder=folder, final=final, fitted=preparer, setup=setup, data=data, genes=genes)


def evaluate(run, cohort, formula, scale="auto", study=None, **formulas):
    """Returns the external cohort's folder. `formula` is that of the headline model, `compact`."""
    out, rules = run.folder / "external/other", {"cohort": cohort, "scale": scale}
    settings = read_settings({"models": {"compact_inputs": 2}, "evaluate": {"external": {"other": rules}}})
    rules = settings.evaluate.external["other"].model_copy(update={"study": study})
    settings.evaluate.external["other"] = rules
    models = {
        name: replace(given_model(name, f"{CENTRED} {text}", run.data), preparer=run.fitted)
        for name, text in ({"compact": formula} | formulas).items()
    }
    for name, model in models.items():
        model.save(run.folder / f"model/{name}.json")
    trained = Trained(run.data, models, {"compact": np.zeros(len(run.data.outcome))}, [], {})
    with (
        about_external("other"),
        mock.patch("genewinnow.validation.evidence.metrics.compare_groups", dict_of),
    ):
        with atomic(out / "cohort") as partial:
            theirs = read_study(rules.cohort, download_study(rules.cohort, run.folder / "cache"), partial, 1)
            compare_cohorts("other", theirs, run.setup, run.data, run.genes, rules, Limits()).save(partial)
        theirs = Outsiders.open(out / "cohort", run.genes, GeneTable())
        validate("other", theirs, trained, settings, run.setup.work).write_parts(out)
    return out


def dict_of(*_):
    """Stands in for the comparison of risk groups, which is slow, and tested elsewhere."""
    return {}
