"""What a rule depends on follows from its job's imports."""

import re

import pytest

from genewinnow.paths import ROOT
from genewinnow.pipeline.code import sources_of
from support.scripts import script


@pytest.mark.parametrize(
    ("module", "file", "matters"),
    [
        ("features", "scripts/features.py", True),
        ("features", "prepare/chips/quantiles.py", True),
        ("features", "kernels/cel/cpu.cpp", True),
        ("evolve", "kernels/gp/cuda.cu", True),
        ("evolve", "kernels/common/random.h", True),
        ("tally_tiles", "kernels/assembly/grid.h", True),
        ("write_report", "templates/page.html", True),
        ("evolve", "report/figures/usage.py", False),
        ("evolve", "search/compact.py", False),
        ("evolve", "kernels/lgp/machine.h", False),
        ("training_set", "search/baselines/fitting.py", False),
        ("training_set", "stats/concordance.py", False),
        ("split_patients", "figures.py", False),
        ("cross_validate", "figures.py", False),
    ],
)
def test_a_job_depends_on_what_it_imports(module, file, matters):
    assert any(path.as_posix().endswith(file) for path in sources_of(module)) == matters


def test_every_rule_names_its_script_and_every_script_has_its_rule():
    text = "".join(file.read_text() for file in (ROOT / "rules").glob("*.smk"))
    pattern = r'^ *(?:rule|checkpoint) (\w+):.*?given_to\(\s*"(\w+)".*?script:\s*"../scripts/(\w+).py"'
    rules = re.findall(pattern, text, re.DOTALL | re.MULTILINE)
    assert {len(set(names)) for names in rules} == {1}
    assert sorted(rule for rule, *_ in rules) == sorted(file.stem for file in ROOT.glob("scripts/*.py"))
    assert all(callable(script(rule)) for rule, *_ in rules)
