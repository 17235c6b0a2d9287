"""Writes the manual's simulated studies, and what goes with them: python docs/simulate_studies.py FOLDER

The hazard rises with age and with a hidden trait that GENE1 to GENE6 follow. All else is noise.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

GENES = pd.Index([f"GENE{number}" for number in range(1, 301)], name="gene")
PLANTED = 6
PATIENTS = {"a": 90, "b": 70, "c": 60}
NEW_PATIENTS = 3


def study(name: str, size: int, random: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each study has its own platform: a level for each gene, and a scale."""
    ids = pd.Index([f"SIMULATED-{name.upper()}{number}" for number in range(1, size + 1)], name="id")
    trait, age = random.normal(size=size), random.normal(60, 10, size).round()
    values = random.normal(size=(len(GENES), size))
    values[:PLANTED] += trait
    values = random.normal(8, 1, (len(GENES), 1)) + random.uniform(0.6, 1.2) * values
    death = random.exponential(4 * np.exp(-0.9 * trait - 0.03 * (age - 60)))
    last_contact = random.uniform(3, 12, size)
    outcomes = {"time": np.minimum(death, last_contact).round(3), "event": (death <= last_contact) * 1}
    clinical = outcomes | {"age": age, "stage": np.resize(["I", "II", "III"], size)}
    return pd.DataFrame(values.round(3), GENES, ids), pd.DataFrame(clinical, ids)


if __name__ == "__main__":
    folder, random = Path(sys.argv[1]), np.random.default_rng(1)
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in PATIENTS.items():
        values, patients = study(name, size + NEW_PATIENTS * (name == "a"), random)
        values.iloc[:, :size].to_csv(folder / f"{name}.tsv.gz", sep="\t")
        patients.iloc[:size].to_csv(folder / f"{name}.csv")
        if name == "a":
            values.iloc[:, size:].to_csv(folder / "new_patients.tsv", sep="\t")
            patients.iloc[size:][["age", "stage"]].to_csv(folder / "new_patients.csv")
    sets = {"PLANTED": GENES[:PLANTED], "NOISE": GENES[-20:]}
    lines = ["\t".join([name, "simulated", *genes]) + "\n" for name, genes in sets.items()]
    (folder / "sets.gmt").write_text("".join(lines))
