"""Several samples of a patient, under ids that do not tell."""

import numpy as np
import pandas as pd
import pytest

from genewinnow import Cohort, GenewinnowError
from genewinnow.config.cohort import Source
from genewinnow.config.evaluate import Limits
from genewinnow.data.load import load_cohort
from support.chip_cohort import random_chips
from support.chip_files import write_chips
from support.patients import class_cohort, noise, shifted, survival_cohort


def repeated(values, clinical, times, error=0.5):
    """Each patient measured `times`, in a shuffled order under new ids; and the patient of each sample."""
    random = np.random.default_rng(9)
    owners = random.permutation(np.repeat(np.arange(len(values)), times))
    names = [f"r{number:03}" for number in range(len(owners))]
    measured = values.iloc[owners] + random.normal(0, error, (len(owners), values.shape[1]))
    return measured.set_axis(names), clinical.iloc[owners].set_axis(names), pd.Series(owners, names)


def has_each_once(cohort, owners):
    return sorted(owners[cohort.samples["sample"]]) == sorted(set(owners))


@pytest.mark.parametrize("make", [survival_cohort, class_cohort])
@pytest.mark.parametrize("times", [2, 3, [2] * 10 + [1] * 50, [1, 2, 3, 6] * 15])
def test_replicates_are_one_patient(make, times):
    values, clinical, owners = repeated(*noise(0, 60), times)
    cohort = make(values, clinical)
    assert has_each_once(cohort, owners)
    assert cohort.summary["replicates"] == len(owners) - 60
    assert "likeness" in cohort.summary["warnings"][0]
    reasons = cohort.patients(Limits())["reason"]
    assert (reasons == "another sample of the same patient").sum() == len(owners) - 60
    assert list(cohort.measurements.samples) == list(cohort.samples["sample"])


@pytest.mark.parametrize(("times", "error"), [([2] + [1] * 59, 0.5), (2, 1.3)])
def test_equal_times_reveal_a_single_pair_or_noisy_ones(times, error):
    values, clinical, owners = repeated(*noise(1, 60), times, error)
    assert has_each_once(survival_cohort(values, clinical), owners)


def test_noisy_replicates_are_found_among_patients_who_are_all_censored_together():
    values, clinical = noise(7, 80)
    clinical.loc[clinical["dead"] == 0, "years"] = 10
    values, clinical, owners = repeated(values, clinical, 2, 1.3)
    assert has_each_once(survival_cohort(values, clinical), owners)


def test_counts_of_unequal_depth():
    values, clinical, owners = repeated(*noise(2, 40), 2, 0.2)
    random = np.random.default_rng(0)
    counts = pd.DataFrame(random.poisson(2**values * random.uniform(0.1, 3, (80, 1))), values.index)
    assert has_each_once(survival_cohort(counts.add_prefix("g"), clinical, counts=True), owners)


def test_chips(tmp_path):
    _, clinical = noise(3, 12)
    logs = pd.DataFrame(np.log2([chip.ravel() for chip in random_chips(0, list(clinical.index)).values()]))
    logs, clinical, owners = repeated(logs, clinical, 2, 0.1)
    chips = (2 ** logs.add(np.arange(24) % 3, axis=0)).astype("float32").round(1)
    write_chips(tmp_path / "chips", {name: row.to_numpy().reshape(24, 30) for name, row in chips.iterrows()})
    clinical.to_csv(tmp_path / "clinical.csv", index_label="id")
    columns = {"time": "years", "event": "dead"}
    source = Source(chips=str(tmp_path / "chips"), clinical=str(tmp_path / "clinical.csv"), columns=columns)
    cohort = load_cohort(source, tmp_path / "out", tmp_path)
    assert has_each_once(cohort, owners)
    assert len(cohort.chips) == 12


@pytest.mark.parametrize("make", [survival_cohort, class_cohort])
@pytest.mark.parametrize(("name", "prefix"), [("Kids_First_Participant_ID", ""), ("origin", "PT_")])
def test_a_column_of_any_name_finds_samples_that_are_not_alike_and_keeps_the_primary(make, name, prefix):
    values, clinical, owners = repeated(*noise(4, 40), 2, error=20)
    kinds = np.where(owners.duplicated(), "Primary", "Progression")
    cohort = make(values, clinical.assign(**{name: prefix + owners.astype(str)}, sample_type=kinds))
    assert cohort.samples["sample"].tolist() == owners.index[owners.duplicated()].tolist()
    assert f"the column '{name}'" in cohort.summary["warnings"][0]


@pytest.mark.parametrize("case", ["faint", "other times", "column"])
def test_doubt_stops_the_run_until_the_patients_are_named(case):
    values, clinical, owners = repeated(*noise(5, 60), 2, 2.8 if case == "faint" else 0.5)
    if case != "faint":
        clinical["years"] += 0.1 * owners.duplicated()
    if case == "column":
        clinical["patient"] = owners
    with pytest.raises(GenewinnowError, match=r"'r\d+ = r\d+'.*cohort\.columns\.patient"):
        survival_cohort(values, clinical)
    assert has_each_once(survival_cohort(values, clinical.assign(who=owners), patient="who"), owners)
    assert len(survival_cohort(values, clinical.reset_index(names="id"), patient="id").samples) == 120


@pytest.mark.parametrize("seed", range(8))
def test_different_patients_stay_whatever_their_subtypes_and_ties(seed):
    random = np.random.default_rng(seed)
    subtypes = random.integers(0, random.integers(2, 7), 100)
    values, clinical = noise(seed, genes=random.choice([25, 200, 1500]), risk=subtypes - 2)
    clinical = clinical.assign(years=clinical["years"].round(seed % 3).clip(0.1, 6))
    clinical = clinical.assign(days=(clinical["years"] * 365).round())
    for make in (survival_cohort, class_cohort):
        assert make(shifted(values, subtypes, random.uniform(0, 2)), clinical).summary["replicates"] == 0


@pytest.mark.parametrize("make", [survival_cohort, class_cohort])
def test_real_tumours_measured_twice(real_data, make):
    values = pd.read_csv(real_data / "uppsala/expression_1000.tsv.gz", sep="\t", index_col=0).T
    values, clinical, owners = repeated(values / values.std() + 8, noise(6, len(values))[1], 2)
    assert has_each_once(make(values.sub(values.mean()) + 8, clinical), owners)


@pytest.mark.parametrize("name", ["hatzis", "panel/prostate_barwick", "panel/tcga_kirc", "glioma/freije"])
def test_real_cohorts_with_close_pairs_keep_everyone(real_data, name):
    cohort = Cohort.from_files(
        matrix=real_data / f"cohorts/{name}_expression.tsv.gz",
        clinical=real_data / f"cohorts/{name}_clinical.tsv",
        columns={"time": "time", "event": "event"},
    )
    assert cohort.summary["replicates"] == 0
