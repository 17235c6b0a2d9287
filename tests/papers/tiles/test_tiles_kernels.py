"""Each back end against the plain reference, and the symmetry reduction against brute force."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from genewinnow.backends import Cpu, Gpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.errors import GenewinnowError
from genewinnow.papers.tiles.engine import DEVICE_CHECK, Survey, Task, assemble, split_mutation
from genewinnow.papers.tiles.spaces import Space, parse_genome
from support import tiles_reference as reference
from support.emulated_cupy import EmulatedCupy
from support.random_reference import subkey

KEY = 2**63 + 5


@cache
def tile_sets(tiles, labels):
    """Random ones, half of their labels 0 so that many grow for a while."""
    random = np.random.default_rng(tiles)
    drawn = random.integers(labels, size=(300, 4 * tiles)) * (random.random((300, 4 * tiles)) < 0.55)
    return drawn.astype(np.uint8)


@cache
def close_calls():
    """Tile sets that assemble once without a choice; in many of them, two arms race for a cell."""
    drawn = np.random.default_rng(0).integers(8, size=(40_000, 12)).astype(np.uint8)
    verdicts, grids = assemble(Cpu(), drawn, runs=1)
    sizes = (grids >= 0).sum(axis=(1, 2))
    return drawn[(verdicts == reference.DETERMINISTIC) & (sizes >= 5) & (sizes <= 12)][:200]


@cache
def classified(labels):
    return reference.classify(labels)


def as_placements(grid):
    return {
        (row, column): divmod(grid[row, column] % 32, 4) for row, column in np.argwhere(grid >= 0).tolist()
    }


def totals(backend, space, task, items=None, **options):
    survey = Survey(backend, space, task, **options)
    return survey.tally(range(survey.items) if items is None else items)


def by_name(space, counts):
    """Genomes by outcome, with a shape's rotations joined."""
    examples = np.array([space.labels_of(count.lowest) for count in counts], np.uint8)
    named = Counter()
    for count, name in zip(counts, names(examples), strict=True):
        named[name] += count.genomes
    return named


def names(labels):
    @cache
    def name(cells):
        filled = np.frombuffer(cells, bool).reshape(19, 19)
        return frozenset(reference.turns(np.argwhere(filled).tolist()))

    return [
        name((grid >= 0).tobytes()) if verdict == reference.DETERMINISTIC else int(verdict)
        for verdict, grid in zip(*assemble(Cpu(), labels), strict=True)
    ]


@pytest.mark.parametrize("sample", [(1, 4), (2, 8), (3, 8), (8, 16), "close calls"], ids=str)
def test_exact_test_agrees_with_trying_every_order(backend, sample):
    labels = close_calls() if sample == "close calls" else tile_sets(*sample)
    verdicts, grids = assemble(backend, labels)
    assert {reference.DETERMINISTIC, reference.NON_DETERMINISTIC} <= set(verdicts)
    for row, verdict, grid in zip(labels.tolist(), verdicts, grids, strict=True):
        expected, placements = classified(tuple(row))
        assert verdict == expected, row
        assert placements is None or as_placements(grid) == placements


@pytest.mark.parametrize("runs", [1, 4])
def test_move_list_follows_the_reference(backend, runs):
    labels = np.concatenate([tile_sets(3, 8)[:100], close_calls()[:100]])
    genomes = np.arange(len(labels), dtype=np.uint64)
    verdicts, grids = assemble(backend, labels, runs, KEY, genomes)
    assert set(verdicts) == {0, 1, 2}
    for genome, row in enumerate(labels.tolist()):
        expected, placements, _ = reference.compare_runs(row, runs, subkey(KEY, genome))
        assert verdicts[genome] == expected
        assert placements is None or as_placements(grids[genome]) == placements


def test_tallies_count_what_the_reference_finds(backend):
    space, items = Space(2, 8), range(0o11340000, 0o11340000 + 200)
    exact, paper, false_passes = {}, {}, Counter()
    for genome in items:
        labels = tuple(space.labels_of(genome))
        truth, placements = classified(labels)
        exact.setdefault(reference.cropped(placements) if placements else truth, []).append(genome)
        verdict, placements, passed = reference.compare_runs(labels, 3, subkey(KEY, genome))
        paper.setdefault(reference.cropped(placements) if placements else verdict, []).append(genome)
        false_passes[3 * passed + verdict] += truth != reference.DETERMINISTIC
    for task, groups in ((Task.BRUTE_FORCE, exact), (Task.PAPER, paper)):
        counts = totals(backend, space, task, items, runs=3, key=KEY)
        found = sorted((count.lowest, count.highest, count.genomes) for count in counts)
        assert found == sorted((group[0], group[-1], len(group)) for group in groups.values())
    counts = totals(backend, space, Task.FALSE_PASSES, items, runs=3, key=KEY)
    assert {count.outcome: count.genomes for count in counts} == +false_passes


@pytest.mark.parametrize("name", ["S1_2", "S1_16", "S2_4", "S2_5", "S2_6", "S3_3"])
def test_symmetry_equals_brute_force(backend, name):
    space = Space.named(name)
    brute_force = by_name(space, totals(Cpu(2), space, Task.BRUTE_FORCE))
    assert by_name(space, totals(backend, space, Task.CLASSES)) == brute_force


@pytest.mark.parametrize("name", ["S2_7", "S2_12", "S3_6", "S4_4", "S5_3", "S6_2"])
def test_class_weights_sum_to_the_size_of_the_space(name):
    space = Space.named(name)
    assert sum(count.genomes for count in totals(Cpu(2), space, Task.CLASSES)) == space.genomes


@pytest.mark.parametrize("name", ["S2_4", "S1_16"])
def test_mutating_classes_equals_flipping_every_bit(backend, name):
    space, found = Space.named(name), Counter()
    for count in totals(backend, space, Task.MUTATIONS):
        genome, edge, label = split_mutation(count.lowest)
        pair = np.array([space.labels_of(genome)] * 2, np.uint8)
        pair[1, edge] = label
        found[tuple(names(pair))] += count.genomes
    label_bits = space.labels.bit_length() - 1
    assert {pair: count * label_bits for pair, count in found.items()} == {
        pair: count * (space.labels - 2) for pair, count in every_flip(space).items()
    }


@cache
def every_flip(space):
    outcomes = names(np.indices((space.labels,) * space.edges, np.uint8).reshape(space.edges, -1).T.copy())
    return Counter(
        (outcome, outcomes[genome ^ 1 << bit])
        for genome, outcome in enumerate(outcomes)
        if isinstance(outcome, frozenset)
        for bit in range(space.genomes.bit_length() - 1)
    )


def test_the_subset_fixes_the_last_four_bits(backend):
    items = range(0o113400020000 >> 4, (0o113400020000 >> 4) + 256)
    examples = [count.highest for count in totals(backend, Space(3, 8, subset=True), Task.BRUTE_FORCE, items)]
    assert Space(3, 8).labels_of(max(examples)) == parse_genome("1134 0002 7760")


def test_a_full_tally_grows_and_threads_change_nothing(backend):
    space, items = Space(2, 8), range(0o01230000, 0o01230000 + 20_000)
    expected = totals(Cpu(1), space, Task.BRUTE_FORCE, items)
    assert len(expected) > 2
    assert totals(backend, space, Task.BRUTE_FORCE, items, capacity=2) == expected
    assert totals(backend, space, Task.BRUTE_FORCE, range(0)) == []


def test_the_device_check_passes(gpu):
    assert compare_with_cpu(gpu, DEVICE_CHECK) is None


@pytest.mark.parametrize(
    "call",
    [
        lambda: assemble(Cpu(), np.zeros((1, 36), np.uint8)),
        lambda: assemble(Cpu(), np.zeros((1, 6), np.uint8)),
        lambda: assemble(Cpu(), np.full((1, 4), 16, np.uint8)),
        lambda: assemble(Cpu(), np.zeros((1, 4), int)),
        lambda: Survey(Cpu(), Space(1, 4), Task.CLASSES).tally(range(10**6)),
        lambda: Survey(Cpu(), Space(1, 4), Task.PAPER, runs=0),
        lambda: Survey(Cpu(), Space(1, 6), Task.MUTATIONS),
    ],
)
def test_bad_arguments_never_reach_the_kernel(call):
    with pytest.raises(GenewinnowError):
        call()


def test_a_gpu_with_no_room_for_its_threads_grids_is_refused():
    with pytest.raises(GenewinnowError, match="Assembling tiles needs"):
        assemble(Gpu(EmulatedCupy(free_bytes=10**7)), np.zeros((1, 8), np.uint8))
