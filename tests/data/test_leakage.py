"""Outcomes are neither features nor predictors, whatever their names; strong honest columns stay."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import Cohort, GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.data.clinical.covariates import ROLES, read_covariates
from genewinnow.data.clinical.leakage import giveaway
from genewinnow.data.clinical.table import as_stored, read_clinical, standardise

SURVIVAL = {"time": "t", "event": "e"}


def simulated(seed, size=150):
    """The outcome; genes, of which one is very strong; and columns that give the outcome away."""
    random = np.random.default_rng(seed)
    names = ["OS9", "EFS", "DSS1", "TTP", "CELL_DEATH", *(f"G{at}" for at in range(25))]
    genes = pd.DataFrame(random.normal(8, 1, (size, 30)), [f"p{at}" for at in range(size)], names).round(3)
    death = random.exponential(4 * np.exp(-2 * (genes["OS9"] - 8)))
    last, relapse = random.uniform(0.1, 8, size), random.exponential(6, size)
    time, dead = np.minimum(death, last).round(3), death <= last
    later = {
        "progression_time": np.minimum(time, relapse).round(3),
        "days": (time * 365.25).round(),
        "log_time": np.log1p(time),
        "dead": dead * 1,
        "of_disease": (dead & (random.random(size) < 0.7)) * 1,
        "last_contact": np.where(dead, np.nan, time * 12),
    }
    odd = {f"x{at}": values for at, values in enumerate(later.values())}
    return pd.DataFrame({"t": time, "e": dead * 1}, genes.index), genes, pd.DataFrame(odd, genes.index)


@pytest.mark.parametrize("seed", range(5))
def test_one_table_of_genes_and_outcomes_gives_only_the_genes(seed):
    outcome, genes, later = simulated(seed)
    random, size = np.random.default_rng(seed), len(genes)
    others = {
        "y1": outcome["t"] * random.uniform(0.3, 1, size),
        "site": ["05"] * (size - 1) + ["4B"],
        "y2": random.integers(0, 2, size),
        "y3": random.integers(30, 90, size),
        "PFI.time": random.uniform(0, 9, size),
        "tumour size": random.uniform(5, 50, size),
    }
    table = pd.concat([genes, outcome, later], axis=1).assign(**others)
    cohort = Cohort.from_frames(table, table, **SURVIVAL)
    assert list(cohort.measurements.features) == list(genes)
    assert any("'PFI.time'" in note for note in cohort.summary["notes"])


@pytest.mark.parametrize("name", ["x0", "x1", "x2", "x3", "x4", "x5"])
def test_an_outcome_is_no_feature_or_predictor_under_any_name(name):
    outcome, genes, later = simulated(0)
    cohort = Cohort.from_frames(genes.join(later[name]), outcome.join(later), **SURVIVAL)
    assert list(cohort.measurements.features) == list(genes)
    with pytest.raises(GenewinnowError, match=rf"'{name}' gives the outcome away.*evaluate\.clinical"):
        cohort.covariates([name])


def test_codes_and_a_gene_that_parts_two_classes_stay_in_a_plain_matrix():
    outcome, genes, _ = simulated(0)
    genes = genes.assign(XIST=genes["G0"] + 9 * outcome["e"], mutation=np.arange(len(genes)) % 2)
    assert list(Cohort.from_frames(genes, outcome, label="e").measurements.features) == list(genes)


@pytest.mark.parametrize(
    ("name", "is_later"),
    [
        *(
            (name, True)
            for name in ("last_contact_days", "cause_of_death", "PFI.time", "age at death", "DSS")
        ),
        *((name, False) for name in ("recurrence_score", "prior relapse", "metastasis", "OS9", "stage")),
    ],
)
def test_predictors_that_are_named_as_outcomes(name, is_later):
    table = pd.DataFrame({"sample": ["a", "b"], "time": [1.0, 2.0], "event": [1.0, 0.0], name: ["1", "2"]})
    if is_later:
        with pytest.raises(GenewinnowError, match="gives the outcome away"):
            read_covariates(table, {}, [name])
    else:
        assert name in read_covariates(table, {}, [name])


def test_no_baseline_column_gives_the_outcome_away_however_strong():
    random = np.random.default_rng(0)
    for _ in range(40):
        size, effect = random.choice([25, 60, 200, 600]), random.uniform(0, 2.5)
        marker, year = random.normal(size=size), random.uniform(0, 10, size)
        death, last = random.exponential(5 * np.exp(-effect * marker)), 10.1 - year
        outcome = pd.DataFrame({"time": np.minimum(death, last), "event": (death <= last) * 1.0})
        stage = pd.Series(np.digitize(marker, [-0.5, 0.5, 1.3]).astype(str), dtype=object)
        for column in (pd.Series(marker), pd.Series(year + 2000), stage):
            assert giveaway(column, outcome) is None, (size, effect)


def test_only_the_outcomes_among_real_columns_are_refused(real_data):
    for path in (real_data / "cohorts").glob("*/*_clinical.tsv"):
        clinical = standardise(read_clinical(path), Source(columns={"time": "time", "event": "event"}))
        table = as_stored(clinical.table, clinical.origin)
        assert not clinical.remarks.errors
        for name in table.columns.difference(ROLES):
            if name.startswith(("pfi_", "rfs_", "cause_")):
                with pytest.raises(GenewinnowError, match="gives the outcome away"):
                    read_covariates(table, {}, [name])
            else:
                read_covariates(table, {}, [name.removesuffix(" (as given)")])


def test_the_real_causes_of_death(real_data):
    """The counts are those of `cut` and `uniq -c` on the files."""
    keys = {"columns": {"time": "time", "event": "cause_of_death"}, "event_value": "cancer"}
    table = read_clinical(real_data / "cohorts/panel/breast_metabric_clinical.tsv")
    read = standardise(table, Source(**keys, competing_value="other")).table
    assert (read["event"].sum(), read["competing"].sum(), len(read)) == (622, 480, 1902)
    table = read_clinical(real_data / "cohorts/panel/tcga_luad_clinical.tsv")
    unknown = (table["cause_of_death"] == "unknown").sum()
    for competing, missing in ((["other"], unknown), (["other", "unknown"], 0)):
        read = standardise(table, Source(**keys, competing_value=competing))
        assert (read.table["event"].isna().sum(), len(read.remarks.warnings)) == (missing, missing > 0)
