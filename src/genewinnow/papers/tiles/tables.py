"""Joins the parts of a space into its result tables."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.formats.output import read_tsv
from genewinnow.formats.shapes import parse_shape, rotations, shape_text
from genewinnow.papers.tiles.engine import VERDICTS
from genewinnow.papers.tiles.hashing import collisions, invariant_hash, plain_hash
from genewinnow.papers.tiles.parts import name_outcome
from genewinnow.papers.tiles.similarity import differences, similarity
from genewinnow.papers.tiles.spaces import Space

log = logging.getLogger(__name__)
TEXT = ("outcome", "shape", "becomes", "verdict", "example_genome", "hash", "invariant_hash")


def read_tables(*paths: str | Path) -> pd.DataFrame:
    tables = [read_tsv(Path(path), TEXT) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def list_shapes(
    space: Space, method: str, shape_parts: Sequence[str], mutation_parts: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """The shapes, their mutations and the totals, from the files of the parts."""
    shapes, summary = summarise(space, method, read_tables(*shape_parts))
    mutations = pd.DataFrame(columns=["shape", "becomes", "share"])
    if mutation_parts:
        mutations = mutation_table(read_tables(*mutation_parts))
        shapes = with_robustness(shapes, mutations)
    return shapes, mutations, summary


def summarise(space: Space, method: str, parts: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The shapes by frequency, and the totals."""
    if (total := int(parts["genomes"].sum())) != space.genomes:
        raise RuntimeError(f"the parts of {space.name} hold {total} genomes, not {space.genomes}")
    found = parts[~parts["outcome"].isin(VERDICTS)]
    lying = set(found["outcome"])
    if method == "symmetry":  # a class holds each turn of its seed, and so of its shape
        lying = {shape_text(turned) for text in lying for turned in rotations(parse_shape(text))}
    shapes = (
        found.groupby(found["outcome"].map(name_outcome).rename("shape"))
        .agg(genomes=("genomes", "sum"), example_genome=("example_genome", "min"))
        .reset_index()
        .sort_values(["genomes", "shape"], ascending=[False, True], ignore_index=True)
    )
    grids = [parse_shape(text) for text in shapes["shape"]]
    shapes.insert(1, "cells", [grid.sum() for grid in grids])
    shapes.insert(2, "orientations", shapes["shape"].map(pd.Series(map(name_outcome, lying)).value_counts()))
    shapes["frequency"] = shapes["genomes"] / space.genomes
    shapes["rank"] = shapes["genomes"].rank(method="min", ascending=False).astype(int)
    shapes["hash"] = [f"0x{plain_hash(grid):08x}" for grid in grids]
    shapes["invariant_hash"] = [f"0x{invariant_hash(grid):08x}" for grid in grids]

    shared = collisions(lying, plain_hash) + collisions(shapes["shape"], invariant_hash)
    for group in shared:
        log.warning("The shapes %s share a 32-bit hash. They are counted apart.", " and ".join(group))
    by_outcome = parts.groupby("outcome")["genomes"].sum()
    return shapes, {
        "space": space.name,
        "method": method,
        "genomes": space.genomes,
        "classes" if method == "symmetry" else "assembled": parts["assembled"].sum(),
        "deterministic": shapes["genomes"].sum(),
        "non_deterministic": by_outcome.get("non-deterministic", 0),
        "unbound": by_outcome.get("unbound", 0),
        "shapes_fixed": len(lying),
        "shapes_one_sided": len(shapes),
        "most_cells": shapes["cells"].max(),
        "hash_collisions": shared,
    }


def mutation_table(parts: pd.DataFrame) -> pd.DataFrame:
    """For each shape, the share of its genomes' bit flips that lead to each outcome."""
    table = parts.groupby(["shape", "becomes"], as_index=False)["substitutions"].sum()
    counts = table.pop("substitutions")
    table["share"] = counts / counts.groupby(table["shape"]).transform("sum")
    return table.sort_values(["shape", "share", "becomes"], ascending=[True, False, True])


def with_robustness(shapes: pd.DataFrame, mutations: pd.DataFrame) -> pd.DataFrame:
    """A shape that only false passes build gets empty cells."""
    kept = mutations["shape"] == mutations["becomes"]
    novel = ~kept & ~mutations["becomes"].isin(VERDICTS)
    robustness = (mutations["share"] * kept).groupby(mutations["shape"]).sum()
    evolvability = novel.groupby(mutations["shape"]).sum()
    return shapes.assign(
        bitflip_robustness=shapes["shape"].map(robustness),
        other_shapes_one_flip_away=shapes["shape"].map(evolvability).astype("Int64"),
    )


def false_pass_table(space: Space, parts: pd.DataFrame, runs: int) -> pd.DataFrame:
    """What the paper's classifier says after k runs of the genomes that are not deterministic."""
    deterministic = space.genomes - parts["genomes"].sum()
    rows = []
    for k in range(1, runs + 1):
        caught = parts[parts["runs_passed"] < k].groupby("verdict")["genomes"].sum()
        passed = parts.loc[parts["runs_passed"] >= k, "genomes"].sum()
        share = passed / (passed + deterministic)
        rows.append((k, passed, share, caught.get("non-deterministic", 0), caught.get("unbound", 0)))
    return pd.DataFrame(
        rows, columns=["k", "false_passes", "share_of_passes", "non_deterministic", "unbound"]
    )


def rank_table(shapes: pd.DataFrame, smaller: pd.DataFrame) -> pd.DataFrame:
    """Where the shapes of the space with one tile fewer stand among `shapes`."""
    columns = ["shape", "rank", "frequency"]
    both = smaller[["cells", *columns]].merge(shapes[columns], "left", on="shape", suffixes=("_smaller", ""))
    return both[["shape", "cells", "rank_smaller", "rank", "frequency_smaller", "frequency"]].astype(
        {"rank": "Int64"}
    )


def similarity_table(shapes: Sequence[str]) -> pd.DataFrame:
    first, second = np.triu_indices(len(shapes), 1)
    difference = differences([parse_shape(text) for text in shapes])[first, second]
    names = np.array(shapes)
    return pd.DataFrame(
        {
            "shape": names[first],
            "other": names[second],
            "difference": difference,
            "similarity": similarity(difference).round(6),
        }
    )
