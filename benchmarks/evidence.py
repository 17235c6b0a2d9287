"""How honest the cross-validated evidence is, on simulated cohorts. See docs/evaluation.md.

noise        false alarms of the verdict, where no gene relates to the outcome
mirror       false alarms of the test of added value, where genes only mirror the grade
beside       its power, where other genes act beside the grade
coverage     how often the C-index's interval holds the final model's C-index on new patients
calibration  the slope of the final models' predicted log hazard, on new patients
"""

import argparse
import logging

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from threadpoolctl import threadpool_limits

from genewinnow.backends import Cpu
from genewinnow.config.evaluate import CrossValidation
from genewinnow.config.search import Gp, Learning, ModelRules
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.evaluate.estimate import CV_WIDENING, interval, proportion
from genewinnow.evaluate.folds import Fold, cv_fold, draw_folds
from genewinnow.evaluate.metrics import c_index
from genewinnow.evaluate.patients import concordance, with_outcomes
from genewinnow.evaluate.permutation import ADDED_VALUE, SIGNAL, permute_fold
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.evaluate.trial_summary import permutation_test
from genewinnow.search.calibration import out_of_fold_scores, with_curves
from genewinnow.search.search import search
from genewinnow.search.sizing import QUICK_BUDGET

GENES, MODULE, NEW_PATIENTS, PERMUTATIONS = 200, 10, 2000, 19


def simulated(patients, of_grade, of_module, seed):
    """One module of genes mirrors the grade, and another follows a factor of its own."""
    random = np.random.default_rng(seed)
    grade, factor = random.integers(1, 4, patients), random.normal(size=patients)
    values = random.normal(size=(GENES, patients))
    values[:MODULE] += grade - 2
    values[MODULE : 2 * MODULE] += 0.8 * factor
    death = random.exponential(5 * np.exp(-of_grade * (grade - 2) - of_module * factor))
    loss, samples = random.uniform(1, 12, patients), pd.Index([f"p{number}" for number in range(patients)])
    outcomes = {"label": np.nan, "time": np.minimum(death, loss), "event": 1.0 * (death <= loss)}
    return (
        FeatureMatrix(
            values.astype(np.float32), pd.Index([f"g{number}" for number in range(GENES)]), samples
        ),
        pd.DataFrame({"sample": samples, "set": "train", **outcomes}),
        pd.DataFrame({"grade": grade.astype(str)}, samples, dtype=object),
    )


def prepare(fold, matrix, clinical):
    means = matrix.select(samples=fold.training["sample"]).values.mean(axis=1, keepdims=True)
    features = FeatureMatrix(matrix.values - means, matrix.features, matrix.samples)
    prepared = PreparedFold(fold, features, clinical, Learning(objective="survival"))
    return prepared, prepared.training.plan(Gp(), ModelRules(), fold.seed)


def each_fold(split, seed):
    folds = draw_folds(split, CrossValidation(), None, "survival", seed)
    return folds, [cv_fold(split, folds, 1, number, seed) for number in range(1, 6)]


def p_value(metric, patients, of_grade, of_module, seed):
    matrix, split, clinical = simulated(patients, of_grade, of_module, seed)
    table, folds = each_fold(split, seed)
    trials = []
    for fold in folds:
        prepared, plan = prepare(fold, matrix, clinical if metric == ADDED_VALUE else clinical[[]])
        trials.append(
            permute_fold(
                prepared, table, plan.resized(QUICK_BUDGET), "compact", PERMUTATIONS, seed, Cpu(1), [metric]
            )
        )
    means = pd.concat(trials).groupby(["trial", "model", "metric"], as_index=False).mean()
    return permutation_test(means)["p"].item()


def alarms(name, cohorts, *arguments):
    found = sum(p_value(*arguments, seed) <= 0.05 for seed in range(cohorts))
    print(
        f"{name}: p ≤ 0.05 in {found} of {cohorts} cohorts, {interval(proportion(found, cohorts), '.1%')}",
        flush=True,
    )


def with_new_patients(patients, effect, seed):
    matrix, split, clinical = simulated(patients + NEW_PATIENTS, 0, effect, seed)
    return matrix, split[:patients], split[patients:], clinical[[]]


def compact_scores(fold, matrix, clinical):
    prepared, plan = prepare(fold, matrix, clinical)
    found = search(prepared.training.features, prepared.objective, plan, Cpu(1), ["compact"])
    return found.signatures["compact"].predictions(prepared.features)


def coverage(cohorts):
    for effect in (0, 0.7):
        rows = []
        for seed in range(cohorts):
            matrix, split, new, clinical = with_new_patients(100, effect, seed)
            table, folds = each_fold(split, seed)
            parts = [
                table[table["fold"] == number].merge(compact_scores(fold, matrix, clinical))
                for number, fold in enumerate(folds, 1)
            ]
            unseen, final = (
                with_outcomes(pd.concat(parts), split),
                new.merge(compact_scores(Fold(split, seed), matrix, clinical)),
            )
            truth, pairs = c_index(final["time"], final["event"], final["score"]), concordance(unseen)
            found = pairs.estimate(unseen["score"])
            pairs.widening = 1
            naive = pairs.estimate(unseen["score"])
            rows.append(
                (truth, found.value, found.low <= truth <= found.high, naive.low <= truth <= naive.high)
            )
        truth, value, widened, naive = np.mean(rows, axis=0)
        print(
            f"coverage, log hazard ratio {effect}: C-index {value:.3f} for a true {truth:.3f}; "
            f"{widened:.0%} when widened by {CV_WIDENING}, else {naive:.0%}, of {cohorts} cohorts",
            flush=True,
        )


def calibration(cohorts):
    rows = []
    for seed in range(cohorts):
        matrix, split, new, clinical = with_new_patients(1000, 0.7, seed)
        prepared, plan = prepare(Fold(split, seed), matrix, clinical)
        data = prepared.training.features, prepared.objective, plan, Cpu(1)
        models = search(*data).signatures
        for name, model in with_curves(
            models, data[0], prepared.outcome, out_of_fold_scores(*data, models)
        ).items():
            found = new.merge(model.predictions(prepared.features, [3]))
            hazards = found[["time", "event"]].assign(predicted=np.log(-np.log(found["survival_3"])))
            rows.append((name, CoxPHFitter().fit(hazards, "time", "event").params_.item()))
    print(
        pd.DataFrame(rows, columns=["model", "calibration slope"])
        .groupby("model")
        .agg(["min", "mean", "max"])
        .round(2)
    )


PARTS = {
    "noise": lambda count: alarms("noise", count or 200, SIGNAL, 60, 0, 0),
    "mirror": lambda count: alarms("mirror", count or 200, ADDED_VALUE, 100, 0.9, 0),
    "beside": lambda count: alarms("beside", count or 20, ADDED_VALUE, 100, 0.9, 0.7),
    "coverage": lambda count: coverage(count or 100),
    "calibration": lambda count: calibration(count or 8),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--cohorts", type=int)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        for part in options.parts:
            PARTS[part](options.cohorts)
