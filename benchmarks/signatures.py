"""The C-index of our models and their peers: on 25 real cohorts, and on simulated non-linear effects.

A result stays in build/benchmarks until the code that gave it changes, so a run resumes where it stopped.
"""

import argparse
import hashlib
import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from genewinnow.backends import Cpu
from genewinnow.config.search import Gp, Models, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.formats.output import write_json
from genewinnow.model.signature import Signature
from genewinnow.paths import PACKAGE
from genewinnow.search.blend import Blend
from genewinnow.search.committee import committee_model
from genewinnow.search.compact import compact_models
from genewinnow.search.objective import Objective
from genewinnow.search.search import search
from genewinnow.search.sizing import fitted_budget
from genewinnow.search.space import FULL_RIDGE, Space
from genewinnow.stats.outcome import Outcome
from harness import THREADS, print_table
from signature_cohorts import COHORTS, EFFECTS, prior_of, read_cohort, simulate
from signature_peers import PEERS, c_index, peer_scores

FOLDS, LARGE, FEW, SIMULATED_PATIENTS, NEAR = 5, 130, 60, 500, 0.03
HERE = Path(__file__).parent
CACHE = HERE.parent / "build/benchmarks"
COMPACT, AUTO, COMMITTEE, TERMS = "compact", "compact, auto", "committee", "terms"
BOTH = (COMPACT, COMMITTEE)
PRIORS = {
    "prior": lambda z: z,
    "shuffled prior": lambda z: z.set_axis(np.random.default_rng(0).permutation(z.index)),
    "reversed prior": lambda z: -z,
}
COMPARED = [
    *((COMPACT, peer) for peer in PEERS if peer == "elastic net" or "8" in peer),
    (AUTO, COMMITTEE),
    (AUTO, "elastic net"),
    *((COMMITTEE, peer) for peer in PEERS if "8" not in peer),
    *((name, f"{name}, no GP") for name in BOTH),
    *((f"{name}, {prior}", name) for prior in PRIORS for name in BOTH),
    *((f"{name}, {FEW} patients, prior", f"{name}, {FEW} patients") for name in BOTH),
]


class Fold(NamedTuple):
    cohort: str
    seed: int
    training: FeatureMatrix
    outcome: Outcome
    tested: FeatureMatrix
    truth: Outcome

    def c_indices(self, models: dict[str, Signature]) -> dict[str, float]:
        return {name: c_index(self.truth, model.score(self.tested)) for name, model in models.items()}


def fold_of(
    cohort: str, seed: int, genes: FeatureMatrix, outcome: Outcome, trains: np.ndarray, tests: np.ndarray
) -> Fold:
    centred = replace(genes, values=genes.values - genes.values[:, trains].mean(axis=1, keepdims=True))
    training, tested = (centred.select(samples=genes.samples[who]) for who in (trains, tests))
    return Fold(cohort, seed, training, outcome[trains], tested, outcome[tests])


def folds(cohort: str, seed: int, is_small: bool) -> Iterator[Fold]:
    if cohort in EFFECTS:
        genes, outcome, _ = simulate(cohort, seed)
        trains = np.arange(len(outcome)) < SIMULATED_PATIENTS
        yield fold_of(cohort, seed, genes, outcome, trains, ~trains)
        return
    (genes, outcome), random = read_cohort(cohort), np.random.default_rng(seed)
    homes = outcome.assign_folds(FOLDS, random)
    for number in range(FOLDS):
        trains = np.flatnonzero(homes != number)
        if is_small:  # with the cohort's share of events
            by_event = trains[np.lexsort((random.random(len(trains)), outcome.event[trains]))]
            trains = np.unique(by_event[np.linspace(0, len(trains) - 1, FEW).astype(int)])
        yield fold_of(cohort, seed, genes, outcome, trains, homes == number)


def searched(fold: Fold, prior: pd.Series | None = None) -> dict[str, Signature]:
    """With the defaults of `design: cv`."""
    budget = fitted_budget(Gp(), *fold.training.values.shape)
    plan = Plan.of(Gp(), budget, Models(compact_inputs="auto"), fold.seed)
    found = search(fold.training, Objective(fold.outcome, prior=prior), plan, Cpu(1))
    sized = {
        COMPACT: found.variants["8"],
        **{f"compact, {size} genes": found.variants[size] for size in ("32", "100")},
    }
    return found.signatures | sized | {AUTO: found.signatures[COMPACT]}


def ours(fold: Fold) -> dict[str, float]:
    models, objective, space = searched(fold), Objective(fold.outcome), Space(fold.training, FULL_RIDGE)
    plain = Blend.of(space, next(space.likeliest([objective.residuals])), objective)
    models |= {
        "compact, no GP": compact_models(plain, [8])[8],
        "committee, no GP": committee_model(plain, (), 0),
    }
    return fold.c_indices(models) | {TERMS: float(bool(models[COMPACT].details["terms"]))}


def with_priors(kinds: Sequence[str], label: str, fold: Fold) -> dict[str, float]:
    found = {}
    for kind in kinds:
        models = searched(fold, PRIORS[kind](prior_of(fold.cohort)) if kind else None)
        found |= fold.c_indices({", ".join(filter(None, (name, label, kind))): models[name] for name in BOTH})
    return found


def peer(name: str, fold: Fold) -> dict[str, float]:
    scores = peer_scores(name, fold.training.values, fold.outcome, fold.tested.values, fold.cohort in EFFECTS)
    return {name: c_index(fold.truth, scores)}


JOBS: dict[str, Callable[[Fold], dict[str, float]]] = {
    "ours": ours,
    "priors": partial(with_priors, PRIORS, ""),
    "few": partial(with_priors, ["", "prior"], f"{FEW} patients"),
    **{name: partial(peer, name) for name in PEERS},
}


def result(job: str, cohort: str, seed: int) -> dict[str, object]:
    """The mean over the folds."""
    ours = [path for part in ("search", "stats") for path in sorted((PACKAGE / part).rglob("*.py"))]
    sources = [HERE / "signature_cohorts.py", *([HERE / "signature_peers.py"] if job in PEERS else ours)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    if not (file := CACHE / f"{job} {digest}" / f"{cohort}_{seed}.json").exists():
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            write_json(pd.DataFrame(map(JOBS[job], folds(cohort, seed, job == "few"))).mean().to_dict(), file)
    return {"cohort": cohort, "seed": seed, **json.loads(file.read_text())}


def results(jobs: Sequence[str], cohorts: Sequence[str], seeds: int) -> pd.DataFrame:
    calls = [
        delayed(result)(job, name, seed + 1) for seed in range(seeds) for name in cohorts for job in jobs
    ]
    return pd.DataFrame(Parallel(THREADS, verbose=1)(calls)).groupby(["cohort", "seed"], sort=False).first()


def real(repeats: int, with_held_back: bool) -> None:
    names = [name for name, study in COHORTS.items() if with_held_back or not study.is_held_back]
    table = results(JOBS, names, repeats).groupby("cohort", sort=False).mean()
    is_large = np.array([read_cohort(name)[1].event.sum() >= LARGE for name in names])
    groups = {"all": is_large | True, "small": ~is_large, f"{LARGE} events or more": is_large}
    if with_held_back:
        groups["held back"] = np.array([COHORTS[name].is_held_back for name in names])
    heads = [f"{name} ({members.sum()})" for name, members in groups.items()]
    means = pd.DataFrame({name: table[members].mean() for name, members in groups.items()}).drop(TERMS)
    print_table([f"C-index, {repeats} × {FOLDS} folds", *heads], means.map("{:.3f}".format).itertuples())
    rows = []
    for first, second in COMPARED:
        gaps = [(table[first] - table[second])[members] for members in groups.values()]
        rows.append([f"{first} − {second}", *(f"{own.mean():+.3f} ± {own.sem():.3f}" for own in gaps)])
    print_table(["paired difference ± s.e.", *heads], rows)
    print(f"compact has a non-linear term in {table[TERMS].mean():.1%} of the folds.\n")


def simulated(seeds: int) -> None:
    rows = []
    for effect in EFFECTS:
        is_linear = effect == "linear"
        table = results(["ours", *(() if is_linear else PEERS)], [effect], seeds * (4 if is_linear else 1))
        truth = np.array([true_c_index(effect, seed) for _, seed in table.index])
        peers, own = table.reindex(columns=list(PEERS)), table[COMPACT]
        means = truth.mean(), own.mean(), table["compact, no GP"].mean(), peers.mean().max()
        counts = table[TERMS].sum(), (truth - own <= NEAR).sum(), (own > peers.max(axis=1)).sum()
        rows.append(
            [effect, *map("{:.3f}".format, means), *(f"{count:.0f} of {len(own)}" for count in counts)]
        )
        if is_linear:
            rows[-1][4] = rows[-1][7] = ""
    heads = ["truth", "compact", "no GP", "best peer", "has a term", f"within {NEAR}", "ahead of all peers"]
    print_table(["simulated effect", *heads], rows)


def true_c_index(effect: str, seed: int) -> float:
    _, outcome, hazard = simulate(effect, seed)
    tests = np.arange(SIMULATED_PATIENTS, len(outcome))
    return c_index(outcome[tests], hazard[tests])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["real", "simulated"])
    parser.add_argument("--repeats", type=int, help="of the folds (2), or simulated cohorts of a kind (10)")
    parser.add_argument("--held-back", action="store_true", help="add the third that is not for development")
    options = parser.parse_args()
    if options.part == "real":
        real(options.repeats or 2, options.held_back)
    else:
        simulated(options.repeats or 10)


if __name__ == "__main__":
    main()
