"""Reading and normalising real HG-U133A chips, against R's affyio, preprocessCore and affy. Needs Rscript."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genewinnow.prepare.chips.average import average_chip, read_sized
from genewinnow.prepare.chips.frozen_rma import FrozenRma, fit_rma
from genewinnow.prepare.chips.quantiles import AverageChip
from genewinnow.prepare.chips.reference import Reference
from genewinnow.prepare.chips.streaming import in_order
from harness import THREADS, best_seconds, print_table, real_data

SHAPE, TRIM, REPEATS = (712, 712), 0.2, 3
TOLERANCE = 1e-5  # in log2 units: ours are float32, and R's are doubles
RMA_TOLERANCE = 1e-3
RMA_COPIES = 15  # copies of each chip, to reach a cohort's size
WORK = {"saved": "read, and normalise to a saved average", "own": "the same, building the average first"}


def deviations(files: list[Path], values: np.ndarray) -> list[np.ndarray]:
    average = AverageChip(values)
    return list(in_order(lambda file: average.deviations(read_sized(file, SHAPE)), files, THREADS))


def compare_rma(chips: list[Path], scratch: Path) -> None:
    """Ours fits, and then reads every chip again to summarise it alone, as each fold does."""
    layout = real_data() / "annotation" / "hgu133ahsentrezgcdf.rda"
    files = [scratch / f"{copy}_{chip.name}" for copy in range(RMA_COPIES) for chip in chips]
    for file, chip in zip(files, chips * RMA_COPIES, strict=True):
        file.symlink_to(chip.resolve())
    command = ["Rscript", Path(__file__).with_name("rma.R"), scratch / "affy.tsv", layout, *files]
    theirs = float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    started = time.perf_counter()
    fit_rma({"A": files}, {"A": SHAPE}, {"A": layout}, "", scratch / "rma", THREADS)
    frozen = FrozenRma.open(Reference.open(scratch / "rma"), "A")
    ours = list(in_order(lambda file: frozen.expression(read_sized(file, SHAPE)), files, THREADS))
    seconds = time.perf_counter() - started
    difference = np.abs(pd.read_table(scratch / "affy.tsv").loc[frozen.features].to_numpy().T - ours).max()
    assert difference < RMA_TOLERANCE, difference
    row = [f"{theirs:.1f}", f"{seconds:.1f}", f"{theirs / seconds:.1f} ×", f"{difference:.1e}"]
    header = [
        "affy, 1 thread (s)",
        f"genewinnow, {THREADS} threads (s)",
        "ratio",
        "largest difference (log2)",
    ]
    print_table(
        ["RMA", *header],
        [[f"{len(files)} chips, {len(frozen.features):,} probe sets", *row]],
    )


def compare_probes(files: list[Path]) -> None:
    rows = []
    with TemporaryDirectory() as scratch:
        command = ["Rscript", Path(__file__).with_suffix(".R"), scratch, str(THREADS), str(REPEATS), *files]
        peer_seconds = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
        saved = average_chip(files, SHAPE, TRIM, Path(scratch), THREADS)
        ours = {
            "saved": lambda: deviations(files, saved),
            "own": lambda: deviations(files, average_chip(files, SHAPE, TRIM, Path(scratch), THREADS)),
        }
        for (name, work), theirs in zip(ours.items(), map(float, peer_seconds), strict=True):
            difference = np.abs(np.ravel(work()) - np.fromfile(Path(scratch, name))).max()
            seconds = best_seconds(work, REPEATS)
            assert difference < TOLERANCE, difference
            times = [f"{theirs:.2f}", f"{seconds:.2f}", f"{theirs / seconds:.1f} ×"]
            rows.append([WORK[name], *times, f"{difference:.1e}"])
    work = f"{len(files)} gzipped text HG-U133A chips, {THREADS} threads"
    peers = ["affyio + preprocessCore (s)", "genewinnow (s)", "ratio"]
    print_table([work, *peers, "largest difference (log2)"], rows)


if __name__ == "__main__":
    CHIPS = sorted((real_data() / "chips" / "hgu133a").glob("*.CEL.gz"))
    compare_probes(CHIPS)
    with TemporaryDirectory() as folder:
        compare_rma(CHIPS, Path(folder))
