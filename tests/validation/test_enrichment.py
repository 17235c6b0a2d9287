"""Gene sets, on simulated cohorts."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from genewinnow import GenewinnowError, discover
from genewinnow.genes.identity import identify
from genewinnow.genes.sets import resolve_gene_sets, sizes_of
from genewinnow.stats.enrichment import permute_sets, standardised
from genewinnow.stats.likelihood import loss_of
from genewinnow.stats.outcome import Outcome
from support.patients import class_cohort, noise, survival_cohort


def test_p_is_that_of_all_permutations_within_strata():
    random, stratum = np.random.default_rng(1), np.array([0, 1] * 5)
    residuals = standardised(random.normal(size=(1, 10)), stratum)[0]
    level = residuals + random.normal(size=10) + 5 * stratum
    first, second = (
        np.array(list(itertools.permutations(residuals[own]))) @ level[own]
        for own in (stratum == 0, stratum == 1)
    )
    sums, found = first[:, None] + second, permute_sets(level[None], residuals, stratum, 1)
    assert found.p[0] == pytest.approx(np.mean(np.abs(sums) >= abs(level @ residuals) - 1e-9), rel=0.3)
    assert found.z[0] == pytest.approx(level @ residuals / sums.std(), abs=1e-5)


def test_false_alarms_hold_with_correlated_genes_and_batches():
    random, stratum, p = np.random.default_rng(2), np.arange(80) % 2, []
    for seed in range(60):
        genes = random.normal(size=(20, 15, 80)) + random.normal(size=(20, 1, 80)) + stratum
        table = pd.DataFrame({"time": random.exponential(1 + 3 * stratum), "batch": stratum})
        outcome = Outcome.of(table.assign(event=1 * (random.random(80) < 0.6)))
        levels = standardised(genes.reshape(-1, 80), stratum).reshape(genes.shape).sum(axis=1)
        p.append(permute_sets(levels, loss_of(outcome).residuals(), stratum, seed).p)
    assert 0.03 < np.mean(np.array(p) <= 0.05) < 0.07
    assert np.mean(false_discovery_control(p, axis=1).min(axis=1) <= 0.05) <= 0.12


@pytest.mark.parametrize(("cohort_of", "design"), [(survival_cohort, "cv"), (class_cohort, "split")])
def test_planted_sets_lead_with_their_direction(cohort_of, design, tmp_path):
    values, (worse, better) = noise(1, 160, 60)[0], np.random.default_rng(5).normal(size=(2, 160))
    values.iloc[:, :10] += worse[:, None]
    values.iloc[:, 10:20] += better[:, None]
    sets = {name: values.columns[at : at + 10] for name, at in {"<up>": 0, "down": 10, "idle": 20}.items()}
    evaluate = {"gene_sets": sets | {"tiny": ["g1", "absent"]}, "permutations": 0, "learning_curve": False}
    result = discover(
        cohort_of(values, noise(2, 160, 1, 1.4 * worse - 0.7 * better)[1]),
        progress=False,
        design=design,
        gp={"grid": [32, 32], "passes": [{"runs": 2, "top": 8}]},
        cv={"folds": 2},
        evaluate=evaluate | {"random_signatures": 19},
    )
    table, facts = result.enrichment, result.verdict["enrichment"]
    assert table.query("q <= 0.05")[["set", "genes", "direction"]].to_numpy().tolist() == [
        ["<up>", 10, "worse"],
        ["down", 10, "better"],
    ]
    assert (facts["tested"], facts["too_small"], facts["patients"]) == (3, 1, 160)
    assert result.score_sets["set"][0] == "<up>"
    assert result.score_sets["correlation"][0] > 0.5


def test_a_gene_counts_once_and_unknown_names_stop():
    annotation = pd.DataFrame({"feature": [f"{at}_at" for at in range(7)], "gene": [*"AABCDE", "A /// F"]})
    features = identify(annotation["feature"], annotation)
    found = resolve_gene_sets({"set": [*"ABCDEF", "a", "1_at"], "empty": []}, features)
    assert sizes_of(found).to_dict() == {"set": 6, "empty": 0}
    assert found.query("name == 'A'")["feature"].tolist() == ["0_at", "1_at"]
    with pytest.raises(GenewinnowError, match=r"evaluate\.gene_sets.*'X1'.*'0_at'"):
        resolve_gene_sets({"set": ["X1", "X2"]}, features)
