"""A permutation test of a noisy statistic, and outcomes that are assigned by a model."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.config.evaluate import Design
from genewinnow.config.rounds import ROUNDS, Round
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import permutation_test, reassign
from genewinnow.validation.permutation import _drawn, next_round, summarise
from support.survival_cohorts import cohort

OF_FOLDS = 0.6  # the noise of one draw of the folds, where cohorts differ by 1


def sequential(truth, random):
    """The rounds on a statistic whose mean over all draws of the folds is `truth`."""
    rounds, rows = [Round(blocks={1: ROUNDS[0][0]}, tests=["c"])], []
    while rounds[-1].blocks:
        for block, count in rounds[-1].blocks.items():
            means = {0: truth} | {100 * block + number: random.normal() for number in range(count)}
            rows += [(key, "m", "c", random.normal(mean, OF_FOLDS)) for key, mean in [*means.items()] * 2]
        trials = pd.DataFrame(rows, columns=["permutation", "model", "metric", "value"])
        rounds.append(next_round(rounds, trials, None))
    return summarise(trials).iloc[0]


def test_the_p_value_counts_ties_and_the_observed_run():
    found = permutation_test(np.array([0.7, 0.7]), np.repeat([[0.7], [0.8], [0.5], [0.6]], 2, axis=1))
    assert (found.as_good, found.p) == (2, 3 / 5)


def test_at_the_critical_value_the_margin_is_a_standard_normal():
    random = np.random.default_rng(0)

    def margin():
        permuted = random.normal(random.normal(size=(200, 1)), OF_FOLDS, (200, 2))
        return permutation_test(random.normal(1.645, OF_FOLDS, 36), permuted).margin

    margins = [margin() for _ in range(1000)]
    assert (np.mean(margins), np.std(margins)) == pytest.approx((0, 1), abs=0.12)


def test_clear_answers_come_early():
    random = np.random.default_rng(0)
    assert sequential(6, random)[["answer", "permutations"]].tolist() == ["yes", 40]
    assert sequential(-1.5, random)[["answer", "permutations"]].tolist() == ["no", 20]


@pytest.mark.parametrize("truth", [1.3, 1.8, 2.3])
def test_near_the_critical_value_no_claim_is_both_made_and_denied(truth):
    found = pd.DataFrame([sequential(truth, np.random.default_rng(seed)) for seed in range(10)])
    assert not {"yes", "no"} <= set(found["answer"])
    assert found["permutations"].max() == 200


@pytest.mark.parametrize("timed", [True, False])
def test_assigned_outcomes_stay_in_their_group_and_follow_the_clinical_model(timed):
    matrix, split = cohort(features=1, patients=1200, effect=1.0)
    hazards, groups = matrix.values[0].astype(float), np.arange(1200) // 600
    classes = Outcome.classes(hazards + np.random.default_rng(3).logistic(size=1200) > 0)
    outcome = Outcome.of(split) if timed else classes

    def agreement(source):
        return Concordance.of(outcome[source]).index(hazards)

    assigned, shuffled = (
        reassign(outcome, groups, given, np.random.default_rng(0)) for given in (hazards, None)
    )
    assert sorted(assigned[:600]) == sorted(shuffled[:600]) == list(range(600))
    assert agreement(assigned) == pytest.approx(agreement(np.arange(1200)), abs=0.03)
    assert agreement(shuffled) == pytest.approx(0.5, abs=0.04)


def test_the_statistic_pairs_a_patient_only_with_those_who_have_entered():
    outcome = Outcome.survival([1, 3, 4], [True, True, False], entry=[0, 0, 2])
    # The third enters after the first has died, which leaves two pairs: one in order, and one not.
    assert Concordance.of(outcome).index([3, 1, 2]) == 0.5


def test_the_folds_of_a_permutation_test_rest_on_no_kind_of_event():
    patients, kinds = pd.DataFrame({"sample": range(30)}), np.arange(30) % 3

    def sets(kind):
        outcome = Outcome.survival(np.ones(30), kind == 1, competing=kind == 2)
        return [
            fold.patients["set"].tolist() for fold in _drawn(patients, outcome, Design(seed=1, limits={}), 1)
        ]

    assert sets(kinds) == sets(np.sort(kinds))
