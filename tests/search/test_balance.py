"""A formula's weights sum to zero where that costs little, so a sample's level does not move its score."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import null_space

from genewinnow.search.balance import balanced_order, balanced_weights, rounded_to_zero
from genewinnow.search.blend import Blend
from genewinnow.search.compact import compact_models
from genewinnow.search.objective import Objective
from genewinnow.search.space import FULL_RIDGE, Space
from support.new_samples import fitted
from support.planted import as_matrix, survival

PATIENTS = 200


def module_cohort(seed):
    """Genes of unlike spreads follow one factor, most of them upwards, and so does the hazard."""
    random = np.random.default_rng(seed)
    factor = random.normal(size=2 * PATIENTS)
    loadings, spreads = random.uniform(-0.7, 1, (60, 1)), random.uniform(0.5, 1.5, (60, 1))
    return spreads * (loadings * factor + random.normal(size=(60, len(factor)))), factor


def blend_of(values, log_hazard):
    training = values[:, :PATIENTS] - values[:, :PATIENTS].mean(axis=1, keepdims=True)
    objective, space = Objective(survival(log_hazard[:PATIENTS])), Space(as_matrix(training), FULL_RIDGE)
    return Blend.of(space, next(space.likeliest([objective.residuals])), objective)


@pytest.mark.parametrize("seed", range(3))
def test_each_next_gene_is_the_best_by_least_squares_in_the_plane_of_zero_sums(seed):
    screen = blend_of(*module_cohort(seed)).ridge.screen
    correlations = screen.factors.joined() @ screen.factors.joined().T
    np.fill_diagonal(correlations, 1)
    covariances = correlations @ np.random.default_rng(seed).normal(size=60)

    def best(genes):
        plane, among = null_space(1 / screen.spreads[None, genes]), correlations[np.ix_(genes, genes)]
        return plane @ np.linalg.solve(plane.T @ among @ plane, plane.T @ covariances[genes])

    order = balanced_order(screen, covariances, 6)
    loud = np.flatnonzero(screen.spreads >= np.median(screen.spreads) / 2)
    for step in range(1, 6):
        sets = [[*order[:step], gene] for gene in loud if gene not in order[:step]]
        assert max(sets, key=lambda genes: best(genes) @ covariances[genes]) == order[: step + 1]
    found = balanced_weights(correlations[np.ix_(order, order)], covariances[order], screen.spreads[order])
    np.testing.assert_allclose(found, best(order))


@pytest.mark.parametrize("seed", range(3))
def test_a_shifted_sample_with_only_the_inputs_keeps_its_score(seed, caplog):
    values, factor = module_cohort(seed)
    table = pd.DataFrame(8 + values.T).add_prefix("g").rename(index="s{}".format)
    blend = blend_of(values, factor)
    free = compact_models(blend, [8], balance=False)[8]
    model = fitted(table[:PATIENTS], compact_models(blend, [8])[8])
    new = table[PATIENTS:][model.inputs]
    clean, shifted = model.predict(new)["score"], model.predict(new + 1)["score"]
    assert len(model.inputs) <= 8
    assert shifted.notna().mean() > 0.5
    assert (shifted - clean).abs().max() < 1e-5
    assert "Give all genes" not in caplog.text
    truth, unbalanced = factor[PATIENTS:], free.score(as_matrix(values[:, PATIENTS:]))
    assert np.corrcoef(clean, truth)[0, 1] > np.corrcoef(unbalanced, truth)[0, 1] - 0.05


def test_genes_that_all_act_one_way_keep_their_free_weights_and_take_no_silent_gene():
    values = np.random.default_rng(0).normal(size=(60, PATIENTS))
    values[50:] *= 0.01
    model = compact_models(blend_of(values, values[:3].sum(axis=0)), [8])[8]
    assert not model.ignores_level
    assert set(model.inputs[:3]) == {"g0", "g1", "g2"}


@settings(derandomize=True)
@given(st.lists(st.floats(-3, 3), min_size=1, max_size=99))
def test_rounding_keeps_the_sum_at_zero(weights):
    weights = np.array([*weights, -sum(weights)])
    rounded = np.array(list(rounded_to_zero({f"g{at}": own for at, own in enumerate(weights)}, 3).values()))
    assert abs(rounded.sum()) <= 1e-5 * np.abs(weights).max() + 1e-300
    assert np.abs(rounded - weights).max() <= 0.0051 * np.abs(weights).sum()
