"""Evolves tile sets toward a shape or a size."""

import numpy as np
import pandas as pd

from genewinnow.backends import Backend
from genewinnow.backends.random import stream_key
from genewinnow.config.fujiyama import Assembly, Target
from genewinnow.papers.fujiyama.engine import PERFECT_MATCH, evolve
from genewinnow.papers.fujiyama.experiments import assembly_experiment, batches
from genewinnow.papers.fujiyama.operators import unpack
from genewinnow.papers.fujiyama.times import run_table
from genewinnow.progress import progress


def evolve_tile_sets(
    backend: Backend, search: Assembly, target: Target, seed: int, runs_at_once: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each run's times and fittest last genome, and each generation's means over the runs."""
    experiment, tables = assembly_experiment(search, target), []
    key = stream_key(seed, *target.name.encode())
    sums = np.zeros((experiment.generations + 1, 3), np.uint64)
    for runs in progress(list(batches(search.runs, runs_at_once)), "Tile sets", "batches"):
        results = evolve(backend, experiment, key, runs)
        sums += results.history.sum(axis=0)
        fittest = results.genomes[np.arange(len(runs)), results.fitness.argmax(axis=1)]
        genomes = [_as_text(bits, search.tiles) for bits in unpack(fittest, experiment.operators.bits)]
        fitness = results.fitness.max(axis=1) / PERFECT_MATCH
        tables.append(run_table(results, runs).assign(best_fitness=fitness, best_genome=genomes))
    table = pd.concat(tables, ignore_index=True)
    total, best, at_target = sums.T / len(table)
    generations = np.arange(len(sums))
    return table, pd.DataFrame(
        {
            "generation": generations,
            "mean_fitness": total / experiment.population / PERFECT_MATCH,
            "best_fitness": best / PERFECT_MATCH,
            "share_at_target": at_target / experiment.population,
            "runs_discovered": np.searchsorted(np.sort(table["discovery"].dropna()), generations, "right")
            / len(table),
        }
    )


def _as_text(bits: np.ndarray, tiles: int) -> str:
    """One digit for each label, as `genewinnow assemble` reads it."""
    labels = bits.reshape(4 * tiles, -1)
    return "".join(f"{label:x}" for label in labels @ 2 ** np.arange(labels.shape[1])[::-1])
