import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from genewinnow.backends import Cpu
from genewinnow.config.parameters import Parameters
from genewinnow.config.search import MODEL_NAMES, Budget, Gp, Models, Pass, Plan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.search.committee import general_members
from genewinnow.search.objective import Objective
from genewinnow.search.paper import paper_model
from genewinnow.search.passes import NothingKeptError
from genewinnow.search.search import quick_search, quick_searches, search
from genewinnow.search.sizing import FITTED_PASSES, QUICK_BUDGET, fitted_budget
from genewinnow.search.space import QUICK_RIDGE, Space
from genewinnow.stats.outcome import Outcome
from support.planted import as_matrix, interacting, shifted, survival

PASSES = (Pass(runs=2, min_uses=2), Pass(runs=2, top=8))
SMALL = Plan(Parameters(grid=(128, 128), tile=32), PASSES, Models(), seed=1)
QUICK = Plan.of(Gp(), QUICK_BUDGET, Models(), seed=1)
BLENDED = ["committee", "compact"]
TRAIN = 100


def held_out_auc(values, poor, **changes):
    objective, plan = Objective(Outcome.classes(poor[:TRAIN])), replace(SMALL, **changes)
    models = search(as_matrix(values[:, :TRAIN]), objective, plan, Cpu()).signatures
    scores = {
        name: np.nan_to_num(model.score(as_matrix(values[:, TRAIN:]))) for name, model in models.items()
    }
    return models, {
        name: roc_auc_score(poor[TRAIN:], score.clip(-1e9, 1e9)) for name, score in scores.items()
    }


def genes(features, patients, seed=0):
    return np.random.default_rng(seed).standard_normal((features, patients), dtype=np.float32)


def c_index(outcome, scores):
    return concordance_index(outcome.time, -scores, outcome.event)


@pytest.mark.parametrize("seed", [0, 1])
def test_an_interaction_that_a_linear_model_misses_is_found(seed):
    values, poor = interacting(features=500, patients=600, seed=seed)
    models, auc = held_out_auc(values, poor)
    linear = LogisticRegression().fit(values[:, :TRAIN].T, poor[:TRAIN])
    assert roc_auc_score(poor[TRAIN:], linear.decision_function(values[:, TRAIN:].T)) < 0.6
    assert auc["committee"] > 0.85
    assert auc["compact"] > 0.8
    assert sorted(models["compact"].details["terms"][0]["inputs"]) == ["g0", "g1"]


def test_shifted_features_are_found_and_generalise():
    models, auc = held_out_auc(*shifted(features=1000, patients=500, planted=4, shift=1.5))
    assert min(auc.values()) > 0.85
    assert {"g0", "g1", "g2", "g3"} <= set(models["compact"].inputs)
    assert len(models["compact"].inputs) <= 8


def test_noise_fits_in_training_and_nowhere_else():
    models, auc = held_out_auc(*shifted(features=1000, patients=1100))
    assert models["paper"].details["training_fitness"] > 0.7
    assert all(abs(value - 0.5) < 0.07 for value in auc.values())


def test_a_search_may_have_no_pass():
    _, auc = held_out_auc(*shifted(features=5, patients=300, planted=1, shift=3), passes=())
    assert min(auc.values()) > 0.9


def test_the_paper_model_is_the_good_program_with_fewest_inputs():
    formulas = ["[g0] + [g1] * [g2]", "[g0] * [g1] + 1.5", "[g0] - [g1] * 1", "[g0]"]
    winners = pd.DataFrame({"fitness": [0.95, 0.94, 0.94, 0.8], "formula": formulas})
    training = as_matrix(shifted(3, 20)[0])
    assert paper_model(winners, training, tolerance=0.02).formulas == ["[g0] - [g1]"]
    assert paper_model(winners, training, tolerance=0).inputs == ["g0", "g1", "g2"]


def test_earlier_winners_join_only_a_small_committee():
    def members(tiles):
        generation = np.repeat(np.arange(11), tiles)
        winners = pd.DataFrame({"generation": generation, "formula": generation.astype(str)})
        return map(int, general_members(winners).formulas)

    assert set(members(8000)) == {10}
    assert set(members(1000)) == {8, 9, 10}


@pytest.mark.parametrize("main_effects", [0, 0.8])
def test_a_product_among_20000_genes_scores_nearly_as_well_as_the_truth(main_effects):
    values = genes(20_000, 1000)
    truth = values[7] * values[12_345] + main_effects * (values[1] - values[2])
    outcome, new = survival(truth), np.arange(500, 1000)
    training, objective = as_matrix(values[:, :500]), Objective(outcome[np.arange(500)])
    found = search(training, objective, SMALL, Cpu(), BLENDED)
    assert [sorted(term.inputs) for term in found.terms] == [["g12345", "g7"]]
    quick = quick_search(training, objective, QUICK, Cpu(), BLENDED, found.terms)
    best, testing = c_index(outcome[new], truth[new]), as_matrix(values[:, new])
    for models in (found.signatures, quick):
        assert c_index(outcome[new], models["compact"].score(testing)) > best - 0.02
        assert c_index(outcome[new], models["committee"].score(testing)) > best - 0.04


def test_many_weak_genes_are_pooled_and_new_patients_are_split_evenly():
    values, hidden = genes(2000, 1150), genes(1, 1150, seed=1)[0]
    values[:300] += 0.4 * hidden
    outcome, new = survival(hidden), np.arange(150, 1150)
    training = as_matrix(values[:, :150])
    models = quick_search(training, Objective(outcome[np.arange(150)]), QUICK, Cpu(), BLENDED)
    best = c_index(outcome[new], hidden[new])
    for name, most_lost in {"committee": 0.04, "compact": 0.1}.items():
        scores = models[name].score(as_matrix(values[:, new]))
        assert c_index(outcome[new], scores) > best - most_lost
        assert 0.4 < np.mean(scores >= models[name].threshold) < 0.6


def test_an_adjusted_search_passes_over_genes_that_mirror_the_clinic():
    values, grade = genes(200, 400), genes(1, 400, seed=1)
    values[:20] += 2 * grade
    outcome = survival(1.2 * grade[0] + 0.6 * values[50])
    plan = replace(QUICK, models=Models(compact_inputs=1))

    def chosen(covariates):
        objective = Objective.of(outcome, "survival", covariates)
        return quick_search(as_matrix(values), objective, plan, Cpu(), ["compact"])["compact"].inputs

    assert chosen(None)[0] in [f"g{row}" for row in range(20)]
    assert chosen(grade.astype(float)) == ["g50"]


@pytest.mark.parametrize("kind", ["survival", "labels"])
def test_an_adjusted_search_spends_its_genes_on_the_group_that_acts_beside_the_grade(kind):
    values, (stage, second) = genes(1500, 700), genes(2, 700, seed=1)
    grade, known = np.digitize(stage, [-0.5, 0.5]) - 1.0, np.arange(200)
    values[:100] += 1.5 * grade
    values[100:120] += second
    risk, noise = 1.2 * grade + 0.8 * second, np.random.default_rng(2).logistic(size=700)
    outcome = survival(risk) if kind == "survival" else Outcome.classes(1.5 * risk > noise)
    objective = Objective.of(outcome[known], kind, grade[None, known])
    models = search(as_matrix(values[:, known]), objective, QUICK, Cpu(), BLENDED).signatures
    rows = np.array([int(name[1:]) for name in models["compact"].inputs])
    assert rows.min() >= 100
    assert (rows < 120).sum() >= 6
    for model in models.values():
        scores = model.score(as_matrix(values[:, 200:]))
        assert np.corrcoef(scores, second[200:])[0, 1] > 0.8
        assert abs(np.corrcoef(scores, grade[200:])[0, 1]) < 0.3


def test_a_gene_that_only_marks_the_deadlier_study_is_passed_over():
    values, study = genes(200, 400), np.arange(400) % 2
    values[0] += 4 * (study - 0.5)
    pooled = survival(2.5 * study + 0.6 * values[50])
    plan = replace(QUICK, models=Models(compact_inputs=1))
    for outcome, expected in ((pooled, "g0"), (replace(pooled, stratum=study), "g50")):
        models = quick_search(as_matrix(values), Objective(outcome), plan, Cpu(), ["compact"])
        assert models["compact"].inputs == [expected]


def test_funnels_lead_to_each_models_inputs_and_a_memory_map_changes_nothing(tmp_path):
    training, objective = as_matrix(genes(15_000, 40)), Objective(survival(np.zeros(40)))
    training.save(tmp_path)
    models = search(FeatureMatrix.open(tmp_path), objective, SMALL, Cpu(2), BLENDED).signatures
    assert models == search(training, objective, SMALL, Cpu(1), BLENDED).signatures
    for model in models.values():
        counts = [count for _, count in model.details["funnel"]]
        assert (counts[0], counts[-1]) == (15_000, len(model.inputs))
        assert counts == sorted(counts, reverse=True)
    assert set(models["compact"].inputs) < set(models["committee"].inputs)
    assert "ridge Cox regression" in models["committee"].details["blend"]


def test_the_vote_earns_its_weight():
    values = genes(30, 1200)
    hazards = {"line": 0.4 * values[:6].sum(axis=0), "steps": 1.5 * (values[:3] > 0).sum(axis=0) - 2}
    plan, weights = replace(QUICK, models=Models(interactions=False)), {}
    for name, hazard in hazards.items():
        found = search(as_matrix(values), Objective(survival(hazard)), plan, Cpu(1), ["committee"])
        weights[name] = found.signatures["committee"].details["vote_weight"]
    assert 2 * weights["line"] < min(weights["steps"], 1)


def test_further_genes_bring_compact_nearer_to_the_committee_and_auto_takes_those_that_help():
    values, hidden = genes(1000, 1200), genes(4, 1200, seed=1)
    values[:400] += 0.6 * np.repeat(hidden, 100, axis=0)
    plan, known = replace(QUICK, models=Models(compact_inputs="auto")), np.arange(200)
    training, tested = as_matrix(values[:, known]), as_matrix(values[:, 200:])
    found = search(training, Objective(survival(0.5 * hidden.sum(axis=0))[known]), plan, Cpu(1), BLENDED)
    sized = [found.variants[size] for size in ("1", "8", "32", "100")]
    assert [len(model.inputs) for model in sized] == [1, 8, 32, 100]
    wanted = found.signatures["committee"].score(tested)
    likeness = [np.corrcoef(model.score(tested), wanted)[0, 1] for model in sized]
    assert likeness == sorted(likeness)
    assert len(found.signatures["compact"].inputs) > 32
    sparse = Objective(survival(values[500] - values[600])[known])
    few = quick_search(training, sparse, plan, Cpu(), ["compact"])["compact"].inputs
    assert sorted(few[:2]) == ["g500", "g600"]
    assert len(few) <= 4


def test_a_prior_helps_few_patients_and_a_wrong_one_costs_many_little():
    truth, means = np.zeros(500), {}
    truth[:40] = 0.16
    for seed in range(6):
        values, (noise, other) = genes(500, 900, seed), genes(2, 500, seed + 100)
        outcome, new, z = survival(truth @ values, seed), np.arange(300, 900), 15 * truth + noise
        for patients, kind, prior in [
            *((60, *own) for own in {"none": None, "right": z}.items()),
            *((300, *own) for own in {"none": None, "useless": other, "reversed": -z}.items()),
        ]:
            training = as_matrix(values[:, :patients])
            by_name = None if prior is None else pd.Series(prior, training.features)[::-1]
            objective = Objective(outcome[np.arange(patients)], prior=by_name)
            model = quick_search(training, objective, QUICK, Cpu(), ["committee"])["committee"]
            means.setdefault((patients, kind), []).append(
                c_index(outcome[new], model.score(as_matrix(values[:, new])))
            )
            assert kind != "reversed" or model.details["prior"]["weight"] < 0
    means = {case: np.mean(own) for case, own in means.items()}
    assert means[60, "right"] > means[60, "none"] + 0.05
    assert min(means[300, "useless"], means[300, "reversed"]) > means[300, "none"] - 0.005


def test_outcomes_searched_together_give_the_models_of_each_alone():
    training = as_matrix(genes(4000, 50))
    objectives = [Objective(survival(training.values[3999], seed)) for seed in range(3)]
    together = quick_searches(Space(training, QUICK_RIDGE), objectives, QUICK, Cpu(), BLENDED)
    assert list(together) == [quick_search(training, own, QUICK, Cpu(), BLENDED) for own in objectives]


@pytest.mark.parametrize("features", [1, 5, 30_000])
def test_the_quick_search_is_silent_at_any_size(features, caplog):
    values = genes(features, 30)
    values[1:2] = 0.1
    with caplog.at_level(logging.WARNING):
        models = quick_search(as_matrix(values), Objective(survival(values[0])), QUICK, Cpu(), MODEL_NAMES)
    assert not caplog.records
    assert list(models) == list(MODEL_NAMES)
    assert "g1" not in models["compact"].inputs
    assert models["compact"].score(as_matrix(values)).std() > 0.9


DEGENERATE = {
    "two patients": Objective(Outcome.classes([1, 0])),
    "one event": Objective(Outcome.survival(np.arange(12), np.arange(12) == 3)),
    "one time": Objective(Outcome.survival(np.ones(24), np.arange(24) % 2)),
    "ties and no censoring": Objective(Outcome.survival(np.arange(24) % 3, np.ones(24))),
    "a study of one class and a study of one patient": Objective(
        replace(Outcome.classes([1, 0, 1, 0, 0, 0, 1]), stratum=np.array([0, 0, 0, 0, 1, 1, 2]))
    ),
    "a clinical column that tells all": Objective.of(
        Outcome.classes(np.arange(24) % 2), "labels", np.arange(24.0)[None] % 2
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_cohorts_give_usable_models(case, features):
    objective = DEGENERATE[case]
    values = genes(features, len(objective.outcome))
    values[1:2], values[2:] = 0, values[0]  # a constant, and a twin
    training = as_matrix(values - values.mean(axis=1, keepdims=True))
    for models in (
        search(training, objective, QUICK, Cpu()).signatures,
        quick_search(training, objective, QUICK, Cpu(), MODEL_NAMES),
    ):
        assert "g1" not in models["compact"].inputs
        for name in BLENDED:
            assert set(models[name].risk(models[name].score(training))) == {"high", "low"}


def test_constant_features_give_no_model():
    with pytest.raises(NothingKeptError, match="No feature varies"):
        quick_search(
            as_matrix(np.full((5, 30), 0.1)), Objective(survival(np.zeros(30))), QUICK, Cpu(), BLENDED
        )


@pytest.mark.parametrize("features", [5, 1000, 8192, 20_000, 1_000_000])
def test_a_fitted_search_tries_nearly_every_feature(features):
    budget = fitted_budget(Budget(), features, 200)
    assert Gp().parameters(budget).coverage(features) > 0.97
    assert budget.passes == FITTED_PASSES


def test_a_fitted_budget_keeps_what_is_given():
    budget = fitted_budget(Budget(grid=(80, 160), passes=[]), 20_000, 200)
    assert (budget.grid, budget.tile, budget.passes) == ((80, 160), 10, [])
