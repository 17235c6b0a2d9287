"""The engine against brute force in NumPy, on every back end."""

from itertools import product

import numpy as np
import pytest

from genewinnow.association.scopes import PairScope, SetScope, assign_roles
from genewinnow.backends import Cpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.errors import GenewinnowError
from genewinnow.search.triplets import bundles as work
from genewinnow.search.triplets import gpu_scanner
from genewinnow.search.triplets.engine import DEVICE_CHECK, find_extremes
from genewinnow.search.triplets.hits import Extremes


def distinct(triplets):
    return sorted({tuple(sorted(triplet)) for triplet in triplets if len(set(triplet)) == 3})


def triplets_of_sets(sets):
    return distinct(product(*(np.flatnonzero(members).tolist() for members in sets)))


def sums(scores, triplets):
    return scores.astype(float)[np.array(triplets)].prod(axis=1).sum(axis=1)


def rows_of(hits):
    return np.column_stack([hits["first"], hits["second"], hits["third"]])


def scan(backend, scores, scope, keep):
    return find_extremes(backend, scores[scope.order], scope.bundles(), keep)


def cube(rows):
    return SetScope(*np.ones((3, rows), bool))


@pytest.mark.parametrize(
    ("rows", "samples", "z_count"), [(3, 1, 3), (37, 7, 37), (131, 77, 1), (261, 9, 2), (40, 1100, 3)]
)
def test_both_ends_equal_brute_force(backend, rows, samples, z_count):
    scores = np.random.default_rng(rows).standard_normal((rows, samples), np.float32)
    sets = np.ones((3, rows), bool)
    sets[2, z_count:] = False
    scope, expected = SetScope(*sets), np.sort(sums(scores, triplets_of_sets(sets)))

    high, low = scan(backend, scores, scope, 25).ends

    for hits, sign, wanted in ((high, 1, expected[::-1][:25]), (low, -1, expected[:25])):
        np.testing.assert_allclose(sign * hits["strength"], wanted, rtol=1e-5)
        np.testing.assert_allclose(sums(scores, scope.order[rows_of(hits)]), wanted, rtol=1e-5)


@pytest.mark.parametrize("largest", [0, 1])
def test_ties_go_to_the_lower_rows(backend, largest):
    scores = np.random.default_rng(1).integers(-largest, largest + 1, (35, 5)).astype(np.float32)
    triplets = np.array(triplets_of_sets(np.ones((3, 35))))
    for hits, sign in zip(scan(backend, scores, cube(35), 100).ends, (-1, 1), strict=True):
        best = np.argsort(sign * sums(scores, triplets), kind="stable")[:100]
        np.testing.assert_array_equal(rows_of(hits), triplets[best])


@pytest.mark.parametrize(
    ("largest", "samples", "step"), [(8, 161, 1), (181, 8, 1), (182, 8, 1), (181, 400, 1), (8, 30, 0.5)]
)
def test_whole_numbers_sum_rightly_on_either_side_of_an_overflow(backend, largest, samples, step):
    scores = np.random.default_rng(3).integers(-largest, largest + 1, (40, samples)).astype(np.float32)
    scores[:3], scores[3], scores[4:-1] = largest, -largest, step * scores[4:-1]
    expected = np.sort(sums(scores, triplets_of_sets(np.ones((3, 40)))))
    high, low = scan(backend, scores, cube(40), 200).ends
    np.testing.assert_allclose(high["strength"], expected[::-1][:200], rtol=1e-5)
    np.testing.assert_allclose(-low["strength"], expected[:200], rtol=1e-5)


def test_a_few_pairs_meet_many_z(backend):
    scores = np.random.default_rng(2).standard_normal((8300, 6), np.float32)
    pairs, in_z = np.array([[5, 1], [8299, 70]]), np.arange(8300) > 3
    scope = PairScope(pairs, in_z)
    expected = np.sort(sums(scores, distinct((x, y, z) for x, y in pairs for z in range(4, 8300))))
    high, low = scan(backend, scores, scope, 10).ends
    np.testing.assert_allclose(high["strength"], expected[::-1][:10], rtol=1e-5)
    np.testing.assert_allclose(-low["strength"], expected[:10], rtol=1e-5)


@pytest.mark.kernel
@pytest.mark.parametrize("seed", range(25))
def test_overlapping_sets_give_each_triplet_once(seed):
    random = np.random.default_rng(seed)
    sets = random.random((3, 14)) < random.uniform(0.1, 0.9, (3, 1))
    scope, expected = SetScope(*sets), triplets_of_sets(sets)
    high, _ = scan(Cpu(), np.ones((14, 2), np.float32), scope, 1000).ends
    found = scope.order[rows_of(high)]

    assert scope.count() == len(found) == len(expected)
    assert distinct(found.tolist()) == expected
    arranged, z_is_given = assign_roles(scope, found)
    for (x, y, z), given in zip(arranged, z_is_given, strict=True):
        assert (sets[0, x], sets[1, y], sets[2, z]) == (True, True, True)
        rivals = [(y, z, x), (z, y, x), (x, z, y), (z, x, y)]
        assert given == (not any(sets[0, a] and sets[1, b] and sets[2, c] for a, b, c in rivals))


@pytest.mark.kernel
@pytest.mark.parametrize("seed", range(10))
def test_pairs_that_share_members_count_each_triplet_once(seed):
    random = np.random.default_rng(seed)
    pairs, in_z = np.array([random.choice(7, 2, replace=False) for _ in range(12)]), random.random(9) < 0.7
    scope = PairScope(pairs, in_z)
    expected = distinct((x, y, z) for x, y in pairs.tolist() for z in np.flatnonzero(in_z).tolist())
    found = scope.order[scan(Cpu(), np.ones((9, 2), np.float32), scope, 1000).triplets()]

    assert scope.count() == len(found) == len(expected)
    assert distinct(found.tolist()) == expected
    assert all([x, y] in pairs.tolist() and in_z[z] for x, y, z in assign_roles(scope, found)[0].tolist())


@pytest.mark.parametrize(("threads", "jobs"), [(1, 7), (3, 1), (4, 3)])
def test_threads_and_jobs_change_nothing(cpu, threads, jobs):
    scores = np.tile(np.random.default_rng(3).standard_normal((40, 11), np.float32), (3, 1))  # many ties
    bundles, merged = cube(120).bundles(), Extremes(200)
    whole = find_extremes(Cpu(1, cpu.instruction_set), scores, bundles, 200)
    for job in reversed(range(jobs)):
        share = work.share_of(bundles, job, jobs)
        merged.add(find_extremes(Cpu(threads, cpu.instruction_set), scores, share, 200).ends)
    np.testing.assert_array_equal(merged.ends, whole.ends)


def test_jobs_and_batches_cover_the_work_evenly():
    bundles = cube(500).bundles()
    shares = [work.share_of(bundles, job, 4) for job in range(4)]
    assert [work.triplet_counts(share).sum() for share in shares] == pytest.approx(
        [20708500 / 4] * 4, rel=0.02
    )
    batches = [batch for share in shares for batch in work.batches(share, 1e6, 5000)]
    np.testing.assert_array_equal(np.concatenate(batches), bundles)
    assert max(len(work.lines_of(batch)) for batch in batches) < 5500


def test_the_gpu_recovers_when_its_hits_overflow(gpu, monkeypatch):
    monkeypatch.setattr(gpu_scanner, "MIN_CAPACITY", 1)
    scores = np.random.default_rng(4).integers(-9, 10, (30, 8)).astype(np.float32)
    np.testing.assert_array_equal(scan(gpu, scores, cube(30), 5).ends, scan(Cpu(), scores, cube(30), 5).ends)


def test_the_gpu_passes_its_self_check(gpu):
    compare_with_cpu(gpu, DEVICE_CHECK)
    assert [len(part) for part in DEVICE_CHECK.small_case(gpu)] == [50] * 16


@pytest.mark.parametrize(
    ("value", "bundle", "keep", "message"),
    [
        (np.nan, (1, 0, 1, 2, 4), 1, "finite"),
        (0, (1, 0, 1, 2, 5), 1, "ranges"),
        (0, (4, 0, 1, 2, 4), 1, "ranges"),
        (0, (1, 1, 0, 4, 2), 1, "ranges"),
        (0, (1, 0, 1, 2, 4), 0, "Cannot keep"),
        (0, (1, 0, 1, 2, 4), 10**13, "needs about"),
    ],
)
def test_bad_arguments_never_reach_native_code(value, bundle, keep, message):
    with pytest.raises(GenewinnowError, match=message):
        find_extremes(Cpu(), np.full((4, 3), value, np.float32), np.array([bundle], np.int32), keep)
