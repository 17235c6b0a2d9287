"""Test patients get other measurements, outcomes and ages, and all that a fold learns stays the same."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.evaluate import Design
from genewinnow.config.rounds import Round
from genewinnow.config.search import Budget
from genewinnow.config.settings import read_settings
from genewinnow.data.load import load_cohort
from genewinnow.formats.output import read_tsv
from genewinnow.training.train import train as train_models
from genewinnow.validation import permutation
from genewinnow.validation.baselines import baseline_scores
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of
from genewinnow.validation.scores import Scores
from support.chip_cohort import random_matrix
from support.chip_files import text_cdf, write_chips
from support.external_runs import as_cohort, evaluate, train
from support.folds import folds_of, setup_of

GP = {"grid": (32, 32), "tile": 16, "generations": 2, "passes": [{"runs": 1, "top": 4}], "adjust": True}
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
    """A cohort's settings, and the setup of its folds."""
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
    settings = read_settings({"cohort": source, "chips": chips, "gp": GP})
    cohort = load_cohort(settings.cohort, folder / "cohort", folder / "cache")
    return settings, setup_of(cohort, settings, folder, layouts)


def drawn(source, settings, setup):
    """A fold, and the folds of which it is one."""
    if source.endswith("split"):
        halves = {"design": "split", "split": {"train_fraction": 0.7}, "evaluate": {"repeats": 1}}
        design = read_settings(halves).sampling
        folds = draw_folds(setup.cohort, design)
        return fold_of(final_split(setup.cohort, design), folds, int(source == "repeated split"), 1), folds
    everyone = final_split(setup.cohort, settings.sampling)
    own = pd.Series(["north", "north", "south", "west"] * 10, SAMPLES) if source == "own" else None
    folds = folds_of(everyone, own, folds=3, repeats=2)
    return fold_of(everyone, folds, 1 + (source == "second repeat"), 2), folds


def before_and_after(tmp_path, kind, source):
    (logs, clinical), (other_logs, other) = simulated(1, 0.5), simulated(2, 1.5)
    settings, setup = stored(tmp_path / "before", kind, logs, clinical)
    fold, folds = drawn(source, settings, setup)
    yield tmp_path / "before", setup, fold, folds
    tested = ~SAMPLES.isin(fold.training["sample"])
    clinical[tested], patients = other[tested], fold.patients.set_index("sample")
    patients.loc[SAMPLES[tested], [*OUTCOME, "label"]] = other[tested][[*OUTCOME, "event"]].to_numpy()
    setup = stored(tmp_path / "after", kind, np.where(tested, other_logs - 1, logs), clinical)[1]
    yield tmp_path / "after", setup, replace(fold, patients=patients.reset_index()), folds


def learnt(folder, setup, fold, _):
    """The model files, and the training patients' scores by every model and baseline; and everyone's."""
    names = fold.training["sample"].tolist()
    trained = train_models(setup, fold)
    scores = Scores.by(trained.data, trained.models).joined(baseline_scores(trained.data, 4)[0])
    for name, model in trained.models.items():
        model.save(folder / f"model/{name}.json")
    files = {file.name: file.read_text() for file in folder.glob("model/*.json")}
    return files, scores.curves, scores.only(names).table, scores.table


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("probes", "k folds"),
        ("probe_sets", "split"),
        ("matrix", "own"),
        ("matrix", "repeated split"),
        ("counts", "second repeat"),
    ],
)
def test_no_test_patient_shapes_a_model_file_or_a_baseline(kind, source, tmp_path):
    before, after = (learnt(*case) for case in before_and_after(tmp_path, kind, source))
    assert len(before[0]) == 4
    assert before[:2] == after[:2]
    pd.testing.assert_frame_equal(before[2], after[2], check_exact=True)
    assert not before[3].equals(after[3])


def test_no_test_patient_shapes_the_model_of_a_permutation(tmp_path, monkeypatch):
    formulas, values, quick_searches = [], [], permutation.quick_searches

    def watched(space, *arguments):
        for found in quick_searches(space, *arguments):
            formulas.append((found["compact"].score(space.training).tolist(), found["compact"].threshold))
            yield found

    monkeypatch.setattr(permutation, "quick_searches", watched)
    for _, setup, fold, folds in before_and_after(tmp_path, "matrix", "k folds"):
        plan = Round(blocks={1: 2}, tests=["c_index"])
        found = permutation.permute(
            setup, fold.patients, folds, Design(seed=1, limits={}, cv={"by": "cohort"}), Budget(), plan, 1
        )
        values.append(found["value"].tolist())
    # The folds stay as they are, and only the second one's test patients were changed.
    before, after = np.array(formulas, object).reshape(2, -1, 3, 2).tolist()
    assert before[1] == after[1]
    assert before[0] != after[0]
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
