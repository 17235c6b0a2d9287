import json

import numpy as np
import pytest

from genewinnow.errors import GenewinnowError
from genewinnow.model.file import FORMAT_VERSIONS, load_model, save_signature
from genewinnow.model.signature import Signature
from support.planted import as_matrix

VALUES = as_matrix(np.array([[1, -1, 0, 1e-30], [2, 2, 0, 1e-37]]))
# A stored file of format 1. Every later release must read it.
FORMAT_1 = {
    "format_version": 1,
    "name": "paper",
    "formula": "[g0] / [g1]",
    "threshold": 0.25,
    "inputs": ["g0", "g1"],
    "details": {},
    "preparation": {"kind": "matrix", "log2": False, "mean": {"g0": 1, "g1": 2}, "sd": {"g0": 1, "g1": 1}},
}
SCALE = {"low": -2, "high": 2, "centre": 0, "spread": 1}
CURVE = {"scale": SCALE, "slope": 0.5, "intercept": 0, "times": [1, 4], "hazards": [0.1, 0.3]}
FORMAT_2 = FORMAT_1 | {"format_version": 2, "formula": ["[g0]"], "linear": {"g1": 0.25}, "survival": CURVE}


def stored(tmp_path, content):
    (tmp_path / "model.json").write_text(json.dumps(content))
    return tmp_path / "model.json"


def test_format_1_opens_and_is_saved_whole(tmp_path):
    model = load_model(stored(tmp_path, FORMAT_1))
    predictions = model.predictions(VALUES)
    np.testing.assert_allclose(predictions["score"], [0.5, -0.5, np.nan, 1e7], rtol=1e-6)
    assert predictions["risk"].tolist() == ["high", "low", "undefined", "high"]
    save_signature(model, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == FORMAT_1 | {
        "format_version": FORMAT_VERSIONS[-1]
    }


def test_format_2_opens_and_is_saved_whole(tmp_path):
    model = load_model(stored(tmp_path, FORMAT_2))
    predictions = model.predictions(VALUES, [2])
    assert predictions["score"].tolist() == [1.5, 0.5, 1, 1]
    np.testing.assert_allclose(predictions["survival_2"], np.exp(-0.1 * np.exp([0.75, 0.25, 0.5, 0.5])))
    save_signature(model, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == FORMAT_2 | {
        "format_version": FORMAT_VERSIONS[-1]
    }


def test_a_committee_votes_and_an_undefined_member_abstains(tmp_path):
    model = load_model(stored(tmp_path, FORMAT_1 | {"formula": ["[g0] / [g1]", "[g1] - 1"]}))
    assert model.score(VALUES).tolist() == [1, 0.5, 0.25, 0.5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "Upgrade genewinnow"),
        ({"format_version": None}, "no format_version"),
        ({"formula": "__import__('os')"}, "Cannot read the formula"),
        ({"formula": []}, "formula"),
        ({"threshold": "0"}, "threshold"),
        ({"threshold": float("nan")}, "threshold"),
        ({"linear": {"g0": None}}, "linear.g0"),
        ({"survival": CURVE | {"hazards": [0.1]}}, "survival curve is damaged"),
        ({"survival": CURVE | {"times": [4, 1]}}, "survival curve is damaged"),
        ({"survival": CURVE | {"slope": float("nan")}}, "survival curve is damaged"),
        ({"inputs": ["g0"]}, "not those of its formula"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, change, message):
    with pytest.raises(GenewinnowError, match=f"model.json .*{message}"):
        load_model(stored(tmp_path, FORMAT_1 | change))


def test_missing_inputs_are_named():
    with pytest.raises(GenewinnowError, match=r"lack 1 of the 2 features needed: absent"):
        Signature.from_formula("given", "[g0] + [absent]").score(VALUES)
