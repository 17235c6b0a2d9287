import logging

import numpy as np
import pandas as pd
import pytest

from genewinnow.backends import Cpu
from genewinnow.config.parameters import Parameters
from genewinnow.config.search import PAPER_BUDGET, Gp, Models, Pass, Plan
from genewinnow.errors import GenewinnowError
from genewinnow.search.objective import Objective
from genewinnow.search.passes import NothingKeptError, count_uses, evolve, kept_features
from genewinnow.search.search import search
from genewinnow.search.stages import Stage
from genewinnow.stats.outcome import Outcome
from support.planted import as_matrix, shifted

WINNERS = pd.DataFrame(
    {
        "generation": [0, 1, 1, 1],
        "fitness": [0.6, 0.7, 0.9, 0.8],
        "formula": ["[early]", "[a] * [a] + [b]", "[a] - [c]", "2"],
    }
)


def test_a_use_is_a_last_winner_that_holds_the_feature():
    usage = count_uses(WINNERS, Stage(1, Pass(runs=1, min_uses=2)))
    assert usage.to_numpy().tolist() == [["a", 2, 1], ["c", 1, 0], ["b", 1, 0]]
    assert kept_features(count_uses(WINNERS, Stage(1, Pass(runs=1, top=2)))) == ["a", "c"]


def test_a_pass_that_keeps_nothing_names_the_setting():
    with pytest.raises(NothingKeptError, match=r"Pass 2 keeps no feature: its 3 winners use 3 .*min_uses"):
        count_uses(WINNERS, Stage(2, Pass(runs=1, min_uses=3)))


def test_defaults_are_the_papers_table():
    parameters = Gp().parameters(PAPER_BUDGET)
    assert parameters == Parameters()
    assert (parameters.tiles, parameters.programs) == (80, 57_671_680)


def test_rates_must_sum_to_one():
    with pytest.raises(GenewinnowError, match="sum to 1"):
        Parameters(crossover=0.9)


def test_three_passes_recover_planted_features():
    values, poor = shifted(features=2000, patients=90, planted=4, shift=1.6)
    passes = (Pass(runs=3, min_uses=2), Pass(runs=2, top=20), Pass(runs=2, top=6))
    plan = Plan(Parameters(grid=(128, 128), tile=32), passes, Models(), seed=1)
    usage = search(as_matrix(values), Objective(Outcome.classes(poor)), plan, Cpu(), ["paper"]).usage
    assert len(usage) == 3
    assert len(set(kept_features(usage[-1])) & {"g0", "g1", "g2", "g3"}) >= 3


def test_batching_changes_no_run():
    values, poor = shifted(features=50, patients=30)
    arguments = (
        as_matrix(values),
        Objective(Outcome.classes(poor)),
        Parameters(grid=(20, 20), tile=10),
        Cpu(),
        1,
        1,
    )
    apart = pd.concat([evolve(*arguments, [1]), evolve(*arguments, [2, 3])], ignore_index=True)
    pd.testing.assert_frame_equal(evolve(*arguments, [1, 2, 3]), apart)


def test_low_coverage_is_a_warning(caplog):
    values = np.random.default_rng(0).standard_normal((192, 10))
    objective = Objective(Outcome.classes(np.arange(10) < 5))
    with caplog.at_level(logging.WARNING):
        evolve(as_matrix(values), objective, Parameters(grid=(10, 10)), Cpu(), 1, 1, [1])
    assert "63.15% of the 192 inputs" in caplog.text  # 1 - exp(-100 * (23 / 12) / 192)
