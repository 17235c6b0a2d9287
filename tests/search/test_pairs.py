import numpy as np
import pytest

from genewinnow.backends import Cpu
from genewinnow.search.objective import Objective
from genewinnow.search.pairs import interacting_pairs
from genewinnow.stats.outcome import Outcome
from support.planted import as_matrix, survival


def noise(values, random):
    return values, np.zeros(values.shape[1])


def heavy_tails(values, random):
    return noise(np.exp(1.5 * values), random)


def outliers(values, random):
    values[:, :2] *= 30
    return noise(values, random)


def main_effects(values, random):
    values[:20] += random.standard_normal(values.shape[1])
    return values, values[0] + values[1] + values[30]


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("kind", [noise, heavy_tails, outliers, main_effects])
def test_false_alarms_keep_to_the_level(kind, timed):
    alarms = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        values, risk = kind(random.standard_normal((60, 80)), random)
        outcome = survival(risk, seed) if timed else Outcome.classes(risk > random.logistic(size=80))
        alarms += bool(interacting_pairs(as_matrix(values), Objective(outcome), Cpu(), 0.05))
    assert alarms <= 5  # the 99.5% point of Binomial(30, 0.05)


def test_two_pairs_are_found_and_a_copy_of_one_is_not():
    values = np.random.default_rng(0).standard_normal((300, 500))
    values[4:6] = values[:2] + 0.6 * values[4:6]
    objective = Objective(survival(values[0] * values[1] - 0.7 * values[2] * values[3]))
    assert sorted(interacting_pairs(as_matrix(values), objective, Cpu())) == [("g0", "g1"), ("g2", "g3")]
