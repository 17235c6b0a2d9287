"""Stores what the release makes of the two configs here. Run it where commit 0b32c41 is installed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
STORED = HERE / "stored"
KEPT = [
    *("model/*.json", "reference/*", "split/*.tsv", "winnow/pass*/counts.tsv", "winnow/kept.tsv"),
    *(
        "evaluate/predictions.tsv",
        "evaluate/metrics.tsv",
        "evaluate/repeats.tsv",
        "evaluate/permutations.tsv",
    ),
    *("external/*/predictions.tsv", "la/*/triplets.tsv"),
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


def contents(results):
    """Each result file, with a table's columns or a JSON object's keys."""
    found = {}
    for file in sorted(file for file in results.rglob("*") if file.is_file()):
        name = file.relative_to(results).as_posix()
        if name.startswith(("logs/", "simulated/", "normalised/", "qc/masks", "qc/pictures")) or "/." in name:
            continue
        content = json.loads(file.read_text()) if file.suffix == ".json" else None
        header = file.read_text().splitlines()[0].split("\t") if file.suffix == ".tsv" else []
        found[name] = list(content) if isinstance(content, dict) else header
    return found


def record(name, folder):
    for file in STORED.glob("simulated_*.tsv"):
        shutil.copy(file, folder)
    command = [sys.executable, "-m", "genewinnow", "run", "--cores=2", "--configfile", HERE / f"{name}.yaml"]
    subprocess.run(command, cwd=folder, check=True)
    results = folder / "results"
    for file in (file for pattern in KEPT for file in results.glob(pattern)):
        copy = STORED / name / file.relative_to(results)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    lines = [f" {json.dumps(file)}: {json.dumps(names)}" for file, names in contents(results).items()]
    (STORED / name / "contents.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for chip in pd.read_csv(results / "cohort/chips.tsv", sep="\t").head(4).itertuples():
        shutil.copy(folder / chip.file, STORED / name / f"{chip.sample}_{chip.chip_type}.CEL.gz")


if __name__ == "__main__":
    simulate_matrix("own", 80, 1)
    simulate_matrix("other", 30, 2)
    for config in ("chips", "matrix"):
        with TemporaryDirectory() as scratch:
            record(config, Path(scratch))
