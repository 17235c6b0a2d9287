"""Small simulated cohorts, and their preparation in one process."""

import numpy as np
import pandas as pd

from genewinnow.config.chips import Chips
from genewinnow.config.cohort import Source
from genewinnow.data.load import load_cohort
from genewinnow.prepare.kinds import fit_preparer
from genewinnow.prepare.preparer import Work
from support.chip_files import write_chips

SHAPE = (24, 30)
SAMPLES = ["007", "NA", "P 1", "P2", "P3", "P4", "P5", "P6"]
TRAINING = SAMPLES[:5]


def random_chips(seed, samples=SAMPLES):
    """Chips that share their probes' brightness. The first has a bright blotch at x 5 to 19, y 3 to 17."""
    levels = np.random.default_rng(0).uniform(6, 11, SHAPE)
    chips = levels + np.random.default_rng(seed).normal(0, 0.2, (len(samples), *SHAPE))
    chips[0, 3:18, 5:20] += 1
    return dict(zip(samples, np.float32(2**chips).round(1), strict=True))


def write_pairs(folder, seed=1, samples=SAMPLES):
    """A folder that holds A/SAMPLE.CEL and B/SAMPLE.CEL."""
    for number, side in enumerate("AB"):
        write_chips(folder / side, random_chips(10 * seed + number, samples), f"Tiny-{side}")
    return folder


def prepared(outdir, source, training, threads=1, **rules):
    """The preparer, and everyone's features."""
    cohort, work = load_cohort(Source(**source), outdir / "cohort", outdir / "cache"), Work(outdir, threads)
    preparer = fit_preparer(cohort, training, Chips(**rules), work)
    return preparer, preparer.transform(cohort.measurements, work)


def chip_run(outdir, chips, training=TRAINING, threads=1, **rules):
    return prepared(outdir, {"chips": str(chips)}, training, threads, **rules)


def random_matrix(seed, prefix="s", samples=30, features=80):
    levels = np.random.default_rng(0).uniform(6, 11, (features, 1))
    values = (levels + np.random.default_rng(seed).normal(0, 0.5, (features, samples))).round(4)
    names = [f"{prefix}{number}" for number in range(samples)]
    return pd.DataFrame(values, pd.Index([f"g{number}" for number in range(features)], name="id"), names)


def matrix_run(outdir, table, training):
    outdir.mkdir(exist_ok=True)
    table.to_csv(outdir / "matrix.tsv", sep="\t")
    return prepared(outdir, {"matrix": str(outdir / "matrix.tsv")}, training)
