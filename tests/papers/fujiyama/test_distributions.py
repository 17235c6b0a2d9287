"""The operators follow their distributions. Seeds are fixed, so a test that passes once always does."""

import numpy as np
import pytest
from scipy import stats

from genewinnow.backends import Cpu
from genewinnow.papers.fujiyama.engine import Experiment, evolve, mutate
from genewinnow.papers.fujiyama.operators import Operators, unpack

CHILDREN = 40_000


def children(operators, kinds):
    """One generation from founders that repeat the rows of `kinds`."""
    founders = np.resize(np.array(kinds, bool), (CHILDREN, operators.bits))
    experiment = Experiment(operators, CHILDREN, 1, goal=operators.bits + 1)
    return unpack(evolve(Cpu(), experiment, 7, range(1), founders).genomes[0], operators.bits)


def assert_follows(values, chances):
    counts, expected = np.bincount(values, minlength=len(chances)), len(values) * np.asarray(chances)
    assert not counts[expected == 0].any()
    common = expected >= 5
    counts, expected = (np.append(part[common], part[~common].sum()) for part in (counts, expected))
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 0.001


@pytest.mark.parametrize(("bits", "rate"), [(32, 0.1), (32, 1.0), (100, 12.0), (5, 4.0)])
def test_poisson_mutation_flips_a_poisson_number_of_distinct_bits(bits, rate):
    flips = children(Operators(bits, rate), [[0] * bits])
    capped = [*stats.poisson.pmf(range(bits), rate), stats.poisson.sf(bits - 1, rate)]
    assert_follows(flips.sum(axis=1), capped)
    assert_follows(np.nonzero(flips)[1], np.full(bits, 1 / bits))


def test_every_pair_of_bits_is_flipped_equally_often():
    flips = children(Operators(6, 2.0), [[0] * 6])
    masks = flips[flips.sum(axis=1) == 2] @ 2 ** np.arange(6)
    assert_follows(masks, [(mask.bit_count() == 2) / 15 for mask in range(64)])


def test_a_rate_whose_exponential_underflows_a_float():
    assert children(Operators(2000, 900.0), [[0] * 2000]).sum(axis=1).mean() == pytest.approx(900, abs=0.6)


def test_bit_by_bit_mutation_is_binomial():
    flips = children(Operators(70, 7.0, mutation="bit_by_bit"), [[0] * 70])
    assert_follows(flips.sum(axis=1), stats.binom.pmf(range(71), 70, 0.1))
    assert_follows(np.nonzero(flips)[1], np.full(70, 1 / 70))


@pytest.mark.parametrize("mutation", ["poisson", "bit_by_bit"])
def test_the_timed_mutation_flips_as_many_bits(mutation):
    genome = mutate(Cpu(), Operators(2**16, 2.0, mutation=mutation), 1, times=200)
    assert np.bitwise_count(genome).sum() == pytest.approx(400, abs=70)


@pytest.mark.parametrize("weights", [(0, 1, 2, 5), (0, 10, 40, 50)])
def test_roulette_selects_in_proportion_to_fitness(weights):
    kinds = [np.arange(60) < weight for weight in weights]
    chances = np.bincount(weights, weights, minlength=61) / sum(weights)
    assert_follows(children(Operators(60, 0.0), kinds).sum(axis=1), chances)


def test_single_point_crossover_cuts_anywhere_inside():
    odd = np.arange(70) % 2 == 1
    from_odd = children(Operators(70, 0.0, "single_point"), [odd, ~odd]) == odd
    switches = np.diff(from_odd, axis=1)
    assert_follows(switches.sum(axis=1), [0.5, 0.5])  # half of the couples are alike
    assert_follows(np.nonzero(switches)[1], np.full(69, 1 / 69))


def test_uniform_crossover_takes_each_bit_from_either_parent():
    odd = np.arange(70) % 2 == 1
    from_odd = (children(Operators(70, 0.0, "uniform"), [odd, ~odd]) == odd).sum(axis=1)
    chances = stats.binom.pmf(range(71), 70, 0.5) / 2
    chances[[0, 70]] += 0.25
    assert_follows(from_odd, chances)
