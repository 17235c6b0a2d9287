"""Whole scans in one process: plan, blocks and results."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genewinnow.association.blocks import PlanFiles, merge_blocks, scan_block
from genewinnow.association.members import Members
from genewinnow.association.plan import check_names, estimate, write_plan
from genewinnow.association.recurring import recurring_genes
from genewinnow.association.results import ScanResults, write_results
from genewinnow.association.source import Source, open_matrix
from genewinnow.association.table import triplet_table
from genewinnow.association.variables import Variables
from genewinnow.backends import Cpu
from genewinnow.config.association import Association, Scan
from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, read_tsv
from support.scripts import script


def source_of(values, names=None, training=None, **clinical):
    samples = pd.Index([f"s{number}" for number in range(values.shape[1])])
    features = pd.Index(names or [f"g{number}" for number in range(len(values))])
    matrix = FeatureMatrix(values.astype(np.float32), features, samples)
    variables = Variables(matrix, pd.DataFrame(clinical, index=samples).astype(str))
    return Source(variables, list(samples[:training]), list(samples[training:]) if training else [])


def scan_of(**keys):
    return Scan(name="test", **keys)


def work_in(folder):
    return PlanFiles(*(folder / name for name in ("plan.json", "members.tsv", "scores.npy", "bundles.npy")))


def results_in(folder):
    return ScanResults(folder / "triplets.tsv", folder / "summary.json", folder / "plots")


def run_blocks(folder, source, scan, top, per_job=10**12, named_sets=None):
    members, scope = estimate(scan, source, named_sets or {}, 10**12)
    write_plan(source, members, scope, per_job, work_in(folder))
    blocks = [folder / f"{job}.npy" for job in range(read_json(folder / "plan.json")["jobs"])]
    for job, block in enumerate(blocks):
        scan_block(work_in(folder), job, top, Cpu(), block)
    return scope, blocks


@pytest.fixture
def table_of(tmp_path):
    def run(source, top=50, per_job=10**12, **keys):
        scope, blocks = run_blocks(tmp_path, source, scan_of(**keys), top, per_job)
        return triplet_table(source, scope, scope.order[merge_blocks(work_in(tmp_path), blocks, top)], top)[0]

    return run


def noise(rows, samples, seed=0):
    return np.random.default_rng(seed).standard_normal((rows, samples))


def plant(values, x, y, z, sign=1):
    rho = sign * 0.98 * np.tanh(3 * values[z])
    values[y] = rho * values[x] + np.sqrt(1 - rho**2) * values[y]


def test_a_cube_with_gaps_equals_brute_force(table_of):
    values = noise(24, 31).round(1)
    values[noise(24, 31, 1) > 1.3] = np.nan
    ranks = pd.DataFrame(values).rank(axis=1)
    scores = np.nan_to_num(stats.norm.ppf(ranks.div(ranks.count(axis=1) + 1, axis=0)))
    expected = sorted(
        (
            -scores[rows].prod(axis=0).mean(),
            *(f"g{row}" for row in rows),
            np.isfinite(values[rows].sum(0)).sum(),
        )
        for rows in map(list, combinations(range(24), 3))
    )
    expected = expected[:50] + expected[-50:]
    table = table_of(source_of(values))
    assert table[["x", "y", "z", "n"]].to_numpy().tolist() == [list(row[1:]) for row in expected]
    np.testing.assert_allclose(table["la"], [-row[0] for row in expected], atol=1e-11)
    assert table["q"].min() == pytest.approx(min(1, (np.sort(table["p"]) * 2024 / np.arange(1, 101)).min()))


def test_scattered_jobs_give_the_same_table_despite_ties(table_of):
    source = source_of(np.tile(noise(6, 12), (8, 1)))
    pd.testing.assert_frame_equal(table_of(source, per_job=3000), table_of(source), check_exact=True)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_found_in_noise_or_with_an_unrelated_z(table_of, seed):
    assert table_of(source_of(noise(200, 80, seed)))["q"].min() > 0.05
    correlated = noise(600, 80, seed) + 3 * noise(1, 80, seed + 10)
    source = source_of(correlated, dose=noise(1, 80, seed + 20)[0], treated=np.arange(80) % 5 // 4)
    assert table_of(source, z=["dose"])["q"].min() > 0.05
    assert table_of(source, z=["treated"])["q"].min() > 0.05


def test_planted_triplets_are_found_at_both_ends_and_hold_in_held_out_patients(table_of):
    values = noise(100, 400)
    plant(values, 3, 40, 77)
    plant(values, 5, 6, 99, sign=-1)
    table = table_of(source_of(values, training=200))
    found = table[table["q"] < 0.05]
    assert found[["x", "y", "z"]].to_numpy().tolist() == [["g3", "g40", "g77"], ["g5", "g6", "g99"]]
    assert (found["la_held_out"] * [1, -1] > 0.5).all()
    assert table["la_held_out"].abs().median() < 0.1


def test_held_out_values_change_only_held_out_columns(table_of):
    values = noise(30, 60)
    before = table_of(source_of(values, training=40), most_variable=15)
    values[:, 40:] = noise(30, 20, 1) * np.arange(30)[:, None]
    after = table_of(source_of(values, training=40), most_variable=15)
    pd.testing.assert_frame_equal(before.loc[:, :"p_complete"], after.loc[:, :"p_complete"])
    assert (before["la_held_out"] != after["la_held_out"]).all()


def test_censored_survival_as_z(table_of):
    values = noise(61, 200)
    plant(values, 7, 9, 60)
    time, end = np.exp(values[60]), np.exp(1 + noise(1, 200, 1)[0])
    source = source_of(values[:60], time=np.minimum(time, end), event=(time <= end).astype(int))
    best = table_of(source, z="survival").iloc[0]
    assert list(best[["x", "y", "z"]]) == ["g7", "g9", "survival"]
    assert best["q"] < 1e-6


def test_given_pairs_keep_their_roles_and_fill_both_ends(table_of):
    table = table_of(source_of(noise(40, 20)), top=5, pairs=[["g9", "g2"], ["g2", "g5"], ["g5", "g9"]])
    assert len({frozenset(row) for row in table[["x", "y", "z"]].to_numpy()}) == len(table) == 10
    assert set(table["x"] + table["y"]) <= {"g9g2", "g2g5", "g5g9"}


def test_filters(tmp_path):
    names = ["A:0:0", "A:0:1", "A:1:0", "A:9:9", "B:0:0"]
    values = np.outer([5, 4, 1, 2, 3], np.arange(10.0))
    values[0, :3] = values[1, :1] = np.nan
    source = source_of(values, names)
    source.annotation_file = tmp_path / "annotation.tsv"
    source.annotation_file.write_text("feature\tprobe_type\tgene\nA:0:0\tpm\t\nA:0:1\tmm\t\nA:1:0\tpm\t\n")

    def kept(**keys):
        members = Members(scan_of(z=["A:0:1"], **keys), source, {})
        assert np.flatnonzero(members.sets[2]).tolist() == [1]
        return np.flatnonzero(members.sets[0]).tolist()

    assert kept(most_variable=2) == [0, 1]
    assert kept(most_complete=4) == kept(min_complete=0.9) == [1, 2, 3, 4]
    assert kept(min_complete=1, most_variable=2) == [3, 4]
    assert kept(pm_only=True) == [0, 2, 4]


@pytest.mark.parametrize(("limit", "expected"), [(1, {"g1", "g0"}), (9, {"g1", "g0", "g2"})])
def test_winnowed_is_the_most_used_of_the_first_pass_and_all_of_the_last(tmp_path, limit, expected):
    usage = pd.DataFrame({"feature": ["g1", "g2", "g0", "g3"], "kept": [1, 1, 1, 0]})
    data, work = SimpleNamespace(open=lambda: source_of(noise(9, 20))), work_in(tmp_path)
    script("la_plan")(data, usage, usage[2:3], None, scan_of(x="winnowed"), limit, 1000, 1000, work)
    assert set(read_tsv(work.members).query("x == 1")["name"]) == expected


def test_genes_recur_across_their_features_and_a_given_z_does_not():
    rows = [("a1", "b", 0.5, 0.01), ("a2", "c", -0.7, 0.2), ("a1", "a2", 0.3, 0.2), ("b", "d", 0.1, 0.9)]
    triplets = pd.DataFrame(rows, columns=["x", "y", "la", "q"]).assign(z="age")
    genes = {f"{role}_gene": triplets[role].map({"a1": "A", "a2": "A"}) for role in "xyz"}
    found = recurring_genes(triplets.assign(**genes), 0.05)
    assert found.to_numpy().tolist() == [["A", 3, 1, 2, -0.7, "a1, a2"], ["b", 2, 1, 2, 0.5, "b"]]


def test_too_few_winnowed_probes_give_an_empty_table(tmp_path):
    source, scan = source_of(noise(9, 20), training=10), scan_of(x="winnowed", y="winnowed", z="winnowed")
    _, blocks = run_blocks(tmp_path / "work", source, scan, 5, named_sets={"winnowed": ["g1", "g2"]})
    write_results(
        scan, source, work_in(tmp_path / "work"), blocks, results_in(tmp_path), 5, 2, simulated=False
    )
    assert read_tsv(tmp_path / "triplets.tsv").shape == (0, 12)
    assert "Too few" in read_json(tmp_path / "summary.json")["notes"][0]


def test_shared_gaps_bring_a_caution(tmp_path):
    values = noise(40, 200)
    values[:, 30:] = np.nan
    source = source_of(values)
    _, blocks = run_blocks(tmp_path / "work", source, scan_of(), 5)
    write_results(
        scan_of(), source, work_in(tmp_path / "work"), blocks, results_in(tmp_path), 5, 0, simulated=False
    )
    assert "min_complete" in read_json(tmp_path / "summary.json")["notes"][-1]
    assert read_tsv(tmp_path / "triplets.tsv")["p_complete"].min() > 0.05 / 9880


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, r"161,700 triplets .* la.max_triplets allows 1,000.*most_variable"),
        ({"z": ["g777"]}, "'g777' names no feature.*g77"),
        ({"z": ["grade"]}, "column 'grade'.*'high'"),
        ({"z": "survival"}, "needs the columns time and event"),
        ({"x": ["g1"], "y": ["g1"]}, "no triplet of three different"),
    ],
)
def test_a_bad_scan_is_refused_by_name(keys, message):
    with pytest.raises(GenewinnowError, match=f"la.scans 'test': .*{message}"):
        estimate(scan_of(**keys), source_of(noise(100, 5), grade=["high"] * 5), {}, 1000)


def test_names_are_checked_before_winnowing():
    with pytest.raises(GenewinnowError, match=r"'agee' names no feature.*age"):
        check_names(scan_of(x="winnowed", y="model", z=["agee"]), source_of(noise(4, 5), age=range(5)))


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ([{"name": "a"}, {"name": "a"}], "2 scans named 'a'"),
        ([{"name": "a", "x": "winnowed"}], "needs an outcome"),
        ([{"name": "a", "x": "survival"}], "only z"),
        ([{"name": "a", "x": ["g"], "pairs": [["g", "h"]]}], "takes the place"),
        ([{"name": "a", "pairs": [["g", "g"]]}], "two different"),
    ],
)
def test_a_bad_config_is_refused(listed, message):
    with pytest.raises(GenewinnowError, match=message):
        Association(scans=listed).check(has_outcome=False)


def test_the_default_scan_depends_on_the_outcome():
    assert Association().by_name(has_outcome=False)["all"].z == "all"
    assert Association().by_name(has_outcome=True)["winnowed"].z == "winnowed"


def test_yeast_known_answers(table_of, real_data):
    source = open_matrix(real_data / "association/spellman_6178x77.tsv.gz", None, "columns")
    by_cpa2 = table_of(source, top=1000, x=["YJL071W"], z=["YJR109C"]).set_index("y")
    assert by_cpa2.loc["YLR438W", "la"] == pytest.approx(-0.33821, abs=5e-6)
    by_pair = table_of(source, pairs=[["YPR033C", "YBL099W"]]).set_index("z")
    assert by_pair.loc["YOR065W", "la"] == pytest.approx(0.49980, abs=5e-6)
