import numpy as np
import pandas as pd
import pytest

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.model.votes import Vote
from genewinnow.search.gp.programs import program_texts
from support import gp_reference as reference


def matrix(values):
    names = pd.Index(list("abcdefgh")[: len(values)])
    return FeatureMatrix(values, names, pd.RangeIndex(values.shape[1]).astype(str))


@pytest.mark.parametrize("patients", [0, 1, 30, 128, 300])
def test_a_vote_equals_the_reference(cpu, monkeypatch, patients):
    monkeypatch.setattr("genewinnow.model.votes.Cpu", lambda: cpu)
    generator = np.random.default_rng(patients)
    values = reference.awkward_values(generator, 8, 300)
    trees = [reference.random_tree(generator, 8, generator.integers(8)) for _ in range(400)]
    trees += trees[:50] * 2
    outputs = np.array([reference.output(tree, values) for tree in trees])[:, :patients]
    vote = Vote(program_texts(reference.encode(trees), "abcdefgh"))
    expected = np.where(np.isnan(outputs), 0.5, outputs >= 0).mean(axis=0)
    assert vote.share(matrix(values[:, :patients])).tolist() == expected.tolist()


def test_a_vote_takes_formulas_that_no_program_could_hold():
    deep = "[a] + (" * 45 + "-90.5" + ")" * 45
    values = np.array([[2, 3], [0, 1]], float)
    assert Vote([deep, "[b] / [b]"]).share(matrix(values)).tolist() == [0.25, 1]
    assert Vote(["1 / 0", "1 / -0", "1 / -0", "-1"]).share(matrix(values)).tolist() == [0.25, 0.25]


def test_the_most_used_inputs_count_each_seat_once():
    vote = Vote(["[d] * [d] * [d] * [d] + [c]", "[b] - [a]", "[a]", "[e]", "[e]", "[e]", "2"])
    assert vote.inputs == list("dcbae")
    assert vote.most_used(4) == list("eadc")
    assert Vote(["2"]).most_used(4) == []
