"""The tests of a cross-validation: it is repeated, with a small search, on outcomes that changed owners.

Outcomes move only within a fold and a study, so the folds stay stratified and each is prepared once.
`c_index` shuffles them freely, and tests for any signal. `added_value` deals them as the clinical model
would, and tests whether the features tell more than the clinical columns do.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.config.search import Plan
from genewinnow.data.outcome import Outcome
from genewinnow.evaluate.folds import STREAM
from genewinnow.evaluate.patients import concordance
from genewinnow.evaluate.prepared import PreparedFold
from genewinnow.prepare.covariates import encode
from genewinnow.progress import progress, quiet
from genewinnow.search.curve import Scale
from genewinnow.search.objective import Objective, clinical_weights
from genewinnow.search.pairs import interacting_pairs
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.regression import fit, loss_of
from genewinnow.search.ridge import Pair
from genewinnow.search.search import quick_search

SIGNAL, ADDED_VALUE = "c_index", "added_value"
# The scan for pairs is too slow to repeat. At this level it would find none in nearly every shuffle.
PAIRS_LEVEL = 0.001


def permute_fold(
    prepared: PreparedFold,
    folds: pd.DataFrame,
    plan: Plan,
    headline: str,
    count: int,
    seed: int,
    backend: Backend,
    metrics: Sequence[str] = (SIGNAL, ADDED_VALUE),
) -> pd.DataFrame:
    """trial, model, metric, value, for one fold of the first repeat. Trial 0 has the true outcomes."""
    patients = prepared.fold.patients.merge(folds.query("repeat == 1")[["sample", "fold"]], on="sample")
    outcome, trial = Outcome.of(patients), _Trial(prepared, patients, plan, headline, backend)
    groups = list(patients.groupby(["fold", outcome.study]).indices.values())
    # The null is about all patients; no model that is judged sees it.
    clinical = encode(prepared.clinical.reindex(patients["sample"]), patients["sample"])[0].to_numpy(float).T
    nulls: dict[str, np.ndarray | None] = {SIGNAL: None}
    nulls |= {ADDED_VALUE: clinical_weights(clinical, outcome) @ clinical} if len(clinical) else {}
    nulls = {metric: hazards for metric, hazards in nulls.items() if metric in metrics}
    pairs = (
        interacting_pairs(trial.training, prepared.objective, backend, PAIRS_LEVEL)
        if plan.models.interactions
        else []
    )
    observed = trial.run(np.arange(len(patients)), False, pairs)
    rows = [(0, headline, metric, observed[metric]) for metric in nulls]
    with quiet():
        for number in progress(range(1, count + 1), "Permutations", "shuffles"):
            random = np.random.default_rng([seed, STREAM + 1, number])
            for metric, hazards in nulls.items():
                found = trial.run(deal(outcome, groups, hazards, random), moves_clinical=hazards is None)
                rows.append((number, headline, metric, found[metric]))
    return pd.DataFrame(rows, columns=["trial", "model", "metric", "value"])


def deal(
    outcome: Outcome, groups: Sequence[np.ndarray], hazards: np.ndarray | None, random: np.random.Generator
) -> np.ndarray:
    """Whose outcome each patient gets, within their group: anyone's, or as the log `hazards` make likely.

    In order of time, an event goes to one of those left in proportion to their hazard, and a censoring to any
    of them (Sylvestre and Abrahamowicz 2008). With two classes, the highest of the noisy log odds are poor.
    """
    source = np.arange(len(outcome))
    for members in groups:
        if hazards is None:
            source[members] = random.permutation(members)
        elif outcome.time is None:
            by_risk = members[np.argsort(hazards[members] + random.logistic(size=len(members)))]
            source[by_risk] = members[np.argsort(outcome.event[members], kind="stable")]
        else:
            left = members
            for owner in members[np.lexsort((~outcome.event[members], outcome.time[members]))]:
                taker = np.argmax(hazards[left] * outcome.event[owner] + random.gumbel(size=len(left)))
                source[left[taker]], left = owner, np.delete(left, taker)
    return source


def added_value(outcome: Outcome, clinical: np.ndarray, score: np.ndarray) -> float:
    """The score test, as a z, of `score` beside the `clinical` terms. Above 0, a higher score is worse."""
    loss = loss_of(outcome)
    known = fit(clinical, loss, 0.1 / len(outcome)).weights @ clinical
    information = len(outcome) * loss.curvature(known, np.vstack([clinical, score]))
    shared = np.linalg.solve(information[:-1, :-1] + 0.1 * np.eye(len(clinical)), information[:-1, -1])
    left = information[-1, -1] - shared @ information[:-1, -1]
    return float((score - shared @ clinical) @ loss.residuals(known) / np.sqrt(left)) if left > 1e-9 else 0.0


class _Trial:
    """One fold's features, for any number of outcomes."""

    def __init__(
        self, prepared: PreparedFold, patients: pd.DataFrame, plan: Plan, headline: str, backend: Backend
    ) -> None:
        self.prepared, self.patients, self.plan = prepared, patients.drop(columns="fold"), plan
        self.headline, self.backend = headline, backend
        self.is_tested = (patients["set"] == "test").to_numpy()
        self.training = prepared.training.features
        self.tested = prepared.searched.select(samples=patients["sample"][self.is_tested])
        self.covariates = prepared.encoded[0].loc[patients["sample"]].to_numpy(float).T

    def run(self, source: np.ndarray, moves_clinical: bool, pairs: Sequence[Pair] = ()) -> dict[str, float]:
        moved = {name: self.patients[name].to_numpy()[source] for name in ("label", "time", "event")}
        patients, learning = self.patients.assign(**moved), self.prepared.learning
        covariates = self.covariates[:, source] if moves_clinical else self.covariates
        trains = ~self.is_tested & (patients["label"].notna().to_numpy() | (learning.objective == "survival"))
        outcome, names = Outcome.of(patients), patients["sample"][trains]
        objective = Objective.of(
            outcome[trains], learning.objective, covariates[:, trains] if learning.adjust else None
        )
        training = (
            self.training
            if self.training.samples.equals(pd.Index(names))
            else self.prepared.searched.select(samples=names)
        )
        try:
            found = quick_search(training, objective, self.plan, self.backend, [self.headline], pairs)
        except NothingKeptError:
            return {SIGNAL: 0.5, ADDED_VALUE: 0.0}
        score = found[self.headline].score(self.tested)
        values = {SIGNAL: concordance(patients[self.is_tested]).index(score), ADDED_VALUE: 0.0}
        if len(covariates) and not moves_clinical:
            clinical = (
                clinical_weights(covariates[:, trains], outcome[trains]) @ covariates[:, self.is_tested]
            )
            values[ADDED_VALUE] = added_value(outcome[self.is_tested], clinical[None], Scale.of(score)(score))
        return values
