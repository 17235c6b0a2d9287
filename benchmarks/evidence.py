"""How honest the verdict is. docs/evidence.md has the method and the figures.

noise, replicates, batch  false alarms of a signal, where no gene acts on the outcome
mirror                    false alarms of added value, where genes only mirror the grade
signal, beside            the power for a signal, and for added value beside the grade
coverage, coverage_signal how often the intervals hold the final models' C-indices on new patients
light, heavy, dense       the slope of new patients' true survival on the predicted
uppsala, freije, phillips, prostate   a real cohort's answers under each seed
"""

import argparse
import json
import logging
import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from threadpoolctl import threadpool_limits

import evidence_cohorts as simulated
from genewinnow import Cohort
from genewinnow.config.search import CLINICAL, COMBINED, Plan
from genewinnow.config.settings import read_settings
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.search.baselines.classifiers import dlda_weights
from genewinnow.search.baselines.training import class_contrast
from genewinnow.search.search import quick_search, terms_of
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.intervals import CV_WIDENING, interval, proportion
from genewinnow.stats.permutation import NO, YES
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.training.train import train
from genewinnow.validation.baselines import baseline_scores
from genewinnow.validation.evidence.comparison import paired_difference
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of
from genewinnow.validation.patients import concordance, with_outcomes
from genewinnow.validation.permutation import (
    ADDED_VALUE,
    SIGNAL,
    TERMS_LEVEL,
    first_round,
    next_round,
    permute,
    summarise,
)
from genewinnow.validation.scores import Scores
from genewinnow.validation.verdict import LEAST_GAIN, Finding
from harness import real_data

NEW_PATIENTS, HORIZON = 2000, 2
CHANCE = {SIGNAL: 0.5, ADDED_VALUE: 0.0}
HOPELESS_P = (0.2, 0.15, 0.1)  # after each round but the last
ABANDONED, STOPPED = "abandoned", "stopped"
UPPSALA = {"sample": "INDEX (ID)", "time": "DSS TIME", "event": "DSS EVENT", "age": "age at diagnosis"}
USUAL = {"time": "time", "event": "event", "age": "age"}
# The matrix, the clinical table, its columns, and the clinical model's beside age.
REAL = {
    "uppsala": ("uppsala/{}", "expression_1000", "csv", UPPSALA, ["Elston", "tumor size", "ER status"]),
    "freije": ("cohorts/glioma/freije_{}", "expression", "tsv", USUAL, ["grade"]),
    "phillips": ("cohorts/glioma/phillips_{}", "expression", "tsv", USUAL, ["grade"]),
    "prostate": ("cohorts/panel/prostate_barwick_{}", "expression", "tsv", USUAL, ["grade"]),
}


class Study:
    """The steps of `discover`, one at a time, so that a measurement pays only for those that it needs."""

    def __init__(self, cohort, seed, folds=2, clinical=()):
        config = {"seed": seed + 1, "cv": {"folds": folds}, "evaluate": {"clinical": list(clinical)}}
        self.settings = read_settings({"cohort": cohort.source, **config})
        self.design, self.setup = self.settings.sampling, Setup(cohort, self.settings.method)
        self.split, self.folds = final_split(cohort, self.design), draw_folds(cohort, self.design)
        self.data = Prepared.of(self.setup, Fold(self.split, self.settings.seed))

    def each_fold(self, table):
        return [fold_of(self.split, table, 1, number + 1) for number in range(table["fold"].nunique())]

    def permutation_test(self, test, abandons=False):
        """The rounds of one test, which do not depend on the other's."""
        data, method = self.data, self.setup.method
        plan = data.training.plan(method.gp, method.models, data.fold.seed)
        terms = terms_of(data.training.features, data.objective, plan, self.setup.backend, TERMS_LEVEL)
        first = first_round(data, [term.record() for term in terms], None)
        rounds, trials = [first.model_copy(update={"tests": [test]})], []
        if abandons:
            observed = pd.concat(self._trials(rounds[0].model_copy(update={"blocks": {1: 0}})))["value"]
            if observed.mean() <= CHANCE[test]:
                return {"answer": ABANDONED, "observed": observed.mean(), "permutations": 0}
        while rounds[-1].blocks:
            trials += self._trials(rounds[-1])
            rounds.append(next_round(rounds, pd.concat(trials), None))
            found = summarise(pd.concat(trials)).iloc[0].to_dict()
            if abandons and rounds[-1].blocks and found["p"] > HOPELESS_P[len(rounds) - 2]:
                return found | {"answer": ABANDONED}
        return found

    def _trials(self, plan):
        shared = self.setup, self.split, self.folds, self.design, self.settings.evaluate.budget
        return [permute(*shared, plan, repeat) for repeat in plan.repeats]

    def verdict(self, test, found):
        """A claim also needs the full search's C-index to exceed 0.5, or that of the clinical model."""
        parts = []
        for fold in self.each_fold(self.folds):
            trained = train(self.setup, fold, ["compact"])
            scores = Scores.by(trained.data, trained.models)
            if test == ADDED_VALUE:
                scores = scores.joined(baseline_scores(trained.data, 8)[0])
            parts.append(scores.only(fold.patients.query("set == 'test'")["sample"]).table)
        unseen = self.unseen(self.folds, pd.concat(parts).pivot(columns="model", index="sample")["score"])
        index, finding = concordance(unseen).index, Finding(found["p"], found["answer"])
        if test == SIGNAL:
            return finding.unless(not index(unseen["compact"]) > 0.5)
        return finding.unless(not index(unseen[COMBINED]) - index(unseen[CLINICAL]) >= LEAST_GAIN)

    def unseen(self, folds, scores):
        return with_outcomes(folds[["sample", "repeat", "fold"]].merge(scores, on="sample"), self.split)


def cohort_of(tables):
    return Cohort.from_frames(tables.expression, tables.clinical, time="time", event="event")


def claim(case, seed, options):
    tables = simulated.CASES[case](seed)
    try:
        cohort = cohort_of(tables)
    except GenewinnowError:
        return {"answer": STOPPED, "corrected": False}
    kept = cohort.samples["sample"][cohort.samples["duplicate_of"].fillna("") == ""]
    if case == "replicates" and set(kept) == set(simulated.noise(seed).clinical.index):
        return measured("noise", seed, options) | {"corrected": True}  # nothing else is left of it
    clinical = ["grade"] * ("grade" in tables.clinical)
    study, test = Study(cohort, seed, options.folds, clinical), ADDED_VALUE if clinical else SIGNAL
    found = study.permutation_test(test, options.abandon)
    answer = study.verdict(test, found) if found["answer"] == YES else found["answer"]
    return found | {"answer": answer, "test": found["answer"], "corrected": "batch" in cohort.samples}


def share(hits):
    return f"{hits.sum()} of {len(hits)}, {interval(proportion(hits.sum(), len(hits)), '.1%')}"


def claims(rows):
    answers = rows["answer"].value_counts().to_dict()
    return f"claims in {share(rows['answer'] == YES)}; {answers}; corrected {rows['corrected'].sum()}"


def new_patients(data, tables, work):
    values = tables.expression.to_numpy(np.float32).T
    return data.preparer.transform(
        FeatureMatrix(values, tables.expression.columns, tables.expression.index), work
    )


def coverage(effect, seed, options):
    """The factor that each interval needs to hold the truth. The folds share one centring of the genes."""
    tables = simulated.modules([seed, 4], 100 + NEW_PATIENTS, effect, follow_up=(0.5, 4))
    study, new = Study(cohort_of(tables.part(slice(100))), seed), tables.part(slice(100, None))
    method = study.setup.method

    def scores(fold, features):
        data, plan = (
            replace(study.data, fold=fold),
            Plan.of(method.gp, QUICK_BUDGET, method.models, fold.seed),
        )
        training = data.training.features
        model = quick_search(training, data.objective, plan, study.setup.backend, ["compact"])["compact"]
        baseline = dlda_weights(training.values, class_contrast(data.objective)) @ features.values
        return pd.DataFrame({"sample": features.samples, "score": model.score(features), "dlda": baseline})

    final = scores(study.data.fold, new_patients(study.data, new, study.setup.work))
    ours, theirs = map(
        Concordance(new.clinical["time"], new.clinical["event"]).index, (final["score"], final["dlda"])
    )
    row = {"events": int(study.split["event"].sum()), "truth": ours}
    for count in (2, 5, 10, 20):
        cv = study.design.cv.model_copy(update={"folds": count})
        table = draw_folds(study.setup.cohort, study.design.model_copy(update={"cv": cv}))
        parts = [
            scores(fold, study.data.features.select(samples=fold.patients.query("set == 'test'")["sample"]))
            for fold in study.each_fold(table)
        ]
        unseen = study.unseen(table, pd.concat(parts))
        pairs = concordance(unseen)
        found = pairs.estimate(unseen["score"])
        gap = paired_difference(pairs, unseen["score"].to_numpy(), unseen["dlda"].to_numpy())
        value, high, truth = logit([found.value, found.high, ours])
        row[f"c_index {count}"] = CV_WIDENING * abs(truth - value) / (high - value)
        row[f"paired {count}"] = (
            CV_WIDENING * abs(ours - theirs - gap.difference) / (gap.high - gap.difference)
        )
    return row


def covered(rows):
    needed = rows.filter(regex="c_index|paired")
    table = pd.DataFrame({factor: (needed <= factor).mean() for factor in sorted({1, 1.2, CV_WIDENING})})
    means = f"{rows['events'].mean():.0f} events and a true C-index of {rows['truth'].mean():.2f}"
    return f"{len(rows)} cohorts with {means}; by widening\n{table.round(3)}"


def calibration(genes, effect, follow_up, seed, options):
    tables = simulated.weak_genes(seed, 500 + NEW_PATIENTS, genes, effect, follow_up)
    study, new = Study(cohort_of(tables.part(slice(500))), seed), tables.part(slice(500, None))
    model = train(study.setup, study.data.fold, ["compact"], study.data).models["compact"]
    found = model.predictions(new_patients(study.data, new, study.setup.work), [HORIZON])
    predicted, truth = found[f"survival_{HORIZON}"], np.exp(-HORIZON * new.hazard)
    return {
        "events": int(study.split["event"].sum()),
        "slope": np.polyfit(predicted, truth, 1)[0] if predicted.std() > 1e-9 else np.nan,
        "spread": predicted.std(),
        "correlation": np.corrcoef(predicted, truth)[0, 1],
    }


def slopes(rows):
    return f"\n{rows.agg(['count', 'mean', 'sem', 'min', 'median', 'max']).round(2)}"


@cache
def real_cohort(name):
    path, matrix, suffix, columns, _ = REAL[name]
    return Cohort.from_files(
        matrix=str(real_data() / path.format(f"{matrix}.tsv.gz")),
        clinical=str(real_data() / path.format(f"clinical.{suffix}")),
        columns=columns,
    )


def answers(name, seed, options):
    """Of the permutation tests. The verdict denies what they deny, and claims no more than they do."""
    study = Study(real_cohort(name), seed, options.folds, REAL[name][-1])
    return {
        f"{test} {key}": value
        for test in (SIGNAL, ADDED_VALUE)
        for key, value in study.permutation_test(test).items()
    }


def agreement(rows):
    lines = []
    for test in (SIGNAL, ADDED_VALUE):
        counts, p = rows[f"{test} answer"].value_counts().to_dict(), rows[f"{test} p"]
        clash = ", BOTH MADE AND DENIED" * ({YES, NO} <= counts.keys())
        lines.append(f"{test} {counts}, p {p.min():.3f} to {p.max():.3f}{clash}")
    return "; ".join(lines)


# What measures one cohort or seed, how many, and what sums them up.
PARTS = {
    **{case: (partial(claim, case), 200, claims) for case in ("noise", "replicates", "batch", "mirror")},
    **{case: (partial(claim, case), 40, claims) for case in ("signal", "beside")},
    "coverage": (partial(coverage, 0), 200, covered),
    "coverage_signal": (partial(coverage, 0.7), 200, covered),
    "light": (partial(calibration, 12, 0.25, simulated.LIGHT_CENSORING), 12, slopes),
    "heavy": (partial(calibration, 12, 0.25, simulated.HEAVY_CENSORING), 12, slopes),
    "dense": (partial(calibration, 100, 0.15, simulated.USUAL_CENSORING), 12, slopes),
    **{name: (partial(answers, name), 10, agreement) for name in REAL},
}
KNOWN = {}


def measured(part, seed, options):
    row = KNOWN.get((part, seed))
    if row is None or (row.get("answer") == ABANDONED and not options.abandon):
        row = KNOWN[part, seed] = PARTS[part][0](seed, options)
        with options.log.open("a") as log:
            print(json.dumps([part, seed, row]), file=log)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--cohorts", type=int, help="or seeds, in place of each part's own number")
    parser.add_argument("--folds", type=int, default=2, help="of the tests; the product's default is 5")
    parser.add_argument(
        "--log", type=Path, default=Path(os.devnull), help="keeps each result, to resume from"
    )
    parser.add_argument(
        "--abandon",
        action="store_true",
        help=f"give up a cohort that starts no better than chance, or whose p passes {HOPELESS_P} in turn",
    )
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.log.exists():
        KNOWN |= {
            (part, seed): row for part, seed, row in map(json.loads, options.log.read_text().splitlines())
        }
    with threadpool_limits(1):
        for part in options.parts:
            _, count, summary = PARTS[part]
            rows = pd.DataFrame([measured(part, seed, options) for seed in range(options.cohorts or count)])
            print(f"{part}: {summary(rows)}", flush=True)
