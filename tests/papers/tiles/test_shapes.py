"""Names, hashes and similarity of shapes, and the command that draws one."""

import numpy as np
import pandas as pd
import pytest

from genewinnow.cli import main
from genewinnow.errors import GenewinnowError
from genewinnow.formats.shapes import crop, parse_shape, rotations, shape_name
from genewinnow.papers.tiles import tables
from genewinnow.papers.tiles.hashing import invariant_hash, one_at_a_time, plain_hash
from genewinnow.papers.tiles.similarity import differences, similarity
from genewinnow.papers.tiles.spaces import Space
from support.tiles_reference import best_overlap

HOOK = parse_shape("###/#..")


def test_rotations_share_a_name_and_mirror_images_do_not():
    assert {shape_name(turned) for turned in rotations(HOOK)} == {"###/#.."}
    assert shape_name(HOOK[::-1]) == "###/..#"
    assert shape_name(parse_shape("../.#/.#")) == "##"


@pytest.mark.parametrize("text", ["", "..", "##/#", "#x", "##/"])
def test_a_bad_shape_is_refused(text):
    with pytest.raises(GenewinnowError, match="is not a shape"):
        parse_shape(text)


@pytest.mark.parametrize("name", ["S5_8", "S7_2", "S2_17", "S2_1", "S0_8", "S2,8", "S2_8_subset32"])
def test_a_bad_space_is_refused(name):
    with pytest.raises(GenewinnowError, match=name):
        Space.named(name)


def test_one_at_a_time_gives_the_published_values():
    assert one_at_a_time(b"a") == 0xCA2E9442
    assert one_at_a_time(b"The quick brown fox jumps over the lazy dog") == 0x519E91F5


def test_only_the_invariant_hash_ignores_rotation():
    assert plain_hash(HOOK) == one_at_a_time(bytes([1, 1, 2, 1, 3, 1, 1, 2]))
    assert len(set(map(plain_hash, rotations(HOOK)))) == 4
    assert len(set(map(invariant_hash, rotations(HOOK)))) == 1
    assert invariant_hash(HOOK) != invariant_hash(HOOK[::-1])


def test_shapes_that_share_a_hash_are_reported_and_counted_apart(monkeypatch):
    monkeypatch.setattr(tables, "plain_hash", lambda shape: int(shape.sum()))
    parts = pd.DataFrame(
        {"outcome": ["###", "##/#."], "genomes": [10, 6], "assembled": 1, "example_genome": "0"}
    )
    shapes, summary = tables.summarise(Space(1, 2), "brute_force", parts)
    assert summary["hash_collisions"] == [["###", "##/#."]]
    assert shapes["genomes"].tolist() == [10, 6]


def test_differences_equal_trying_every_fit():
    random = np.random.default_rng(1)
    shapes = [crop(random.random(random.integers(2, 7, 2)) < 0.7) for _ in range(8)]
    cells = [set(map(tuple, np.argwhere(shape).tolist())) for shape in shapes]
    expected = [[len(one) + len(other) - 2 * best_overlap(one, other) for other in cells] for one in cells]
    assert differences(shapes).tolist() == expected
    assert similarity(np.array([0, 19])).tolist() == [1, 1 - 1 / 19]


def test_assemble_draws_and_compares(tmp_path, capsys):
    picture = tmp_path / "it's a ring.png"
    assert main(["assemble", "0013 0204", "-o", str(picture), "--compare", "###/###/###"]) == 0
    printed = capsys.readouterr().out
    assert "00130204: deterministic, 8 cells" in printed
    assert "###/#.#/###" in printed
    assert "0.9972 (cells that differ: 1)" in printed
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("genome", "verdict"), [("1020", "unbound"), ("10002200", "non-deterministic")])
def test_assemble_says_why_there_is_no_shape(genome, verdict, capsys):
    assert main(["assemble", genome]) == 0
    assert capsys.readouterr().out.startswith(f"{genome}: {verdict} (")


@pytest.mark.parametrize("arguments", [["001"], ["00g0"], ["0000" * 9], ["0000", "-o", "picture.txt"]])
def test_assemble_refuses_plainly(arguments, capsys):
    assert main(["assemble", *arguments]) == 1
    assert arguments[-1] in capsys.readouterr().err
