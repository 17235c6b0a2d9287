"""The problems: the sextic, a user's table, or a simulated stand-in. Held-out rows shape no program."""

import logging
import math
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.config.lgp import Lgp
from genewinnow.errors import GenewinnowError
from genewinnow.formats.tables.reader import listed, to_numbers
from genewinnow.papers.lgp.engine import Cases
from genewinnow.papers.lgp.table import read_examples

log = logging.getLogger(__name__)

SEXTIC_CASES = 50
LARGEST_VALUE = float(np.finfo(np.float32).max)
ECOLI_CLASS_SIZES, ECOLI_INPUTS = (143, 77, 52, 35, 20, 5, 2, 2), 7


@dataclass(frozen=True)
class Problem:
    name: str
    input_names: list[str]
    class_names: list[str]  # empty in regression
    train: Cases
    held_out: Cases
    simulated: bool = False


def load_problem(name: str, file: Path | None, settings: Lgp, seed: int) -> Problem:
    """`sextic`, `classification` or `regression`. Classification without a `file` is simulated."""
    if name == "sextic":
        return sextic(settings.tolerance)
    if file is None:
        inputs, targets = simulated_examples(seed)
    else:
        key = "class_column" if name == "classification" else "value_column"
        ignored, header = settings.ignore_columns, settings.header
        inputs, targets = read_examples(file, getattr(settings, key), f"lgp.{key}", ignored, header)
    class_names, values = _classes(targets) if name == "classification" else ([], to_numbers(targets))
    inputs, values = inputs[values.notna()], values.dropna()
    for column in (*(inputs[label] for label in inputs.columns[inputs.abs().max() > LARGEST_VALUE]), values):
        for position in np.flatnonzero(column.abs() > LARGEST_VALUE)[:1]:
            raise GenewinnowError(
                f"{file}, line {column.index[position]}: '{column.name}' exceeds 3.4e38. Rescale it."
            )

    strata = values.to_numpy() if class_names else np.zeros(len(values))
    training = training_rows(strata, settings.train_fraction, seed)
    if missing := int(inputs.isna().sum().sum()):
        log.warning("%s: %d missing inputs take their column's median in the training rows", file, missing)
        inputs = inputs.fillna(inputs[training].median()).fillna(0)
    parts = (
        Cases(_floats(inputs[rows].T), _floats(values[rows]), len(class_names), settings.tolerance)
        for rows in (training, ~training)
    )
    return Problem(name, list(inputs.columns), class_names, next(parts), next(parts), file is None)


def sextic(tolerance: float = 0.01) -> Problem:
    """Trains on even points from 0 to 1, and holds out the points halfway between them."""
    x = np.linspace(0, 1, 2 * SEXTIC_CASES - 1)
    y = x**6 - 2 * x**4 + x**2
    train, held_out = (Cases(_floats(x[None, at::2]), _floats(y[at::2]), 0, tolerance) for at in (0, 1))
    return Problem("sextic", ["x"], [], train, held_out)


def simulated_examples(seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """As many rows, inputs and members of each class as Ecoli has: a normal cloud for each class."""
    random = np.random.default_rng([seed, 1])
    labels = np.repeat(np.arange(len(ECOLI_CLASS_SIZES)), ECOLI_CLASS_SIZES)
    centres = random.uniform(0.2, 0.8, (len(ECOLI_CLASS_SIZES), ECOLI_INPUTS))
    inputs = random.normal(centres[labels], 0.1).clip(0, 1).round(2)
    names = [f"simulated {number + 1}" for number in range(ECOLI_INPUTS)]
    return pd.DataFrame(inputs, columns=names), pd.Series([f"class {label + 1}" for label in labels])


def training_rows(strata: np.ndarray, fraction: float, seed: int) -> np.ndarray:
    """That share of each stratum, with halves rounded down: the paper's 251 of Ecoli's 336 rows."""
    order = np.random.default_rng(seed).permutation(len(strata))
    training = np.zeros(len(strata), bool)
    for stratum in np.unique(strata):
        members = order[strata[order] == stratum]
        training[members[: max(1, math.ceil(fraction * len(members) - 0.5))]] = True
    return training


def _classes(targets: pd.Series) -> tuple[list[str], pd.Series]:
    """Numbered in the order of their names, so that the order of the rows does not matter."""
    names = sorted(targets.unique())
    if len(names) < 2 or len(names) > max(len(targets) / 2, 2):
        raise GenewinnowError(
            f"{targets.attrs.get('source')}: the {len(targets)} rows of '{targets.name}' hold "
            f"{len(names)} distinct classes ({listed(names, 4)}). "
            "Set lgp.class_column to the column of classes, or use lgp.regression to predict a number."
        )
    spellings = pd.Series(names).str.normalize("NFKC").str.casefold().str.rstrip(".")
    if alike := list(compress(names, spellings.duplicated(keep=False))):
        log.warning("The classes %s look alike, but count apart. Spell each class one way.", listed(alike))
    return names, targets.map({name: number for number, name in enumerate(names)})


def _floats(values: Any) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)
