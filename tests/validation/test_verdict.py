"""The verdict gives both answers, and its tests keep their level."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from genewinnow.backends import Cpu
from genewinnow.config.search import Gp, Models, Plan
from genewinnow.search.objective import Objective
from genewinnow.search.search import search
from genewinnow.stats import concordance as metrics
from genewinnow.stats.concordance import Concordance
from genewinnow.stats.intervals import Estimate
from genewinnow.stats.outcome import Outcome
from genewinnow.validation.evidence.comparison import (
    compare_with_baselines,
    compare_with_random,
    paired_difference,
)
from genewinnow.validation.patients import concordance, members, with_outcomes
from genewinnow.validation.verdict import Finding, decide, decide_added_value, signal_test
from support.survival_cohorts import cohort, known_to_r, predictions_of

MATRIX, SPLIT = cohort(effect=1.5)
PLANTED, NOISE = MATRIX.values[0], MATRIX.values[1]


def verdict_of(score, baseline, split=SPLIT):
    held_out = members(with_outcomes(predictions_of(split, score), split), "held_out")
    pairs = concordance(held_out)
    comparisons = compare_with_baselines(held_out, predictions_of(split, baseline), {"m": "the baseline"})
    random = compare_with_random(pairs.index(held_out["score"]), np.linspace(0.4, 0.6, 99))
    return decide("compact", held_out, signal_test(held_out, {}), comparisons, random)


def test_a_planted_signal_is_found():
    verdict = verdict_of(PLANTED, NOISE)
    assert (verdict["signal"], verdict["beats_baselines"], verdict["warnings"]) == (True, True, [])


def test_a_signal_need_not_beat_the_baselines():
    verdict = verdict_of(PLANTED, 2 * PLANTED)
    assert (verdict["signal"], verdict["beats_baselines"]) == (True, False)
    assert "cannot be told apart" in verdict["baselines_reason"]


@pytest.mark.parametrize(
    "score", [NOISE, -PLANTED, 0 * NOISE, np.nan * NOISE], ids=["noise", "reversed", "constant", "undefined"]
)
def test_no_signal(score):
    verdict = verdict_of(score, PLANTED)
    assert (verdict["signal"], verdict["beats_baselines"]) == (False, False)
    assert "worse than" in verdict["baselines_reason"]


def test_a_perfect_fit_to_the_training_patients_is_no_signal():
    assert not verdict_of(np.where(SPLIT["set"] == "train", -SPLIT["time"], NOISE), NOISE)["signal"]


def test_no_held_out_events():
    verdict = verdict_of(PLANTED, NOISE, SPLIT.assign(event=0.0))
    assert verdict["signal"] is False
    assert "No signal can be shown" in verdict["reason"]


def test_three_against_three_is_tested_exactly_and_warned_of():
    split = pd.DataFrame({"sample": list("abcdef"), "set": "verify", "label": [1, 1, 1, 0, 0, 0]})
    score = np.array([5.0, 4, 1, 2, 0, -1])
    verdict = verdict_of(score, -score, split)
    assert verdict["p"] == pytest.approx(mannwhitneyu(score[:3], score[3:], alternative="greater").pvalue)
    assert "too small" in verdict["warnings"][0]
    assert "too few" in verdict["baselines_reason"]


def test_both_tests_keep_their_level_on_noise(monkeypatch):
    monkeypatch.setattr(metrics, "SHUFFLES", 199)
    patients, generator = known_to_r()[:30], np.random.default_rng(0)
    pairs, draws = Concordance(patients["time"], patients["event"]), generator.normal(size=(1000, 2, 30))
    signals = [pairs.p_value(score, seed) <= 0.05 for seed, (score, _) in enumerate(draws)]
    differences = [paired_difference(pairs, *scores).result != "unclear" for scores in draws]
    assert np.mean(signals) == pytest.approx(0.05, abs=0.02)
    assert np.mean(differences) == pytest.approx(0.05, abs=0.02)


def test_the_large_sample_form_agrees_with_shuffling(monkeypatch):
    pairs, score = Concordance(SPLIT["time"], SPLIT["event"]), np.round(NOISE + 0.1 * PLANTED)
    shuffled = pairs.p_value(score)
    monkeypatch.setattr(metrics, "MOST_PAIRS_TO_SHUFFLE", 0)
    assert 0.01 < shuffled < 0.5
    assert pairs.p_value(score) == pytest.approx(shuffled, abs=0.01)


def test_the_search_overfits_noise_and_the_verdict_says_so():
    gp = Gp(grid=(64, 64), tile=16, passes=[{"runs": 2, "top": 8}])
    signals = []
    for seed in range(6):
        matrix, split = cohort(patients=120, seed=seed)
        train = split[split["set"] == "train"]
        training = matrix.select(samples=train["sample"])
        model = search(
            training, Objective(Outcome.classes(train["label"])), Plan.of(gp, gp, Models(), 1), Cpu(1)
        ).signatures["committee"]
        assert metrics.c_index(train["time"], train["event"], model.score(training)) > 0.75
        signals.append(verdict_of(model.score(matrix), matrix.values[0], split)["signal"])
    assert sum(signals) <= 2  # more has a chance of 0.002


@pytest.mark.parametrize(
    ("gain", "test", "answer"),
    [
        (0.03, "yes", "yes"),
        (0.0, "yes", "too close to call"),
        (0.03, "too close to call", "too close to call"),
        (0.03, "no", "no"),
    ],
)
def test_added_value_needs_a_clear_test_and_a_gain_and_comes_with_its_size(gain, test, answer):
    found = decide_added_value(Estimate(gain, -0.01, 0.06), Finding(1 / 41, test, 0, 40), ["age"])
    assert (found["answer"], found["adds"]) == (answer, answer == "yes")
    assert f"{gain:+.3f} (-0.010 to +0.060)" in found["reason"]
    assert "p ≤ 0.025" in found["reason"]
