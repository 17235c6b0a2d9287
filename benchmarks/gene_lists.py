"""False alarms of the tests in docs/gene_lists.md, and the calibration of a list, on simulated cohorts.

Usage: python benchmarks/gene_lists.py
"""

import logging

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control, ttest_1samp

from genewinnow import Cohort
from genewinnow.config.settings import read_settings
from genewinnow.model.curve import Scale
from genewinnow.search.search import quick_search
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.stats.added_value import adds_beyond, components
from genewinnow.stats.enrichment import permute_sets, standardised
from genewinnow.stats.intervals import CV_WIDENING
from genewinnow.stats.likelihood import fit, loss_of
from genewinnow.stats.outcome import Outcome
from genewinnow.training.given import given_model
from genewinnow.training.prepared import Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.folds.design import draw_folds, final_split, fold_of

PATIENTS, SETS, SIZE, FOLDS = 200, 20, 20, 5
# By their places among the genes. The first gene of each of the first five sets decides the outcome.
DECIDING = np.arange(5) * SIZE
LISTS = {
    "the five that decide": DECIDING,
    "those among 100": np.arange(100),
    "20 others": np.arange(100, 120),
}


def simulated(seed: int, effect: float) -> tuple[np.ndarray, Outcome]:
    """The genes of a set correlate by 0.5."""
    random = np.random.default_rng(seed)
    genes = random.normal(size=(SETS, SIZE, PATIENTS)) + random.normal(size=(SETS, 1, PATIENTS))
    genes = genes.reshape(-1, PATIENTS) / 2**0.5
    death = random.exponential(5 * np.exp(-effect * genes[DECIDING].sum(axis=0)))
    last = random.uniform(1, 10, PATIENTS)
    return genes, Outcome.survival(np.minimum(death, last), death < last)


def enrichment(seed: int) -> dict[str, float]:
    genes, outcome = simulated(seed, 0)
    genes, residuals = standardised(genes, outcome.stratum), loss_of(outcome).residuals()
    p = permute_sets(genes.reshape(SETS, SIZE, -1).sum(axis=1), residuals, outcome.stratum, seed).p
    by_gene = (genes @ residuals).reshape(SETS, SIZE)
    return {
        "sets with p <= 0.05": np.mean(p <= 0.05),
        "cohorts with a q <= 0.05": false_discovery_control(p).min() <= 0.05,
        "sets, were genes independent": np.mean(ttest_1samp(by_gene, by_gene.mean(), axis=1).pvalue <= 0.05),
    }


def added_value(seed: int) -> dict[str, float]:
    genes, outcome = simulated(seed, 0.4)
    values = pd.DataFrame(8 + genes.T).add_prefix("g").rename(index="s{:03}".format)
    clinical = pd.DataFrame({"years": outcome.time, "dead": 1 * outcome.event}, values.index)
    cohort = Cohort.from_frames(values, clinical, time="years", event="dead", batch="none")
    settings = read_settings({"cohort": cohort.source, "seed": seed})
    setup, split = Setup(cohort, settings.method), final_split(cohort, settings.sampling)
    folds, scores, hazards = draw_folds(cohort, settings.sampling), {}, {}
    for number in range(FOLDS):
        data = Prepared.of(setup, fold_of(split, folds, 1, number + 1))
        plan = data.training.plan(setup.method.gp, setup.method.models, seed).resized(QUICK_BUDGET)
        models = quick_search(data.training.features, data.objective, plan, setup.backend, ["compact"])
        models |= {name: given_model(name, list(values.columns[own]), data) for name, own in LISTS.items()}
        tested = np.setdiff1d(np.arange(PATIENTS), data.columns)
        for name, model in models.items():
            score = model.score(data.features)
            scaled = Scale.of(score[data.columns])(score[tested])
            scores.setdefault(name, np.empty(PATIENTS))[tested] = scaled
            if model.curve:
                hazards.setdefault(name, np.empty(PATIENTS))[tested] = model.curve.slope * scaled
    found = {}
    for name, own in LISTS.items():
        pair = np.array([scores["compact"], scores[name]])
        z = adds_beyond(outcome, pair, components(genes[own], outcome.stratum))
        found[f"adds to {name}"] = ndtr(-z / CV_WIDENING) <= 0.05
        if DECIDING[0] in own:
            found[f"calibration slope of {name}"] = fit(hazards[name][None], loss_of(outcome)).weights[0]
    return found


if __name__ == "__main__":
    logging.disable()
    for trial, cohorts in ((enrichment, 500), (added_value, 100)):
        print(pd.DataFrame(map(trial, range(cohorts))).astype(float).mean().round(3).to_string())
