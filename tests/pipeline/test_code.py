"""What a rule depends on follows from its job's imports."""

import importlib
import re

import pytest

from genewinnow.paths import ROOT
from genewinnow.pipeline.code import sources_of


@pytest.mark.parametrize(
    ("module", "file", "matters"),
    [
        ("features", "prepare/chips/quantiles.py", True),
        ("features", "kernels/cel/cpu.cpp", True),
        ("passes", "kernels/gp/cuda.cu", True),
        ("passes", "kernels/common/random.h", True),
        ("tally_tiles", "kernels/assembly/grid.h", True),
        ("report", "templates/page.html", True),
        ("passes", "search/summary.py", False),
        ("passes", "search/compact.py", False),
        ("passes", "kernels/lgp/machine.h", False),
        ("training", "search/baselines/rivals.py", False),
        ("training", "evaluate/metrics.py", False),
        ("split", "figures.py", False),
        ("folds", "figures.py", False),
    ],
)
def test_a_job_depends_on_what_it_imports(module, file, matters):
    assert any(path.as_posix().endswith(file) for path in sources_of(module)) == matters


def test_every_rule_has_its_function():
    text = "".join(file.read_text() for file in (ROOT / "rules").glob("*.smk"))
    jobs = re.findall(r'(?:rule|checkpoint) (\w+):.*?\*\*job\(\s*"(\w+)"', text, re.DOTALL)
    assert len(jobs) == text.count("launch(locals())") > 40
    for rule, module in jobs:
        assert callable(getattr(importlib.import_module(f"genewinnow.pipeline.jobs.{module}"), rule))
