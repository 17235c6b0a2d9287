"""A prior from cohorts: each gene's score test, and their pool."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import chi2_contingency
from sksurv.compare import compare_survival
from sksurv.util import Surv

from genewinnow import Cohort, GenewinnowError, build_prior
from genewinnow.cli import main
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.score_tests import score_tests
from support.prior_cohorts import COLUMNS, frames

SIZES = {"a": 40, "b": 60, "c": 50}


def test_the_score_test_of_two_groups_is_the_log_rank_or_the_chi_square_test():
    random = np.random.default_rng(0)
    group, event = random.random(80) < 0.5, random.random(80) < 0.7
    time, values = random.exponential(1 / (1 + 2 * group)), np.array([group, ~group, np.ones(80)])
    z = np.sqrt(compare_survival(Surv.from_arrays(event, time), group)[0])
    assert score_tests(values, Outcome.survival(time, event)) == pytest.approx([z, -z, np.nan], nan_ok=True)
    chi2 = chi2_contingency(pd.crosstab(group, event), correction=False).statistic
    assert score_tests(values, Outcome.classes(event))[0] ** 2 == pytest.approx(chi2)


@pytest.mark.parametrize("timed", [True, False])
def test_a_copy_of_the_patients_in_another_stratum_doubles_the_chi_square(timed):
    expression, clinical = frames(0, 40, 5)
    once = Outcome.survival(*clinical.to_numpy().T) if timed else Outcome.classes(clinical["dead"])
    twice = replace(once[np.tile(np.arange(40), 2)], stratum=np.repeat([0, 1], 40))
    values = expression.to_numpy().T
    assert score_tests(np.hstack([values, values + 5]), twice) == pytest.approx(
        2**0.5 * score_tests(values, once)
    )


def test_the_command_builds_from_projects_configs_and_options_what_python_builds(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a/config").mkdir(parents=True)
    cohorts, events = {}, {}
    for seed, (name, size) in enumerate(SIZES.items()):
        expression, clinical = frames(seed, size, 30 + seed)
        expression = expression.rename(columns=str.upper) if seed else expression
        cohorts[name], events[name] = (
            Cohort.from_frames(expression, clinical, **COLUMNS),
            clinical["dead"].sum(),
        )
        folder = tmp_path / "a" if name == "a" else tmp_path
        expression.T.to_csv(folder / f"{name}.tsv", sep="\t")
        clinical.to_csv(folder / f"{name}.csv")
    source = {name: {"matrix": f"{name}.tsv", "clinical": f"{name}.csv", "columns": COLUMNS} for name in "ab"}
    (tmp_path / "a/config/config.yaml").write_text(yaml.safe_dump({"cohort": source["a"]}))
    (tmp_path / "more.yaml").write_text(yaml.safe_dump({"cohorts": {"b": source["b"]}}))
    words = (
        "prior a more.yaml --matrix c.tsv --clinical c.csv --time years --event dead --genes none --output"
    )
    assert main([*words.split(), "z.tsv"]) == 0
    found = pd.read_table("z.tsv", index_col=0)
    pd.testing.assert_frame_equal(found, build_prior(cohorts))
    weights = np.sqrt(pd.Series(events))
    assert found.loc["g0", "stouffer"] == pytest.approx(
        found.loc["g0", list(SIZES)] @ weights / np.linalg.norm(weights), abs=2e-3
    )
    assert found["stouffer"].idxmax() in ("g0", "g1", "g2")
    assert found.loc["G31", "stouffer"] == found.loc["G31", "c"]  # which only that cohort has

    assert main([*words.split(), "c.tsv"]) == 1
    assert "is no earlier prior" in capsys.readouterr().err


def test_a_cohort_with_no_outcome_is_refused():
    with pytest.raises(GenewinnowError, match=r"In the cohort a: .*needs an outcome"):
        build_prior({"a": Cohort.from_frames(*frames(0, 20, 30))})
