from pathlib import Path

import pytest

from genewinnow import GenewinnowError
from genewinnow.config.parameters import BYTES_A_CELL, Parameters
from genewinnow.config.search import Gp
from genewinnow.memory import Limit
from genewinnow.pipeline.search import Passes
from genewinnow.search.gp.engine import memory_needed


def test_the_early_estimate_is_the_engines():
    paper = Parameters()
    assert memory_needed(paper, 1, 1) == pytest.approx(paper.cells * BYTES_A_CELL, rel=1e-3)


def test_a_grid_beyond_any_machine_is_refused_with_the_estimate():
    with pytest.raises(GenewinnowError, match="about 1,360 GB of memory"):
        Parameters(grid=(100_000, 100_000))


def test_a_grid_beyond_this_machine_is_refused_unless_it_runs_elsewhere(monkeypatch, capsys):
    monkeypatch.setattr("genewinnow.pipeline.search.limits", lambda: [Limit("this machine", 8e9, 1e9, "")])
    passes = Passes(Gp(grid=(10_000, 10_000), generations=10, passes=[]), Path())
    assert passes.require_room(elsewhere=True) == []
    with pytest.raises(SystemExit):
        passes.require_room(elsewhere=False)
    assert "about 13.6 GB of memory, and this machine allows 8.0 GB" in capsys.readouterr().err
