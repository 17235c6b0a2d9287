"""The tests behind the verdict: the cross-validation, with a small search, on true and on permuted outcomes.

`c_index` shuffles the outcomes within each stratum, and tests for any signal. `added_value` assigns them as
the clinical model makes likely, and tests whether the features tell more than the clinical columns do.
`benefit` reassigns the treatment. Each round draws new folds too, and a test ends as soon as its answer is
clear of the noise of both.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.evaluate import Design
from genewinnow.config.rounds import ROUNDS, Round
from genewinnow.config.search import BENEFIT, Budget, Plan
from genewinnow.model.curve import Scale
from genewinnow.prepare.covariates import encode
from genewinnow.progress import progress, quiet
from genewinnow.search.objective import Objective, clinical_weights
from genewinnow.search.search import quick_searches, terms_of
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.search.space import QUICK_RIDGE, Space
from genewinnow.search.terms.term import Term
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.likelihood import score_test
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import NO, YES, permutation_test, reassign
from genewinnow.training.benefit import BenefitTraining
from genewinnow.training.prepared import Fold, Prepared
from genewinnow.training.setup import Setup
from genewinnow.validation.benefit import fold_statistics, reassigned
from genewinnow.validation.folds.cross_validation import STREAM
from genewinnow.validation.folds.design import fold_of

SIGNAL, ADDED_VALUE = "c_index", "added_value"
FEWEST_TO_CLAIM = 40
HOPELESS_MARGIN = 0.5  # the last round, the dearest, would seldom settle a test that is so close
MOST_FOLDS = 5
BLOCK_STRIDE = 1_000_000  # between the numbers of two blocks' permutations
# The search for terms is too slow to repeat. At this level it would find none in nearly every shuffle.
TERMS_LEVEL = 0.001


def first_round(data: Prepared, terms: Sequence[Mapping[str, Any]], wanted: int | None) -> Round:
    """`data` and the records of `terms` are the final models'. A number that is `wanted` is spent at once."""
    most_blocks = sum(map(len, ROUNDS))
    sizes = ROUNDS[0]
    if wanted:
        sizes = list(map(len, np.array_split(range(wanted), min(most_blocks, math.ceil(wanted / sizes[0])))))
    # Where the whole cohort shows no term, a fold would not.
    has_terms = any(term["p"] <= TERMS_LEVEL for term in terms)
    tests = [SIGNAL, *[ADDED_VALUE] * bool(len(data.covariates))]
    tests += [BENEFIT] * (data.learning.benefit and data.learning.every_patient_trains)
    return Round(blocks=dict(enumerate(sizes, start=1)), tests=tests, finds_terms=has_terms)


def next_round(rounds: Sequence[Round], trials: pd.DataFrame, wanted: int | None) -> Round:
    """After these `rounds`, which gave the `trials`."""
    found = summarise(trials).set_index("metric")
    is_done = (found["answer"] == NO) | (
        (found["answer"] == YES) & (found["permutations"] >= FEWEST_TO_CLAIM)
    )
    is_done |= (found["margin"].abs() < HOPELESS_MARGIN) & (len(rounds) == len(ROUNDS) - 1)
    tests = [test for test in rounds[-1].tests if not is_done[test]]
    sizes = ROUNDS[len(rounds)] if tests and not wanted and len(rounds) < len(ROUNDS) else []
    blocks = dict(enumerate(sizes, start=max(rounds[-1].blocks) + 1))
    return Round(blocks=blocks, tests=tests, finds_terms=rounds[0].finds_terms)


def summarise(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each test: model, metric, and the fields of `Test`."""
    rows = []
    for (model, metric), own in trials.groupby(["model", "metric"], sort=False):
        is_true = own["permutation"] == 0
        permuted = np.array(own[~is_true].groupby("permutation")["value"].agg(list).tolist())
        found = permutation_test(own["value"][is_true].to_numpy(), permuted)
        rows.append({"model": model, "metric": metric, **found._asdict()})
    return pd.DataFrame(rows)


def permute(
    setup: Setup,
    split: pd.DataFrame,
    folds: pd.DataFrame,
    design: Design,
    budget: Budget,
    plan: Round,
    repeat: int,
) -> pd.DataFrame:
    """permutation, repeat, model, metric, value, for one repeat. Permutation 0 has the true outcomes."""
    method, block = setup.method, plan.block_of(repeat)
    patients = split[(split["set"] == "train") | split["sample"].isin(folds["sample"])].reset_index(drop=True)
    outcome, is_drawn = Outcome.of(patients), design.draws_folds and setup.cohort.own_folds is None
    first = folds[folds["repeat"] == folds["repeat"].min()]
    homes = pd.factorize(patients["sample"].map(first.set_index("sample")["fold"]))[0] + 1
    groups = outcome.stratum * (homes.max() + 1) + (
        0 if is_drawn else homes
    )  # fixed folds keep their outcomes

    # The null is about all patients; no model that is judged sees it.
    clinical = setup.cohort.covariates(method.learning.clinical).reindex(patients["sample"])
    with quiet():
        terms = encode(clinical, patients["sample"], patients)[0].to_numpy(float).T
    risks = {
        SIGNAL: None,
        ADDED_VALUE: clinical_weights(terms, outcome) @ terms if ADDED_VALUE in plan.tests else None,
    }
    numbers = range(block * BLOCK_STRIDE, block * BLOCK_STRIDE + plan.blocks[block])
    draws, tests, size = [], [test for test in plan.tests if test != BENEFIT], method.models.fixed_inputs
    for number in numbers:
        for test in tests:
            random = np.random.default_rng([design.seed, STREAM + 1, number, test == ADDED_VALUE])
            draws.append(_Draw(number, [test], reassign(outcome, groups, risks[test], random)))
    arms = {}
    if BENEFIT in plan.tests:
        randoms = {number: np.random.default_rng([design.seed, STREAM + 1, number, 2]) for number in numbers}
        with quiet():
            everyone = Prepared.of(setup, Fold(patients.assign(set="train"), design.seed))
            arms = reassigned(BenefitTraining(everyone, size), groups, randoms)

    seed = stream_key(design.seed, STREAM + 2, repeat) >> 32
    search = Plan.of(method.gp, budget.overriding(QUICK_BUDGET), method.models, seed)

    def rows_of(fold: Fold) -> Iterator[tuple[int, str, float]]:
        """A function of its own, so that one fold's features are freed before the next are prepared."""
        trial = _Trial(Prepared.of(setup, fold), search, setup.backend)
        if tests:
            own = trial.data.training if plan.finds_terms else None
            terms = terms_of(own.features, own.objective, search, setup.backend, TERMS_LEVEL) if own else []
            yield from trial.run([_Draw(0, tests, np.arange(len(patients)))], terms)
            yield from progress(trial.run(draws), "Permutations", "searches", len(draws))
        if arms:
            found = fold_statistics(BenefitTraining(trial.data, size), arms)
            yield from ((number, BENEFIT, value) for number, value in found.items())

    sets = _drawn(patients, outcome, design, seed) if is_drawn else _fixed(patients, first)
    with quiet():
        rows = [row for fold in sets for row in rows_of(fold)]
    table = pd.DataFrame(rows, columns=["permutation", "metric", "value"])
    table = table.groupby(["permutation", "metric"], as_index=False, sort=False).mean()
    table["value"] = table["value"].fillna(0.5 * (table["metric"] == SIGNAL)).round(9)
    models = np.where(table["metric"] == BENEFIT, BENEFIT, method.models.headline)
    return table.assign(repeat=repeat, model=models)[["permutation", "repeat", "model", "metric", "value"]]


def numbered(trials: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """All repeats' tables as one, whose permutations count from 1."""
    table = pd.concat(trials, ignore_index=True)
    return table.assign(permutation=np.unique(table["permutation"], return_inverse=True)[1])


def _drawn(patients: pd.DataFrame, outcome: Outcome, design: Design, seed: int) -> Iterator[Fold]:
    """With no regard to the outcomes, so that they suit the permuted ones as well as the true ones."""
    blind = replace(outcome, event=np.zeros(len(outcome), bool), competing=None)
    homes = blind.assign_folds(min(design.cv.folds, MOST_FOLDS), np.random.default_rng(seed))
    return (
        Fold(patients.assign(set=np.where(homes == home, "test", "train")), seed) for home in np.unique(homes)
    )


def _fixed(patients: pd.DataFrame, first: pd.DataFrame) -> Iterator[Fold]:
    everyone, repeat = patients.assign(set="train"), first["repeat"].iloc[0]
    return (fold_of(everyone, first, repeat, number + 1) for number in range(first["fold"].nunique()))


class _Draw(NamedTuple):
    """Outcomes to search on: each patient has that of the one in `source`."""

    permutation: int
    tests: Sequence[str]
    source: np.ndarray


class _Trial:
    """One fold's features, for any number of outcomes."""

    def __init__(self, data: Prepared, plan: Plan, backend: Backend) -> None:
        self.data, self.patients, self.plan, self.backend = data, data.fold.patients, plan, backend
        self.is_tested = (self.patients["set"] == "test").to_numpy()
        self.tested = data.searched.select(samples=self.patients["sample"][self.is_tested])
        self.covariates = data.encoded.loc[self.patients["sample"]].to_numpy(float).T
        self.outcome = Outcome.of(self.patients)
        self._spaces: dict[bytes, Space] = {}  # the last one, by who trains

    def run(self, draws: Sequence[_Draw], terms: Sequence[Term] = ()) -> Iterator[tuple[int, str, float]]:
        """Each test's statistic, or NaN where either side of the fold lacks the outcomes for one."""
        headline = self.plan.models.headline
        for trains, alike in groupby(draws, self._trains):
            usable, mask = [], np.frombuffer(trains, bool)
            for draw in alike:
                if objective := self._objective(draw, mask):
                    usable.append((draw, objective))
                else:
                    yield from ((draw.permutation, test, math.nan) for test in draw.tests)
            objectives = [objective for _, objective in usable]
            found = quick_searches(
                self._space(trains), objectives, self.plan, self.backend, [headline], terms
            )
            for (draw, _), models in zip(usable, found, strict=True):
                score = models[headline].score(self.tested)
                yield from (
                    (draw.permutation, test, self._value(test, draw, mask, score)) for test in draw.tests
                )

    def _trains(self, draw: _Draw) -> bytes:
        """The same patients in every draw, unless classes are learnt and some patients have none."""
        has_outcome = ~np.isnan(self.outcome.label[draw.source]) | (
            self.data.learning.objective == "survival"
        )
        return (~self.is_tested & has_outcome).tobytes()

    def _space(self, trains: bytes) -> Space:
        if trains not in self._spaces:
            training = self.data.searched.select(samples=self.patients["sample"][np.frombuffer(trains, bool)])
            self._spaces = {trains: Space(training, QUICK_RIDGE, self.data.prior)}
        return self._spaces[trains]

    def _objective(self, draw: _Draw, trains: np.ndarray) -> Objective | None:
        outcome, learning = self.outcome[draw.source[trains]], self.data.learning
        learnt = outcome if learning.objective == "survival" else outcome.as_classes()
        if not learnt.event.any() or (learnt.time is None and learnt.event.all()):
            return None
        # In the test for any signal, the clinical columns go with the outcomes.
        covariates = self.covariates[:, draw.source[trains] if SIGNAL in draw.tests else trains]
        return Objective.of(
            outcome, learning.objective, covariates if learning.adjust else None, self.data.prior
        )

    def _value(self, test: str, draw: _Draw, trains: np.ndarray, score: np.ndarray) -> float:
        tested = self.outcome[draw.source[self.is_tested]]
        if test == SIGNAL:
            return Concordance.of(tested).index(score)
        known, learnt = self.covariates[:, trains], self.outcome[draw.source[trains]]
        weights = clinical_weights(known, learnt) if len(known) else np.zeros(0)
        return score_test(
            tested, (weights @ self.covariates[:, self.is_tested])[None], Scale.of(score)(score)
        )
