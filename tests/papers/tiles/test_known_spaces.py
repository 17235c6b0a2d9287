"""The three spaces and the paper's classifier, against the numbers of an independent exact program."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from genewinnow.backends import Cpu
from genewinnow.formats.shapes import crop, shape_name
from genewinnow.papers.tiles.engine import assemble
from genewinnow.papers.tiles.parts import tally_part
from genewinnow.papers.tiles.spaces import Space, parse_genome
from genewinnow.papers.tiles.tables import (
    false_pass_table,
    mutation_table,
    rank_table,
    summarise,
    with_robustness,
)

# shape, cells, orientations, genomes, example, robustness, other shapes one flip away
S2_8 = [
    ("#", 1, 1, 3132646, "00000000", 0.6798, 9),
    ("##", 2, 2, 1299072, "00010002", 0.3592, 9),
    ("##/##", 4, 1, 1135584, "00010012", 0.3371, 11),
    ("##/#.", 3, 4, 302976, "00110002", 0.2964, 8),
    ("###", 3, 2, 151488, "01010002", 0.2964, 8),
    ("###/#.#/###", 8, 1, 112128, "00130204", 0.1279, 6),
    (".#../.###/###./..#.", 8, 1, 112128, "00010234", 0.1301, 9),
    ("..#./###./.###/.#..", 8, 1, 112128, "00010342", 0.1301, 9),
    ("###/.#.", 4, 4, 68736, "01110002", 0.2477, 7),
    ("##./###/.##", 7, 2, 68736, "01010012", 0.2481, 5),
    ("####/####/####/####", 16, 1, 35328, "01230034", 0.0996, 4),
    (".##./####/####/.##.", 12, 1, 17664, "11340002", 0.0978, 5),
    (".#./###/.#.", 5, 1, 3744, "11110002", 0.1987, 2),
]


@cache
def classified(name, method="symmetry", parts=1):
    space = Space.named(name)
    tallies = [tally_part(Cpu(2), space, {"name": method}, part + 1, parts) for part in range(parts)]
    return summarise(space, method, pd.concat(tallies, ignore_index=True))


@pytest.mark.parametrize(("method", "parts"), [("symmetry", 1), ("symmetry", 7), ("brute_force", 3)])
def test_the_shapes_of_two_tiles(method, parts):
    shapes, summary = classified("S2_8", method, parts)
    assert shapes.iloc[:, :5].to_numpy().tolist() == [list(row[:5]) for row in S2_8]
    assert summary["unbound"] == classified("S2_8")[1]["unbound"]


def test_robustness_and_evolvability_of_two_tiles():
    mutations = mutation_table(tally_part(Cpu(2), Space(2, 8), {"name": "mutations"}))
    shapes = with_robustness(classified("S2_8")[0], mutations)
    assert shapes["bitflip_robustness"].round(4).tolist() == [row[5] for row in S2_8]
    assert shapes["other_shapes_one_flip_away"].tolist() == [row[6] for row in S2_8]


@pytest.mark.parametrize(
    ("name", "deterministic", "fixed", "one_sided", "classes"),
    [
        ("S2_8", 6552358, 22, 13, 2162),
        ("S3_8_subset32", 903715969, 362, 136, None),
        ("S3_8", 10658783878, 362, 136, 914261),
    ],
)
def test_totals(name, deterministic, fixed, one_sided, classes):
    summary = classified(name)[1]
    assert summary["deterministic"] == deterministic
    assert (summary["shapes_fixed"], summary["shapes_one_sided"]) == (fixed, one_sided)
    assert classes in (None, summary["classes"])
    assert summary["hash_collisions"] == []


def test_the_subsets_examples_lie_in_it_and_build_their_shapes():
    shapes = classified("S3_8_subset32")[0]
    labels = np.array([parse_genome(text) for text in shapes["example_genome"]], np.uint8)
    assert (labels[:, 11] == 0).all()
    assert (labels[:, 10] % 2 == 0).all()
    assert [shape_name(crop(grid >= 0)) for grid in assemble(Cpu(), labels)[1]] == list(shapes["shape"])


def test_two_tile_shapes_lead_the_three_tile_space():
    ranks = rank_table(classified("S3_8")[0], classified("S2_8")[0])
    assert ranks["rank"].notna().all()
    assert ranks["rank"].head(3).tolist() == [1, 2, 3]


def test_false_passes_halve_with_each_run():
    """The independent program: about 80,000 at k = 1 and 520 at k = 8. The paper: a ratio of about 2.2."""
    space = Space(2, 8)
    parts = tally_part(Cpu(2), space, {"name": "false_passes", "runs": 8, "seed": 1})
    table = false_pass_table(space, parts, 8).set_index("k")
    assert table["false_passes"][1] == pytest.approx(80_000, rel=0.02)
    assert table["false_passes"][8] == pytest.approx(520, abs=80)
    assert table["non_deterministic"][8] / table["unbound"][8] == pytest.approx(2.20, abs=0.01)


def test_the_papers_method_adds_just_its_false_passes():
    space, random = Space(2, 6), {"runs": 2, "seed": 3}
    summary = summarise(space, "paper", tally_part(Cpu(2), space, {"name": "paper"} | random))[1]
    last = false_pass_table(space, tally_part(Cpu(2), space, {"name": "false_passes"} | random), 2).iloc[-1]
    assert summary["deterministic"] - classified("S2_6")[1]["deterministic"] == last["false_passes"] > 0
    assert summary["unbound"] == last["unbound"]
