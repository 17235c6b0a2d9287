"""A prior that has seen a cohort's patients is refused, and an honest one is not."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sksurv.util import Surv

from genewinnow import Cohort, GenewinnowError, WinnowSurvival, discover
from genewinnow.cli import main
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.prior.leakage import LIMIT, shared_noise
from genewinnow.prior.matching import resolve_prior
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.score_tests import score_tests
from support.prior_cohorts import COLUMNS, frames


def arrays(expression, clinical):
    return expression.to_numpy().T, Outcome.survival(*clinical.to_numpy().T)


def z_of(expression, clinical):
    return pd.Series(score_tests(*arrays(expression, clinical)), expression.columns)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("patients", "genes", "harmful"), [(60, 500, 3), (150, 1000, 30), (150, 300, 300), (400, 40, 20)]
)
def test_only_a_prior_from_the_same_patients_shares_their_noise(seed, patients, genes, harmful):
    values, outcome = arrays(*frames(seed, patients, genes, harmful))
    noise, truth = np.random.default_rng(seed).normal(size=genes), 4.0 * (np.arange(genes) < harmful)
    larger = z_of(*frames(seed + 10, 1000, genes, harmful)).to_numpy()
    for honest in (larger, -larger, truth, truth + noise, noise):
        assert shared_noise(values, honest, outcome) < LIMIT
    own, half = score_tests(values, outcome), np.arange(patients // 2)
    leaked = [own, -own] + [score_tests(values[:, half], outcome[half])] * (genes > patients)
    assert min(shared_noise(values, z, outcome) for z in leaked) > LIMIT


OWN, OTHER = frames(1, 60, 300), frames(2, 60, 300)
TABLE = pd.DataFrame({f"c{seed}": z_of(*frames(seed, 60, 300)) for seed in range(1, 13)})
TABLE["stouffer"] = TABLE.sum(axis=1) / 12**0.5


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("c1", "^The prior has seen this cohort's own patients"),
        ("stouffer", r"^The prior pools 'c1', which has seen .* `column: \[c2, c3, .*c12\]`"),
        (["c2", "c3"], "^In evaluate.external.other: The prior pools 'c2'"),
    ],
)
def test_discover_stops_before_the_search(column, cause):
    own, other = (Cohort.from_frames(*tables, **COLUMNS) for tables in (OWN, OTHER))
    with pytest.raises(GenewinnowError, match=cause):
        discover(own, prior={"table": TABLE, "column": column}, evaluate={"external": {"other": other}})


def test_an_estimator_refuses_the_z_scores_of_its_own_patients():
    y = Surv.from_arrays(OWN[1]["dead"] == 1, OWN[1]["years"])
    with pytest.raises(GenewinnowError, match="has seen"):
        WinnowSurvival(prior=TABLE["c1"].to_numpy()).fit(OWN[0].to_numpy(), y)


def test_check_names_the_study_that_it_has_seen(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    studies = {}
    for name, (expression, clinical) in {"a": OWN, "b": OTHER}.items():
        expression.to_csv(f"{name}.tsv", sep="\t")
        clinical.to_csv(f"{name}.csv")
        studies[name] = {"matrix": f"{name}.tsv", "clinical": f"{name}.csv", "columns": COLUMNS}
    TABLE.to_csv("z.csv")
    config = {"cohorts": studies, "genes": {"table": "none"}, "prior": {"table": "z.csv", "column": "c2"}}
    (tmp_path / "my.yaml").write_text(yaml.safe_dump(config))
    assert main(["check", "my.yaml"]) == 1
    assert "has seen the patients of cohorts.b" in capsys.readouterr().err


def test_tcgas_table_is_refused_for_a_tcga_cohort_until_its_organ_is_left_out(real_data):
    stem = real_data / "cohorts/panel/tcga_paad"
    patients = pd.read_table(f"{stem}_clinical.tsv").assign(label=np.nan)
    matrix = FeatureMatrix.read(stem.with_name("tcga_paad_expression.tsv.gz"), patients["sample"])
    cohort = Cohort({}, patients, patients, matrix, pd.DataFrame(), None)
    table = pd.read_table(real_data / "genes/prognostic_z.tsv.gz", index_col=0)
    table = table[table.index.isin(matrix.features)]
    with pytest.raises(GenewinnowError, match="pools 'PAAD', which"):
        resolve_prior(table, None, cohort, matrix, patients, cohort.annotation)
    others = list(table.columns[2:].drop("PAAD"))
    assert len(resolve_prior(table, others, cohort, matrix, patients, cohort.annotation)) > 1400
