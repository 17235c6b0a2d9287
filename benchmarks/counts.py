"""Reads and normalises simulated RNA-seq counts, beside pandas and PyDESeq2.

    python benchmarks/counts.py [--samples 1000 10000] [--peer-samples 1000] [--folder]

Each measurement has its own process, to know its peak memory. The full size writes 2 GB to TMPDIR.
"""

import argparse
import multiprocessing
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv

from harness import THREADS, print_table

GENES, FULL_SIZE = 60_000, 10_000
PLAIN = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")


def simulate(path, samples, as_folder):
    """As in real data, about half of the genes have hardly any reads."""
    random = np.random.default_rng(1)
    means, depths = 2 ** random.uniform(-6, 13, GENES), 2 ** random.normal(0, 0.5, samples)
    genes, names = pa.array(f"ENSG{n:011}.1" for n in range(GENES)), [f"S{n}" for n in range(samples)]

    def counts(rows, depth):
        size = 1 / (0.3 + 2 / np.maximum(means[rows], 1))
        return random.negative_binomial(size, size / (size + means[rows] * depth))

    if as_folder:
        path.mkdir()
        for name, depth in zip(names, depths, strict=True):
            csv.write_csv(
                pa.table([genes, counts(slice(None), depth)], ["", name]), path / f"{name}.txt", PLAIN
            )
        return
    with path.open("wb") as file:
        file.write("\t".join(["gene", *names]).encode() + b"\n")
        for rows in (slice(start, start + 2000) for start in range(0, GENES, 2000)):
            csv.write_csv(pa.table([genes[rows], *counts(rows, depths[:, None])], ["", *names]), file, PLAIN)


def ours(path):
    from genewinnow.config.chips import Chips
    from genewinnow.config.cohort import Source
    from genewinnow.data.sources.expression import read_expression
    from genewinnow.prepare.counts import CountsPreparer
    from genewinnow.prepare.preparer import Work

    yield
    counts, work = read_expression(Source(counts=str(path)), None).matrix, Work(path.parent, THREADS)
    yield
    features = CountsPreparer.fit(counts, list(counts.samples), Chips(), work).transform(counts, work)
    yield features.values[:100]


def peer(path):
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet

    yield
    if path.is_dir():
        files = sorted(path.iterdir())
        counts = pd.concat([pd.read_csv(f, sep="\t", index_col=0, names=[f.stem]) for f in files], axis=1)
    else:
        counts = pd.read_csv(path, sep="\t", index_col=0)
    yield
    counts = counts[(counts >= 10).mean(axis=1) >= 0.1].T
    samples = pd.DataFrame(index=counts.index)
    data = DeseqDataSet(counts=counts, metadata=samples, design="~1", n_cpus=THREADS, quiet=True)
    data.vst()
    values = data.layers["vst_counts"][:, :100]
    yield (values - values.mean(axis=0)).T


def measure(program, path, results):
    """Seconds to read, seconds to normalise, peak bytes, and the first genes' centred values."""
    times, values = zip(*((time.perf_counter(), value) for value in program(path)), strict=True)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(
        f"{program.__name__}: {usage.ru_utime + usage.ru_stime:.0f} CPU seconds in its own process",
        flush=True,
    )
    results.put((*np.diff(times), usage.ru_maxrss * 1024, values[-1]))


def apart(program, path):
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=measure, args=(program, path, results := context.Queue()))
    process.start()
    while results.empty() and process.is_alive():
        time.sleep(0.2)
    return results.get(timeout=10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[FULL_SIZE // 10, FULL_SIZE])
    parser.add_argument("--peer-samples", type=int, default=FULL_SIZE // 10, help="the most for the peer")
    parser.add_argument("--folder", action="store_true", help="a file for each sample, not one table")
    options, rows = parser.parse_args(), []
    for samples in options.samples:
        with TemporaryDirectory() as folder:
            simulate(path := Path(folder, "counts"), samples, options.folder)
            read, normalise, peak, values = apart(ours, path)
            rows.append([samples, "genewinnow", f"{read:.1f}", f"{normalise:.1f}", f"{peak / 1e9:.2f}", ""])
            if samples <= options.peer_samples:
                their_read, theirs, peak, expected = apart(peer, path)
                gap = np.abs(np.sort(values) - np.sort(expected)).max()  # a folder's order may differ
                remark = f"{(their_read + theirs) / (read + normalise):.1f}× as long; within {gap:.3f}"
                rows.append(
                    [
                        samples,
                        "pandas, PyDESeq2",
                        f"{their_read:.1f}",
                        f"{theirs:.1f}",
                        f"{peak / 1e9:.2f}",
                        remark,
                    ]
                )
    print(f"Simulated counts of {GENES:,} genes\n")
    print_table(["samples", "program", "read, s", "normalise, s", "peak, GB", "against ours"], rows)


if __name__ == "__main__":
    main()
