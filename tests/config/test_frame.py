import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from genewinnow.config.guide import files
from genewinnow.config.settings import read_settings
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic, read_tsv, write_json, write_tsv
from genewinnow.paths import ROOT


def test_an_unknown_key_is_an_error_with_a_suggestion():
    with pytest.raises(GenewinnowError, match=r"unknown key 'gp.generation': did you mean 'generations'"):
        read_settings({"gp": {"generation": 3}})


def test_all_problems_are_listed_at_once():
    with pytest.raises(GenewinnowError, match=r"(?s)device: 'tpu'.*gp.passes.0.runs: 0"):
        read_settings({"device": "tpu", "gp": {"passes": [{"runs": 0}]}})


def test_the_searchs_size_is_the_papers_under_split_and_left_to_the_data_under_cv():
    paper, fitted = (
        read_settings({"design": design, "gp": {"tile": 8.0}}).method.gp for design in ("split", "cv")
    )
    assert [step.model_dump(exclude_none=True) for step in paper.passes] == [
        {"runs": 100, "min_uses": 2},
        {"runs": 100, "top": 8},
    ]
    assert (paper.grid, fitted.grid, repr(paper.tile), fitted.tile) == ((2560, 2048), None, "8", 8)


@pytest.mark.parametrize(
    ("design", "columns", "objective"),
    [
        ("split", {"time": "t", "event": "e"}, "labels"),
        ("cv", {"time": "t", "event": "e", "label": "c"}, "survival"),
        ("cv", {"label": "c"}, "labels"),
    ],
)
def test_the_objective_is_survival_under_cv_where_there_are_times(design, columns, objective):
    assert read_settings({"design": design, "cohort": {"columns": columns}}).learning.objective == objective


def test_repeats_of_the_split_are_refused_under_cv():
    with pytest.raises(GenewinnowError, match=r"set cv\.repeats"):
        read_settings({"design": "cv", "evaluate": {"repeats": 2}})


def test_the_order_of_keys_leaves_no_trace():
    one, other = ({"gp": {"passes": [rule]}} for rule in ({"runs": 1, "top": 2}, {"top": 2, "runs": 1}))
    assert repr(read_settings(one)) == repr(read_settings(other))


def test_the_config_guide_is_up_to_date():
    for name, text in files().items():
        assert (ROOT / name).read_text() == text, "run `make config-guide`"


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid(path):
    assert read_settings(yaml.safe_load(path.read_text())).outdir.startswith("results/")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    def write_half():
        with atomic(tmp_path / "result") as partial:
            partial.write_text("half")
            raise OSError("No space left on device")

    (tmp_path / "result").write_text("old")
    with pytest.raises(OSError, match="No space"):
        write_half()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"result": "old"}


def test_our_tables_keep_ids_as_text_and_numbers_exact(tmp_path):
    table = pd.DataFrame(
        {"sample": ["007", "NA", '"a\tb"', "=1+1"], "score": [0.1 + 0.2, np.nan, np.inf, 1e-300]}
    )
    write_tsv(table, tmp_path / "table.tsv")
    pd.testing.assert_frame_equal(read_tsv(tmp_path / "table.tsv"), table, check_exact=True)


def test_json_is_strict(tmp_path):
    write_json({"values": np.array([1, np.nan]), "path": Path("a")}, tmp_path / "file.json")
    assert json.loads((tmp_path / "file.json").read_text()) == {"values": [1, None], "path": "a"}
