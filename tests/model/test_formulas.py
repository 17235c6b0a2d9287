import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genewinnow.errors import GenewinnowError
from genewinnow.model.formula import Operation, evaluate, inputs_of, to_text
from genewinnow.model.parsing import parse
from genewinnow.search.gp.programs import program_texts
from genewinnow.search.gp.simplify import collect_terms, simplify
from support import gp_reference as reference

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def test_printed_and_simplified_formulas_give_the_programs_values():
    generator = np.random.default_rng(0)
    values = reference.awkward_values(generator, 8, 30)
    names = ["HG-U133A:350:514", "a]b", "[x]", "007", "=1+1", "<b>x</b>", " two words", "1e5"]
    trees = [reference.random_tree(generator, 8, generator.integers(8)) for _ in range(1500)]
    rows = dict(zip(names, values, strict=True))
    texts = program_texts(reference.encode(trees), names)
    formulas = [parse(text) for text in texts]
    assert [to_text(formula) for formula in formulas] == texts
    for tree, formula in zip(trees, formulas, strict=True):
        for version in (formula, simplify(formula)):
            found = np.broadcast_to(evaluate(parse(to_text(version)), rows), 30)
            np.testing.assert_array_equal(found, reference.output(tree, values), err_msg=to_text(version))


def test_every_constant_survives_printing():
    programs = reference.encode([("constant", index) for index in range(1001)])
    printed = [np.float32(parse(text)) for text in program_texts(programs, [])]
    assert printed == list(np.arange(-500, 501, dtype=np.float32) / np.float32(100))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 - 2 - 3", -4),
        ("8 / 4 / 2", 1),
        ("1 + 2 * 3", 7),
        ("(1 + 2) * 3", 9),
        ("2 * -[x] - -1", -5),
        (".5e1", 5),
    ],
)
def test_precedence(text, value):
    assert evaluate(parse(text), {"x": np.float32(3)}) == value


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("(1.5 + 2) * [a] / 1", "3.5 * [a]"),
        ("[a] * 2 + -3", "2 * [a] - 3"),
        ("[b] - [b] + ([a] + [a])", "2 * [a] + 0"),
        ("[a] / [a]", "[a] / [a]"),  # undefined at 0, so not 1
    ],
)
def test_simplification(text, shorter):
    assert to_text(simplify(parse(text))) == shorter


@pytest.mark.parametrize(
    ("text", "collected"),
    [
        ("[a] + ([b] - (-4.5 * [a]) - [c])", "5.5 * [a] + [b] - [c]"),
        ("2 - (3 * [a]) / ([b] * 4) - [c] + [c]", "-0.75 * [a] / [b] + 2"),
        ("([a] + 1 + [a]) * [b]", "(2 * [a] + 1) * [b]"),
    ],
)
def test_collecting_terms(text, collected):
    assert to_text(collect_terms(parse(text))) == collected


def test_collecting_terms_changes_values_only_by_rounding():
    generator = np.random.default_rng(1)
    values = generator.standard_normal((4, 51)).astype(np.float32)
    rows = dict(zip("abcd", values, strict=True))
    trees = [reference.random_tree(generator, 4, generator.integers(8)) for _ in range(1500)]
    for tree, formula in zip(trees, map(parse, program_texts(reference.encode(trees), "abcd")), strict=True):
        if np.isfinite(expected := reference.output(tree, values)).all():
            found = evaluate(parse(to_text(collect_terms(formula))), rows)
            assert np.isclose(found, expected, rtol=1e-3, atol=1e-4).mean() > 0.9, to_text(formula)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1 +",
        "(1",
        "1)",
        "[a] [b]",
        "[]",
        "[a",
        "x",
        "2 ** 3",
        "1e99",
        "print(1)",
        "(" * 5000,
        "1+" * 5000 + "1",
    ],
    ids=lambda text: text[:10],
)
def test_bad_formulas_get_our_error(text):
    with pytest.raises(GenewinnowError, match=r"Cannot read the formula .* at character \d+"):
        parse(text)


@seeded
@given(st.text("[]()+-*/.019e ab\n\0é", max_size=25))
def test_any_text_is_refused_or_means_what_it_prints(text):
    try:
        formula = parse(text)
    except GenewinnowError:
        return
    rows = {name: np.float32(len(name)) for name in inputs_of(formula)}
    np.testing.assert_array_equal(evaluate(parse(to_text(formula)), rows), evaluate(formula, rows))


@seeded
@given(st.text(min_size=1))
def test_any_name_survives(name):
    assert parse(to_text(Operation("*", name, name))) == Operation("*", name, name)
