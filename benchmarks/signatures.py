"""The C-index of the three models and their peers, cross-validated on real cohorts and a simulated pair."""

import argparse
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from genewinnow.backends import Cpu
from genewinnow.config.search import MODEL_NAMES, Gp, Models, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.progress import peak_mb
from genewinnow.search.objective import Objective
from genewinnow.search.search import Search, quick_search, search
from genewinnow.search.sizing import QUICK_BUDGET, fitted_budget
from genewinnow.stats.outcome import Outcome
from harness import print_table, real_data

FOLDS = 5
SIX = {
    "Uppsala": "uppsala/",
    "CHOP": "cohorts/chop_",
    "R-CHOP": "cohorts/rchop_",
    "Hatzis": "cohorts/hatzis_",
    "Freije": "cohorts/glioma/freije_",
    "Phillips": "cohorts/glioma/phillips_",
}
FURTHER = {
    "Nutt": "cohorts/glioma/nutt_",
    "Ducray": "cohorts/glioma/ducray_",
    "Joo": "cohorts/glioma/joo_",
    "TCGA ovary": "cohorts/tcga_ov_",
}
COMPARED = [
    ("compact", "elastic net"),
    ("compact", "lasso, 8 genes"),
    ("committee", "elastic net"),
    ("committee", "ridge"),
    ("GP vote alone", "ridge"),
]


def read_cohort(data: Path, stem: str) -> tuple[FeatureMatrix, Outcome]:
    if stem == "uppsala/":
        table, matrix = pd.read_csv(data / stem / "clinical.csv", index_col=0).iloc[:, -2:], "expression_1000"
    else:
        table = pd.read_table(data / f"{stem}clinical.tsv", index_col=0).iloc[:, :2]
        matrix = "counts" if "tcga" in stem else "expression"
    table = table.apply(pd.to_numeric, errors="coerce").dropna()
    genes = FeatureMatrix.read(data / f"{stem}{matrix}.tsv.gz", table.index).select(samples=list(table.index))
    if matrix == "counts":
        genes = replace(genes, values=np.log2(1 + 1e6 * genes.values / genes.values.sum(axis=0)))
    return genes, Outcome.survival(*table.to_numpy().T)


def simulate(patients: int, seed: int, effect: float) -> tuple[FeatureMatrix, Outcome, np.ndarray]:
    """20,000 genes, of which only the product of the first two matters. About half the times are censored."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((20_000, patients), dtype=np.float32)
    truth = effect * values[0] * values[1]
    death, leaving = random.exponential(np.exp(-truth)), random.exponential(1.2, patients)
    genes = FeatureMatrix(values, "g" + pd.RangeIndex(len(values)).astype(str), pd.RangeIndex(patients))
    return genes, Outcome.survival(np.minimum(death, leaving), death < leaving), truth


def c_index(outcome: Outcome, scores: np.ndarray) -> float:
    return concordance_index_censored(outcome.event, outcome.time, np.nan_to_num(scores).clip(-1e38, 1e38))[0]


def coxnet(genes: np.ndarray, outcome: Outcome, **options: object) -> CoxnetSurvivalAnalysis:
    return CoxnetSurvivalAnalysis(tol=1e-5, **options).fit(
        genes, Surv.from_arrays(outcome.event, outcome.time)
    )


def tuned_weights(genes: np.ndarray, outcome: Outcome, l1_ratio: float, **options: object) -> np.ndarray:
    """At the penalty with the best C-index in an inner cross-validation."""
    path = coxnet(genes, outcome, l1_ratio=l1_ratio, **options)
    merit, homes = np.zeros(len(path.alphas_)), outcome.assign_folds(FOLDS, np.random.default_rng(0))
    for test in (homes == fold for fold in range(FOLDS)):
        inner = coxnet(genes[~test], outcome[~test], l1_ratio=l1_ratio, alphas=path.alphas_)
        merit += [c_index(outcome[test], inner.predict(genes[test], alpha=alpha)) for alpha in path.alphas_]
    return path.coef_[:, merit.argmax()]


def peer_weights(genes: np.ndarray, outcome: Outcome) -> dict[str, np.ndarray]:
    """`genes` is patients × standardised genes."""
    axes = np.linalg.svd(genes, full_matrices=False)[2][:-1]  # a ridge is the same on these, and far quicker
    penalties = genes.shape[1] / len(genes) * np.geomspace(30, 0.03, 13)
    lasso = coxnet(genes, outcome, l1_ratio=1.0, alpha_min_ratio=0.25).coef_
    return {
        "elastic net": tuned_weights(genes, outcome, 0.1, n_alphas=20, alpha_min_ratio=0.05),
        "ridge": tuned_weights(genes @ axes.T, outcome, 1e-6, alphas=penalties) @ axes,
        "lasso, 8 genes": lasso[:, np.flatnonzero(np.count_nonzero(lasso, axis=0) <= 8)[-1]],
    }


def full_search(training: FeatureMatrix, objective: Objective, seed: int) -> Search:
    budget = fitted_budget(Gp(), *training.values.shape)
    return search(training, objective, Plan.of(Gp(), budget, Models(), seed), Cpu(1))


def one_fold(
    genes: FeatureMatrix, outcome: Outcome, test: np.ndarray, seed: int
) -> tuple[dict[str, float], Search]:
    centred = replace(genes, values=genes.values - genes.values[:, ~test].mean(axis=1, keepdims=True))
    training, testing = (centred.select(samples=list(genes.samples[who])) for who in (~test, test))
    objective, quick = Objective(outcome[~test]), Plan.of(Gp(), QUICK_BUDGET, Models(), seed)
    found = full_search(training, objective, seed)
    models = found.signatures | {"GP vote alone": replace(found.signatures["committee"], linear={})}
    small = quick_search(training, objective, quick, Cpu(1), ["committee", "compact"], found.pairs)
    models |= {f"{name}, quick search": model for name, model in small.items()}
    scores = {name: model.score(testing) for name, model in models.items()}
    spread = training.values.std(axis=1, dtype=float).clip(1e-9)
    for name, weights in peer_weights(training.values.T / spread, outcome[~test]).items():
        scores[name] = weights / spread @ testing.values
    return {name: c_index(outcome[test], score) for name, score in scores.items()}, found


def real_cohorts(cohorts: dict[str, str], repeats: int) -> None:
    results = {}
    for name, stem in cohorts.items():
        genes, outcome = read_cohort(real_data(), stem)
        draws = {
            seed: outcome.assign_folds(FOLDS, np.random.default_rng(seed)) for seed in range(1, repeats + 1)
        }
        results[name] = pd.DataFrame(
            one_fold(genes, outcome, homes == fold, seed)[0]
            for seed, homes in draws.items()
            for fold in range(FOLDS)
        ).mean()
    table = pd.DataFrame(results)
    shown = table.assign(mean=table.mean(axis=1)).map("{:.3f}".format)
    print_table([f"C-index, {repeats} × {FOLDS} folds", *shown], shown.itertuples())
    rows = []
    for ours, peer in COMPARED:
        gaps = table.loc[ours] - table.loc[peer]
        rows.append(
            [f"{ours} − {peer}", *gaps.map("{:+.3f}".format), f"{gaps.mean():+.3f} ± {gaps.sem():.3f}"]
        )
    print_table(["paired difference", *table, "mean ± s.e."], rows)


def interaction(repeats: int) -> None:
    rows = []
    for seed in range(1, repeats + 1):
        genes, outcome, truth = simulate(1500, seed, effect=1)
        test = np.arange(1500) >= 500
        scores, found = one_fold(genes, outcome, test, seed)
        shown = {"true hazard": c_index(outcome[test], truth[test])}
        shown |= {
            name: scores[name]
            for name in ("compact", "committee", "compact, quick search", "elastic net", "ridge")
        }
        rows.append([seed, *map("{:.3f}".format, shown.values()), found.signatures["compact"].formulas[0]])
    print_table(["simulated product, seed", *shown, "compact formula"], rows)


def cost() -> None:
    genes, outcome, _ = simulate(160, 0, effect=0)

    def seconds(work: Callable[[int], object], times: int) -> str:
        started = time.process_time()
        for seed in range(times):
            work(seed)
        return f"{(time.process_time() - started) / times:.3f}"

    def quick(names: Sequence[str], seed: int) -> None:
        quick_search(genes, Objective(outcome), Plan.of(Gp(), QUICK_BUDGET, Models(), seed), Cpu(1), names)

    rows = [
        ["search", seconds(partial(full_search, genes, Objective(outcome)), 2)],
        ["quick search, compact", seconds(partial(quick, ["compact"]), 20)],
        ["quick search, all three", seconds(partial(quick, MODEL_NAMES), 20)],
    ]
    print_table([f"160 × 20,000, peak {peak_mb():.0f} MB", "CPU s"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="they take the seeds 1, 2, ...")
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore")
    cost()
    real_cohorts(SIX, repeats)
    real_cohorts(FURTHER, repeats)
    interaction(repeats)


if __name__ == "__main__":
    main()
