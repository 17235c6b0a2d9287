"""Properties of any tree: flat, direct, pruned and printed forms all decide alike."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from genewinnow.backends import Cpu
from genewinnow.papers.eddie.decisions import decide, prune
from genewinnow.papers.eddie.engine import Days, Evaluator, flatten
from genewinnow.papers.eddie.pictures import MOST_LEAVES, tree_figure
from genewinnow.papers.eddie.text import tree_text
from genewinnow.papers.eddie.trees import BUY, INDICATORS, RELATIONS, WAIT, Tree, decode, encode
from support import eddie_reference as reference
from support.random_reference import Random

DAYS = 12
LEVELS = [-1.0, 0.0, float(np.float32(0.1)), 2.0]  # few values, so that ties are common
comparisons = st.builds(
    Tree,
    st.just("test"),
    indicator=st.sampled_from(INDICATORS[:3]),
    period=st.integers(2, 3),
    relation=st.sampled_from(RELATIONS),
    threshold=st.sampled_from(LEVELS),
)


@st.composite
def conditions(draw, room):
    kind = draw(st.sampled_from(["test", "test", "not", "not", "and", "or"])) if room > 1 else "test"
    if kind == "test":
        return draw(comparisons)
    return Tree(kind, tuple(draw(conditions(room - 1)) for _ in range(1 if kind == "not" else 2)))


@st.composite
def trees(draw, room=7):
    def branch():
        deeper = room > 2 and draw(st.integers(0, 2)) == 2
        return draw(trees(room - 1) if deeper else st.sampled_from([BUY, WAIT]))

    return Tree("if", (draw(conditions(room - 1)), branch(), branch()))


tables = arrays(np.float32, (6, 2, DAYS), elements=st.sampled_from([*LEVELS, np.nan]), fill=st.nothing())


def direct(tree, days):
    return [reference.value(tree, days, day) for day in range(DAYS)]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(trees(), tables)
def test_a_flat_program_decides_each_day_as_its_tree(tree, table):
    program = flatten(Cpu(), [tree])
    one_signal_each = (Days(table, signals) for signals in np.eye(DAYS, dtype=bool))
    flat = [Evaluator(Cpu(), days).count(program)["true_positives"].item() for days in one_signal_each]
    assert flat == direct(tree, Days(table, np.zeros(DAYS, bool)))
    assert decode(encode(tree)) == tree


def run_text(text, table, day):
    """Turns the printed tree into Python, and runs it."""
    code = re.sub(r"(IF .*|ELSE)", r"\1:", text).replace(" = ", " == ").replace("DO NOT BUY", "buy = False")
    code = re.sub(r"\b(IF|ELSE|AND|OR|NOT)\b", lambda word: word[0].lower(), code).replace(
        "BUY", "buy = True"
    )
    scope = {
        name: lambda period, rows=rows: rows[period - 2, day]
        for name, rows in zip(INDICATORS, table, strict=True)
    }
    exec(code, scope)
    return scope["buy"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(trees(), tables)
def test_pruning_and_printing_keep_every_decision(tree, table):
    days = Days(table, np.zeros(DAYS, bool))
    expected = direct(tree, days)
    assert decide(tree, days).tolist() == expected
    assert direct(prune(tree, days), days) == expected
    assert [run_text(tree_text(tree), table, day) for day in range(DAYS)] == expected


def test_pruning_removes_idle_parts():
    days = Days(np.arange(6 * DAYS, dtype=np.float32).reshape(6, 1, DAYS), np.zeros(DAYS, bool))
    useful, never = Tree("test", (), "MA", 2, ">", 5.0), Tree("test", (), "TBR", 2, "=", 0.5)
    condition = Tree("not", (Tree("not", (Tree("or", (never, useful)),)),))
    tree = Tree("if", (condition, Tree("if", (useful, BUY, WAIT)), Tree("if", (useful, WAIT, WAIT))))
    assert prune(tree, days) == Tree("if", (useful, BUY, WAIT))


def test_a_huge_tree_is_drawn_cut_and_says_so():
    tree = reference.grow(Random(1), Days(np.ones((6, 1, 1), np.float32), None), False, 8, 1, True)
    axes = tree_figure(tree, "title").axes[0]
    assert "best_tree.txt" in axes.get_title()
    assert MOST_LEAVES / 3 < len(axes.texts) < 2 * MOST_LEAVES
