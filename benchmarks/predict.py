"""How long `genewinnow predict` takes for one patient, against importing pandas. The cohort is simulated."""

import logging
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genewinnow import Cohort, discover
from harness import print_table

PATIENTS, GENES, TRIES, TARGET = 60, 20_000, 5, 1.5
NAMINGS = {"symbols": "SIM{}", "Ensembl ids": "ENSG{:011}.5"}
PANDAS = "import pandas"


def write_case(naming, folder):
    random = np.random.default_rng(0)
    values = random.normal(random.uniform(5, 12, GENES), size=(PATIENTS, GENES)).round(3)
    expression = pd.DataFrame(values).rename(index="P{}".format, columns=naming.format)
    risk, age = values[:, :3].sum(axis=1) - values[:, :3].sum(axis=1).mean(), random.normal(60, 10, PATIENTS)
    times = random.exponential(6 * np.exp(-risk / 2))
    clinical = pd.DataFrame({"time": times.clip(max=10), "event": times < 10, "age": age}, expression.index)
    models = discover(
        Cohort.from_frames(expression, clinical, time="time", event="event", age="age"),
        progress=False,
        cv={"folds": 2},
        gp={"grid": [16, 16], "tile": 8, "generations": 2},
        models={"interactions": False},
        evaluate={"clinical": ["age"], "permutations": 0, "random_signatures": 19, "learning_curve": False},
    ).models
    for name in ("compact", "combined"):
        models[name].save(folder / f"{name}.json")
    patient = expression[:1].T.rename_axis("gene")
    patient.to_csv(folder / "all.tsv", sep="\t")
    patient.loc[models["compact"].inputs].to_csv(folder / "inputs.tsv", sep="\t")
    clinical[:1].rename_axis("sample").to_csv(folder / "clinical.tsv", sep="\t")


def cpu_seconds(arguments, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(naming):
    """The least of several tries, taken in turns."""
    predict = ["-m", "genewinnow", "predict"]
    commands = {
        PANDAS: ["-c", PANDAS],
        "compact, its inputs": [*predict, "compact.json", "inputs.tsv", "--at", "5"],
        "compact, all genes": [*predict, "compact.json", "all.tsv", "--at", "5"],
        "combined, all genes": [*predict, "combined.json", "all.tsv", "--at", "5", "--clinical=clinical.tsv"],
    }
    with TemporaryDirectory() as folder:
        write_case(naming, Path(folder))
        tries = [{name: cpu_seconds(own, folder) for name, own in commands.items()} for _ in range(TRIES)]
    return pd.DataFrame(tries).min()


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    rows = []
    for kind, naming in NAMINGS.items():
        seconds = measure(naming)
        rows += [(kind, name, f"{own:.2f}", f"{own / seconds[PANDAS]:.2f}") for name, own in seconds.items()]
    print_table(("genes named by", "command", "CPU s", f"ratio (at most {TARGET})"), rows)
