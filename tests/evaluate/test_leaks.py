"""Test patients get other measurements, outcomes and ages, and all that a fold learns stays the same."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow.backends import Cpu
from genewinnow.config.evaluate import CrossValidation
from genewinnow.config.search import Gp, ModelRules
from genewinnow.config.settings import read_settings
from genewinnow.data.load import load_cohort
from genewinnow.evaluate import permutation
from genewinnow.evaluate.folds import Fold, cv_fold, draw_folds, train_on_everyone
from genewinnow.evaluate.split import Patients, draw_split
from genewinnow.evaluate.trials import shuffled
from genewinnow.formats.output import read_tsv
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Work
from genewinnow.search.calibration import out_of_fold_scores, with_curves
from genewinnow.search.model_file import save_signature
from genewinnow.search.search import search
from support.chip_cohort import random_matrix
from support.chip_files import text_cdf, write_chips
from support.external_runs import as_cohort, evaluate, train
from support.folds import new_fold

GP = Gp(grid=(32, 32), tile=16, generations=2, passes=[{"runs": 1, "top": 4}])
SIDE, SAMPLES = 12, pd.Index([f"p{number:02}" for number in range(40)], name="sample")
OUTCOME = ["time", "event"]


def simulated(seed, spread):
    """The first features raise the hazard."""
    random, poor = np.random.default_rng(seed), np.random.default_rng(seed).permutation(40) % 2
    logs = np.linspace(6, 11, SIDE**2)[:, None] + random.normal(0, spread, (SIDE**2, 40))
    logs[:3] += poor
    time, age = np.where(poor, 1, 10) + random.random(40), random.integers(40, 80, 40)
    return logs, pd.DataFrame({"time": time.round(3), "event": poor, "age": age}, SAMPLES)


def stored(folder, kind, logs, clinical):
    """A cohort's settings, and a fold's job on it."""
    folder.mkdir()
    clinical.to_csv(folder / "clinical.csv")
    source = {"clinical": str(folder / "clinical.csv"), "columns": {name: name for name in clinical}}
    chips, layouts = {}, {}
    if kind in ("matrix", "counts"):
        values = np.rint(2**logs) if kind == "counts" else np.where(np.eye(*logs.shape), -np.inf, logs)
        pd.DataFrame(values, columns=SAMPLES).add_prefix("g", axis=0).to_csv(folder / "values.csv")
        source[kind] = str(folder / "values.csv")
    else:
        cells = np.float32(2**logs).round(1).T.reshape(-1, SIDE, SIDE)
        write_chips(folder / "chips", dict(zip(SAMPLES, cells, strict=True)))
        sets = {
            f"{x}_{y}_at": [(x + at, y) for at in range(3)] for x in (0, 3, 6, 9) for y in range(0, SIDE, 2)
        }
        layouts["Tiny"] = folder / "Tiny.CDF"
        layouts["Tiny"].write_bytes(text_cdf(sets, SIDE, SIDE))
        source["chips"], chips = str(folder / "chips"), {"features": kind}
    settings = read_settings({"design": "cv", "cohort": source, "chips": chips, "gp": {"adjust": True}})
    load_cohort(settings.cohort, folder / "cohort", folder / "cache")
    return settings, new_fold(folder / "cohort", settings, layouts=layouts)


def drawn(source, settings, new):
    """A fold, and the folds of which it is one."""
    patients = Patients.of(new.cohort, settings.outcome, settings.split)
    if source in ("split", "shuffled split"):
        patients = patients if source == "split" else shuffled(patients, SAMPLES, 1)
        return Fold(draw_split(patients, 0.7, 1), 1), None
    everyone = train_on_everyone(patients.labels, SAMPLES)
    own = pd.Series(["north", "north", "south", "west"] * 10, SAMPLES) if source == "own" else None
    folds = draw_folds(everyone, CrossValidation(folds=3, repeats=2), own, "survival", 1)
    return cv_fold(everyone, folds, 1 + (source == "second repeat"), 2, 1), folds


def before_and_after(tmp_path, kind, source):
    (logs, clinical), (other_logs, other) = simulated(1, 0.5), simulated(2, 1.5)
    settings, new = stored(tmp_path / "before", kind, logs, clinical)
    fold, folds = drawn(source, settings, new)
    yield tmp_path / "before", new, fold, folds
    tested = ~SAMPLES.isin(fold.training["sample"])
    clinical[tested], patients = other[tested], fold.patients.set_index("sample")
    patients.loc[SAMPLES[tested], [*OUTCOME, "label"]] = other[tested][[*OUTCOME, "event"]].to_numpy()
    new = stored(tmp_path / "after", kind, np.where(tested, other_logs - 1, logs), clinical)[1]
    yield tmp_path / "after", new, replace(fold, patients=patients.reset_index()), folds


def learnt(folder, new, fold, _):
    """The model files, and the training patients' scores by every model and baseline; and everyone's."""
    names = fold.training["sample"].tolist()
    preparer = fit_preparer(new.cohort, names, new.chips, Work(folder, 1, new.layouts))
    with new.prepared(fold, folder / "file") as prepared:
        training, plan = prepared.training, prepared.training.plan(GP, ModelRules(), 1)
        arguments = (training.features, training.objective, plan, Cpu(1))
        found = search(*arguments)
        inner = out_of_fold_scores(*arguments, found.signatures, found.pairs)
        models = with_curves(found.signatures, training.features, training.outcome, inner)
        scores = prepared.scores(models, "compact", inner["compact"]).joined(prepared.baselines(4)[0])
    for name, model in models.items():
        save_signature(replace(model, preparer=preparer), folder / f"model/{name}.json")
    files = {file.name: file.read_text() for file in folder.glob("model/*.json")}
    return files, scores.curves, scores.only(names).table, scores.table


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("probes", "k folds"),
        ("probe_sets", "split"),
        ("matrix", "own"),
        ("matrix", "shuffled split"),
        ("counts", "second repeat"),
    ],
)
def test_no_test_patient_shapes_a_model_file_or_a_baseline(kind, source, tmp_path):
    before, after = (learnt(*case) for case in before_and_after(tmp_path, kind, source))
    assert len(before[0]) == 3
    assert before[:2] == after[:2]
    pd.testing.assert_frame_equal(before[2], after[2], check_exact=True)
    assert not before[3].equals(after[3])


def test_no_test_patient_shapes_the_model_of_a_permutation(tmp_path, monkeypatch):
    formulas, values, quick_search = [], [], permutation.quick_search

    def watched(training, *arguments):
        found = quick_search(training, *arguments)
        formulas.append((found["compact"].score(training).tolist(), found["compact"].threshold))
        return found

    monkeypatch.setattr(permutation, "quick_search", watched)
    for folder, new, fold, folds in before_and_after(tmp_path, "matrix", "k folds"):
        with new.prepared(fold, folder / "file") as prepared:
            plan = prepared.training.plan(GP, ModelRules(), 1)
            found = permutation.permute_fold(prepared, folds, plan, "compact", 2, 1, Cpu(1), ["c_index"])
        values.append(found["value"].tolist())
    assert formulas[:3] == formulas[3:]
    assert formulas[0] != formulas[1]
    assert values[0] != values[1]


def test_no_external_patient_shapes_the_prediction_for_another(tmp_path):
    own, other = random_matrix(1), random_matrix(2, "x")
    run, found = train(tmp_path, as_cohort(own, tmp_path / "own"), own.columns), []
    for table in (other, random_matrix(3, "x").assign(x0=other["x0"])):
        folder = evaluate(run, as_cohort(table, tmp_path / "other"), "[g1] - [g2]", "frozen")
        found.append(
            read_tsv(folder / "predictions.tsv").set_index("sample").filter(regex="model|score|surv")
        )
        shutil.rmtree(folder)
    pd.testing.assert_frame_equal(found[0].loc[["x0"]], found[1].loc[["x0"]], check_exact=True)
    assert not found[0].equals(found[1])
