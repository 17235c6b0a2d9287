from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from genewinnow.backends import Cpu
from genewinnow.backends.choice import compare_with_cpu
from genewinnow.errors import GenewinnowError
from genewinnow.papers.eddie.engine import DEVICE_CHECK, Days, Evaluator, Search, evolve, flatten
from genewinnow.papers.eddie.jumps import JUMP
from genewinnow.papers.eddie.trees import BUY, WAIT, Tree, decode, encode
from support import eddie_reference as reference
from support.random_reference import Random, subkey

# Figure 2 of the paper.
MOMENTUM_AVERAGE = Tree("test", (), "MomMA", 2, ">", 127.994)
MOMENTUM = Tree("test", (), "Mom", 17, "<", 152.158)
PAPERS_TREE = Tree("if", (Tree("and", (MOMENTUM_AVERAGE, MOMENTUM)), WAIT, BUY))


def random_days(count, periods=16):
    random = np.random.default_rng(count)
    indicators = random.normal(size=(6, periods, count)).astype(np.float32)
    indicators[4, 0] = 0.25  # a constant row makes `=` come true
    indicators[..., 1:][random.random((6, periods, count - 1)) < 0.1] = np.nan
    return Days(indicators, random.random(count) < 0.4)


def test_the_papers_tree_flattens_to_its_48_bytes(backend):
    program = flatten(backend, [PAPERS_TREE])[0]
    assert (JUMP.itemsize, program.nbytes) == (12, 48)
    assert program[["indicator", "period", "operator", "if_true", "if_false"]].tolist() == [
        (5, 2, 0, 12, 36),
        (4, 17, 1, 24, 36),
        (0, 0, 6, 0, 0),
        (0, 0, 7, 0, 0),
    ]
    assert program["threshold"][:2].tolist() == pytest.approx([127.994, 152.158])


def test_not_is_pushed_down_to_the_tests(backend):
    negated = Tree("not", (Tree("and", (MOMENTUM_AVERAGE, Tree("not", (MOMENTUM,)))),))
    program = flatten(backend, [Tree("if", (negated, BUY, WAIT))])[0]
    # not (a > x and not b < y) is (not a > x) or (b < y)
    assert program[["operator", "if_true", "if_false"]][:2].tolist() == [(3, 36, 12), (1, 36, 24)]


@cache
def random_trees(count):
    days = random_days(count)
    trees = [reference.grow(Random(seed), days, False, 2 + seed % 9, 0.75, True) for seed in range(36)]
    return trees, [reference.counts(tree, days) for tree in trees]


@pytest.mark.parametrize("count", [1, 33, 512, 1000, 1100])
def test_flat_programs_decide_as_their_trees(backend, count):
    trees, expected = random_trees(count)
    assert Evaluator(backend, random_days(count)).count(flatten(backend, trees)).tolist() == expected


def test_the_largest_tree_fits_its_jumps(backend):
    def full(height, condition):
        if height == 1:
            return Tree("test", (), "MA", 2, ">", -1.0) if condition else BUY
        if condition:
            return Tree("and", (full(height - 1, True),) * 2)
        return Tree("if", (full(height - 1, True), *[full(height - 1, False)] * 2))

    tree, (nodes, jumps) = full(10, False), Search(1, max_depth=10).capacities()
    programs = flatten(backend, [tree])
    assert (len(encode(tree)), programs.shape[1]) == (nodes - 1, jumps)
    assert Evaluator(backend, random_days(40)).count(programs)["bought"] == 40


@cache
def reference_run(search, number):
    return reference.run(random_days(40), search, subkey(7, number))


@pytest.mark.parametrize(
    "search",
    [
        Search(24, generations=5),
        Search(21, 6, 3, 4, 3, terminal_bias=0.4, mutation=0.5, hill_climbing=0.3, elitism=0.125),
        Search(5, 6, 2, 2, crossover=0.5, mutation=1, elitism=0, weights=(1, 0, 0.5)),
    ],
)
def test_evolution_equals_the_reference(backend, search):
    found = evolve(backend, random_days(40), search, 7, range(1, 3), keep_last=True)
    expected = [reference_run(search, number) for number in (1, 2)]
    population = [tree for trees, _, _ in expected for tree in trees]
    for nodes, tree in zip(found.last_population, population, strict=True):
        assert nodes[: nodes["size"][0]].tolist() == encode(tree).tolist()
    assert found.champions == [champion for _, champion, _ in expected]
    np.testing.assert_array_equal(found.best_so_far, [best for _, _, best in expected])


def test_threads_and_batching_change_nothing(cpu):
    days, search = random_days(200), Search(200, generations=12, mutation=0.2, hill_climbing=0.05)
    together = evolve(replace(cpu, threads=3), days, search, 1, range(3), keep_last=True)
    alone = evolve(Cpu(1), days, search, 1, range(2, 3))
    assert together.champions[2:] == alone.champions
    assert max(reference.height(decode(nodes)) for nodes in together.last_population) == search.max_depth


def test_hill_climbing_alone_finds_a_planted_period(cpu):
    days = random_days(300, periods=8)
    days = replace(days, signals=days.indicators[2, 5] > 0)
    search = Search(40, 8, 2, 2, crossover=0, mutation=0, elitism=1)
    frozen = evolve(cpu, days, replace(search, hill_climbing=0), 3, range(5))
    climbing = evolve(cpu, days, replace(search, hill_climbing=1), 3, range(5))
    np.testing.assert_array_equal(frozen.best_so_far[:, 0], frozen.best_so_far[:, -1])
    assert {(tree.children[0].indicator, tree.children[0].period) for tree in climbing.champions} >= {
        ("FLR", 7)
    }
    assert climbing.best_so_far[:, -1].mean() > frozen.best_so_far[:, -1].mean() + 0.05


def test_the_device_check_passes(gpu):
    compare_with_cpu(gpu, DEVICE_CHECK)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("if_true", jump) for jump in (0, 12, -12, 25, 48)),
        *(
            ("if_false", 0),
            ("indicator", 6),
            ("indicator", -1),
            ("period", 1),
            ("period", 18),
            ("operator", 8),
        ),
    ],
)
def test_a_malformed_program_is_refused(field, value):
    programs = flatten(Cpu(), [PAPERS_TREE] * 2)
    programs[field][1, 1] = value
    with pytest.raises(GenewinnowError, match="Malformed program 1: node 1"):
        Evaluator(Cpu(), random_days(5)).count(programs)


@pytest.mark.parametrize(
    "tree",
    [
        BUY,
        Tree("if", (BUY, BUY, WAIT)),
        Tree("if", (MOMENTUM, MOMENTUM, WAIT)),
        Tree("if", (MOMENTUM, BUY)),
        Tree("if", (Tree("xor", (MOMENTUM, MOMENTUM)), BUY, WAIT)),
        Tree("if", (replace(MOMENTUM, indicator="RSI"), BUY, WAIT)),
    ],
)
def test_a_tree_outside_the_grammar_is_refused(tree):
    with pytest.raises(GenewinnowError, match="Malformed tree"):
        flatten(Cpu(), [tree])


def test_a_tree_that_contains_itself_is_refused():
    children = [MOMENTUM, BUY]
    children.append(Tree("if", children))
    with pytest.raises(GenewinnowError, match="deeper than 10"):
        flatten(Cpu(), children[-1:])


def test_impossible_searches_are_refused():
    with pytest.raises(GenewinnowError, match=r"eddie\.initial_depth \(6\)"):
        evolve(Cpu(), random_days(5), Search(5, max_depth=5), 1, range(1))
    with pytest.raises(GenewinnowError, match=r"needs about .* GB.*eddie\.population"):
        evolve(Cpu(), random_days(5), Search(10**10), 1, range(1))
