"""One job's share of a space: tallies a range, and names the shapes that it found."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.backends import Backend, Cpu
from genewinnow.backends.random import stream_key
from genewinnow.formats.shapes import crop, parse_shape, shape_name, shape_text
from genewinnow.papers.tiles.classes import move_into_subset
from genewinnow.papers.tiles.engine import (
    DETERMINISTIC,
    VERDICTS,
    Count,
    Survey,
    Task,
    assemble,
    split_mutation,
)
from genewinnow.papers.tiles.spaces import Space, genome_text
from genewinnow.progress import progress

TASKS = {
    "symmetry": Task.CLASSES,
    "brute_force": Task.BRUTE_FORCE,
    "paper": Task.PAPER,
    "false_passes": Task.FALSE_PASSES,
    "mutations": Task.MUTATIONS,
}
ITEMS_PER_STEP = 2**25
GRIDS_AT_ONCE = 2**14


def tally_part(
    backend: Backend, space: Space, method: Mapping[str, Any], part: int = 1, parts: int = 1
) -> pd.DataFrame:
    """The counts of range `part` of `parts`. `method` has a name from TASKS, and maybe runs and a seed."""
    key = stream_key(method.get("seed", 0), space.tiles, space.labels)
    survey = Survey(backend, space, TASKS[method["name"]], method.get("runs", 1), key)
    start, stop = (survey.items * edge // parts for edge in (part - 1, part))
    steps = [range(first, min(first + ITEMS_PER_STEP, stop)) for first in range(start, stop, ITEMS_PER_STEP)]
    merged: dict[int, Count] = {}
    for step in progress(steps, f"{space.name}, {method['name']}", "ranges"):
        for count in survey.tally(step):
            merged[count.outcome] = count + merged[count.outcome] if count.outcome in merged else count
    counts = sorted(merged.values())
    if survey.task == Task.FALSE_PASSES:
        rows = [(count.outcome // 3, VERDICTS[count.outcome % 3], count.genomes) for count in counts]
        return pd.DataFrame(rows, columns=["runs_passed", "verdict", "genomes"])
    return _mutations(space, counts) if survey.task == Task.MUTATIONS else _shapes(survey, counts)


def _shapes(survey: Survey, counts: Sequence[Count]) -> pd.DataFrame:
    space, runs = survey.space, survey.runs * (survey.task == Task.PAPER)

    def regrow(genomes: list[int]) -> list[str]:
        labels = [space.labels_of(genome) for genome in genomes]
        return list(_outcomes(labels, runs, survey.key, genomes))

    outcomes = regrow([count.lowest for count in counts])
    if outcomes != regrow([count.highest for count in counts]):
        raise RuntimeError(f"two shapes of {space.name} share a 64-bit fingerprint")
    rows = []
    for outcome, count in zip(outcomes, counts, strict=True):
        example = space.labels_of(count.lowest)
        if space.subset and survey.task == Task.CLASSES:
            example = move_into_subset(example)
        rows.append((outcome, count.genomes, count.visits, genome_text(example)))
    return pd.DataFrame(rows, columns=["outcome", "genomes", "assembled", "example_genome"])


def _mutations(space: Space, counts: Sequence[Count]) -> pd.DataFrame:
    originals, mutants = [], []
    for count in counts:
        genome, edge, label = split_mutation(count.lowest)
        labels = space.labels_of(genome)
        originals.append(labels)
        mutants.append([*labels[:edge], label, *labels[edge + 1 :]])
    table = pd.DataFrame(
        {
            "shape": [name_outcome(outcome) for outcome in _outcomes(originals)],
            "becomes": [name_outcome(outcome) for outcome in _outcomes(mutants)],
            "substitutions": np.array([count.genomes for count in counts], np.int64),
        }
    )
    return table.groupby(["shape", "becomes"], as_index=False).sum()


@cache
def name_outcome(outcome: str) -> str:
    """One name for all rotations of a shape."""
    return outcome if outcome in VERDICTS else shape_name(parse_shape(outcome))


def _outcomes(
    labels: Sequence[list[int]], runs: int = 0, key: int = 0, genomes: Sequence[int] = ()
) -> Iterator[str]:
    """Each tile set's shape as it lies, or why it has none."""
    texts: dict[bytes, str] = {}
    for first in range(0, len(labels), GRIDS_AT_ONCE):
        batch = slice(first, first + GRIDS_AT_ONCE)
        streams = np.array(genomes[batch], np.uint64) if runs else None
        verdicts, grids = assemble(Cpu(), np.array(labels[batch], np.uint8), runs, key, streams)
        for verdict, filled in zip(verdicts, grids >= 0, strict=True):
            if verdict != DETERMINISTIC:
                yield VERDICTS[verdict]
                continue
            if (cells := filled.tobytes()) not in texts:
                texts[cells] = shape_text(crop(filled))
            yield texts[cells]
