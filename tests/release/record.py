"""Stores what a release makes of the configs here: `python record.py COMMIT`, where that is installed."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
STORED = HERE / "stored"
CONFIGS = {"0b32c41": ["chips", "matrix"], "e0185cd": ["chips", "cv", "counts", "studies"]}
KEPT = [
    *("model/*.json", "reference/*.npy", "reference/*.json", "split/*.tsv"),
    *(f"evaluate/{name}" for name in ("verdict.json", "metrics.tsv", "predictions.tsv")),
    *("external/*/metrics.tsv", "external/*/summary.json"),
]


def simulate_matrix(name, patients, seed):
    random = np.random.default_rng(seed)
    values, ids = random.normal(size=(30, patients)), [f"{name}{number}" for number in range(patients)]
    death = random.exponential(8 * np.exp(values[1] - values[0]))
    last_seen = random.uniform(4, 14, patients)
    matrix = pd.DataFrame(2 ** (8 + values), [f"g{number}" for number in range(30)], ids).round().astype(int)
    matrix.to_csv(STORED / f"simulated_{name}.tsv", sep="\t", index_label="gene")
    clinical = {
        "id": ids,
        "years": np.minimum(death, last_seen).round(2),
        "died": (death <= last_seen) * 1,
        "age": random.integers(40, 80, patients),
        "grade": random.integers(1, 4, patients),
    }
    pd.DataFrame(clinical).to_csv(STORED / f"simulated_{name}_clinical.tsv", sep="\t", index=False)


def record(name, folder, target):
    for file in STORED.glob("simulated_*.tsv"):
        shutil.copy(file, folder)
    command = [sys.executable, "-m", "genewinnow", "run", "--cores=2", "--configfile", HERE / f"{name}.yaml"]
    subprocess.run(command, cwd=folder, check=True)
    results, more = folder / "results", ["evaluate/out_of_fold.tsv"] * (name == "cv")
    for file in (file for pattern in KEPT + more for file in results.glob(pattern)):
        copy = target / file.relative_to(results)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    for chip in pd.read_csv(results / "cohort/chips.tsv", sep="\t").head(4).itertuples():
        shutil.copy(folder / chip.file, target / f"{chip.sample}_{chip.chip_type}.CEL.gz")


if __name__ == "__main__":
    simulate_matrix("own", 80, 1)
    simulate_matrix("other", 30, 2)
    for config in CONFIGS[sys.argv[1]]:
        with TemporaryDirectory() as scratch:
            record(config, Path(scratch), STORED / sys.argv[1] / config)
