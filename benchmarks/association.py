"""Liquid Association scans against the sgemm rate of the same run, on the shapes of GALA's Table 2."""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from genewinnow.association.blocks import SPARE
from genewinnow.association.scopes import SetScope
from genewinnow.association.transform import normal_scores
from genewinnow.backends import Cpu
from genewinnow.formats.matrices.reader import read_matrix
from genewinnow.progress import peak_mb
from genewinnow.search.triplets.engine import find_extremes
from harness import THREADS, best_seconds, print_table, real_data

TOP = 1000
# Genes, samples, and the paper's seconds on a Tesla M2090 and an M2050, which leave out the selection.
SHAPES = [
    (9706, 60, 0.66, 0.79),
    (12625, 59, 1.24, 1.42),
    (22215, 179, 8.5, 10.5),
    (40368, 91, 14.3, 17.52),
    (33689, 143, 13.74, 16.33),
    (54683, 111, 25.29, 28.57),
    (54675, 473, 70.61, 89.59),
]


def sgemm_rate(side: int) -> float:
    left, right, product = np.random.default_rng(0).standard_normal((3, side, side), np.float32)
    with threadpool_limits(THREADS):
        return 2 * side**3 / best_seconds(lambda: np.matmul(left, right, out=product), 4)


def scan(values: np.ndarray, in_z: np.ndarray, repeats: int) -> tuple[int, float, float, float]:
    """Triplets, seconds for the normal scores, seconds for the scan with its selection, and peak MB."""
    everyone, scores = np.ones(len(values), bool), np.empty_like(values)
    scope, started = SetScope(everyone, everyone, in_z), time.perf_counter()
    for start in range(0, len(values), 2000):
        scores[start : start + 2000] = np.nan_to_num(normal_scores(values[scope.order[start : start + 2000]]))
    scoring = time.perf_counter() - started
    seconds = best_seconds(lambda: find_extremes(Cpu(THREADS), scores, scope.bundles(), TOP + SPARE), repeats)
    return scope.count(), scoring, seconds, peak_mb()


def all_pairs(genes: int, samples: int) -> tuple[int, float, float, float]:
    values = np.random.default_rng(genes).standard_normal((genes + 1, samples), np.float32)
    return scan(values, np.arange(genes + 1) == genes, repeats=2)


def yeast_cube(shrink: int) -> tuple[int, float, float, float]:
    values = read_matrix(real_data() / "association/spellman_6178x77.tsv.gz").values[::shrink]
    return scan(values, np.ones(len(values), bool), repeats=1)


def in_fresh_process(work, *arguments):
    """So that each shape has a peak memory of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main(shrink: int) -> None:
    real_data()
    peer = sgemm_rate(4096 // shrink)
    print(f"{Cpu(THREADS)}; top and bottom {TOP:,}. A square sgemm ran at {peer / 1e9:.0f} GFLOP/s.\n")
    measures = ["scan, s", "GFLOP/s", "of sgemm", "peak MB", "normal scores, s"]

    def cells(operations: float, scoring: float, seconds: float, peak: float) -> list[str]:
        rate = operations / seconds
        return [
            f"{seconds:.2f}",
            f"{rate / 1e9:.0f}",
            f"{rate / peer:.0%}",
            f"{peak:.0f}",
            f"{scoring:.2f}",
        ]

    rows = []
    for full_genes, samples, *paper in SHAPES:
        genes = full_genes // shrink
        _, *measured = in_fresh_process(all_pairs, genes, samples)
        row = cells(genes**2 * samples, *measured)
        rows.append([f"{genes:,} × {samples}", *row, *(paper if shrink == 1 else "--")])
    print_table(["all pairs for one z", *measures, "paper's M2090, s", "paper's M2050, s"], rows)

    triplets, *measured = in_fresh_process(yeast_cube, shrink)
    row = [f"yeast: {triplets:.3g} triplets × 77", *cells(2 * triplets * 77, *measured)]
    print_table(["every triplet", *measures], [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divide the genes by this, for a quick look")
    main(parser.parse_args().shrink)
