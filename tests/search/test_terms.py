import numpy as np
import pytest
from lifelines.utils import concordance_index

from genewinnow.backends import Cpu
from genewinnow.config.search import Gp, Models, Plan
from genewinnow.search.objective import Objective
from genewinnow.search.search import search, terms_of
from genewinnow.search.sizing import QUICK_BUDGET
from genewinnow.search.terms.evolution import evolved_term
from genewinnow.stats.outcome import Outcome
from support.planted import as_matrix, survival

PLAN = Plan.of(Gp(), QUICK_BUDGET, Models(), seed=1)
EFFECTS = {
    "U": (["g0"], lambda x: 0.5 * x[0] ** 2),
    "threshold": (["g0"], lambda x: 2.0 * (x[0] > 0.5)),
    "ratio": (["g0", "g1"], lambda x: 0.8 * np.clip(x[0] / x[1], -2, 2)),
    "product of three": (["g0", "g1", "g2"], lambda x: 0.9 * x[0] * x[1] * x[2]),
}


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
        alarms += bool(terms_of(as_matrix(values), Objective(outcome), PLAN, Cpu(1), 0.05))
    assert alarms <= 5  # the 99.5% point of Binomial(30, 0.05)


def test_two_pairs_are_found_and_a_copy_of_one_is_not():
    values = np.random.default_rng(0).standard_normal((300, 500))
    values[4:6] = values[:2] + 0.6 * values[4:6]
    objective = Objective(survival(values[0] * values[1] - 0.7 * values[2] * values[3]))
    found = terms_of(as_matrix(values), objective, PLAN, Cpu(), 0.05)
    assert sorted(sorted(term.inputs) for term in found) == [["g0", "g1"], ["g2", "g3"]]


@pytest.mark.parametrize("effect", EFFECTS)
def test_an_effect_beside_linear_ones_is_followed_nearly_as_well_as_by_the_truth(effect):
    inputs, hazard = EFFECTS[effect]
    values, new = np.random.default_rng(1).standard_normal((600, 1500)), np.arange(500, 1500)
    truth = hazard(values) + 0.5 * (values[10] - values[11])
    outcome, tested = survival(truth - truth.mean()), as_matrix(values[:, new])
    found = search(as_matrix(values[:, :500]), Objective(outcome[np.arange(500)]), PLAN, Cpu(1))

    def lost(model):
        scores = truth[new], model.score(tested)
        return np.subtract(
            *(concordance_index(outcome.time[new], -own, outcome.event[new]) for own in scores)
        )

    assert [sorted(term["inputs"]) for term in found.signatures["compact"].details["terms"]] == [inputs]
    assert max(lost(found.signatures[name]) for name in ("compact", "committee")) < 0.025
    assert lost(found.variants["without_gp"]) > lost(found.signatures["compact"]) + 0.015
    assert all(len(model.inputs) <= int(size) for size, model in found.variants.items() if size.isdigit())
    # No value, however it falls, meets a pole.
    grid = np.resize(np.random.default_rng(2).permutation(np.arange(-600, 601) / 100), (600, 5000))
    assert np.abs(found.signatures["compact"].score(as_matrix(grid))).max() < 1000


def test_a_program_that_fails_on_unseen_patients_is_no_term():
    held = 0
    for seed in range(6):
        values = np.random.default_rng(seed).standard_normal((2, 150))
        objective = Objective(survival(np.zeros(150), seed))
        held += bool(evolved_term(as_matrix(values), np.empty((0, 150)), objective, PLAN, 0))
    assert held <= 1
