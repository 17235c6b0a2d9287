"""The paper's findings, the statistics of cut-off runs, and evolution toward a shape."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.backends import Cpu
from genewinnow.config.fujiyama import Assembly, Fujiyama, Target
from genewinnow.errors import GenewinnowError
from genewinnow.papers.fujiyama.assembly import evolve_tile_sets
from genewinnow.papers.fujiyama.experiments import assembly_experiment, weight_experiments
from genewinnow.papers.fujiyama.times import (
    in_order,
    median_table,
    median_with_interval,
    run_rates,
    summarise,
)
from support import tiles_reference


def test_discovery_follows_a_power_law_and_adaptation_ends_below_one():
    search = Fujiyama(generations=1000, mutation_rates=[0.01, 0.1, 0.3, 1, 4])
    medians = median_table(run_rates(Cpu(2), search, "none", 1, range(9)), 200, 1)
    discovery = medians[medians["event"] == "discovery"]
    assert np.corrcoef(np.log(discovery["mutation_rate"]), np.log(discovery["median"]))[0, 1] < -0.99
    assert medians[medians["event"] == "adaptation"]["cut_off"].tolist() == [0, 0, 0, 9, 9]
    summary = summarise(medians)["none"]
    assert (summary["highest_rate_adapted"], summary["next_rate_cut_off"]) == (0.3, 1)


def test_batches_and_other_rates_change_no_run():
    search = Fujiyama(generations=100, mutation_rates=[0.2, 1])
    whole = in_order(run_rates(Cpu(2), search, "uniform", 1, range(5)))
    parts = [
        run_rates(Cpu(1), Fujiyama(generations=100, mutation_rates=[rate]), "uniform", 1, runs)
        for rate in (1, 0.2)
        for runs in (range(2, 5), range(2))
    ]
    pd.testing.assert_frame_equal(in_order(pd.concat(parts)), whole)
    assert not in_order(run_rates(Cpu(2), search, "uniform", 2, range(5))).equals(whole)


def test_the_interval_is_that_of_the_order_statistics():
    """By the binomial law, a resample's median of 1..101 lies within 41..61 in 95% of cases."""
    median, low, high = median_with_interval(pd.Series(range(1, 102)), 10_000, 1)
    assert (median, low, high) == (51, pytest.approx(41, abs=1), pytest.approx(61, abs=1))


def test_cut_off_runs_count_as_the_longest():
    some = pd.Series([10, 20, 30, None, None], dtype="Int64")
    assert median_with_interval(some, 1000, 1) == (30, 10, np.inf)
    assert median_with_interval(some[2:], 1000, 1)[0] == np.inf


def test_tile_sets_evolve_into_the_target_shape():
    search, target = Assembly(runs=5, generations=60), Target(name="t", shape="#./##/#.")
    runs, history = evolve_tile_sets(Cpu(2), search, target, 1, runs_at_once=2)
    assert runs["best_fitness"].tolist() == [1] * 5
    for genome in runs["best_genome"]:
        grid = tiles_reference.classify([int(digit) for digit in genome])[1]
        assert frozenset([(0, 0), (1, 0), (1, 1), (2, 0)]) in tiles_reference.turns(grid)
    assert history["mean_fitness"][0] == 0.25  # the founders build one cell of the four
    assert history["runs_discovered"].iloc[[0, -1]].tolist() == [0, 1]
    pd.testing.assert_frame_equal(evolve_tile_sets(Cpu(1), search, target, 1, runs_at_once=5)[1], history)


def test_settings_that_cannot_work_name_their_key():
    with pytest.raises(GenewinnowError, match=r"fujiyama\.goal is 25"):
        weight_experiments(Fujiyama(bits=16), "none")
    with pytest.raises(GenewinnowError, match="either a shape or a size"):
        assembly_experiment(Assembly(), Target(name="t"))
