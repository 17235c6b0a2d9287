"""The simulated cohorts of evidence.py, as plain tables, so that any release can be tried on them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

GENES, MODULE, LEVEL = 200, 10, 8
HEAVY_CENSORING, USUAL_CENSORING, LIGHT_CENSORING = (1, 3), (1, 12), (5, 25)  # the years of follow-up


class Tables(NamedTuple):
    expression: pd.DataFrame  # samples × genes
    clinical: pd.DataFrame  # time, event and any further columns
    hazard: np.ndarray  # the true one, by year

    def part(self, rows: slice) -> "Tables":
        return Tables(self.expression.iloc[rows], self.clinical.iloc[rows], self.hazard[rows])


def tables(random, values, log_hazard, follow_up=USUAL_CENSORING, **columns):
    hazard = np.exp(log_hazard) / 5
    death, loss = random.exponential(1 / hazard), random.uniform(*follow_up, len(hazard))
    ids = pd.Index([f"p{number:04}" for number in range(len(hazard))], name="sample")
    outcomes = {"time": np.minimum(death, loss), "event": 1 * (death <= loss)}
    return Tables(
        pd.DataFrame(LEVEL + values, ids, [f"g{number}" for number in range(values.shape[1])]),
        pd.DataFrame(outcomes | columns, ids),
        hazard,
    )


def modules(seed, patients, of_module=0.0, of_grade=0.0, follow_up=USUAL_CENSORING):
    """One module of genes mirrors the grade, and another follows a factor of its own."""
    random = np.random.default_rng(seed)
    grade, factor = random.integers(1, 4, patients), random.normal(size=patients)
    values = random.normal(size=(patients, GENES))
    values[:, :MODULE] += grade[:, None] - 2
    values[:, MODULE : 2 * MODULE] += 0.8 * factor[:, None]
    columns = {"grade": np.array(["I", "II", "III"])[grade - 1]} if of_grade else {}
    return tables(random, values, of_grade * (grade - 2) + of_module * factor, follow_up, **columns)


def noise(seed):
    return modules(seed, 60)


def replicates(seed):
    """Half the patients of `noise` are measured again under new ids, at a correlation of 0.6 to 0.95."""
    (expression, clinical, hazard), random = noise(seed), np.random.default_rng([seed, 1])
    again, alike = random.permutation(len(hazard))[: len(hazard) // 2], random.uniform(0.6, 0.95)
    copies = alike * (expression.iloc[again] - LEVEL)
    copies += LEVEL + np.sqrt(1 - alike**2) * random.normal(size=copies.shape)
    ids = pd.Index([f"p{number:04}" for number in range(len(hazard) + len(again))], name="sample")
    return Tables(
        pd.concat([expression, copies]).set_axis(ids),
        pd.concat([clinical, clinical.iloc[again]]).set_axis(ids),
        np.append(hazard, hazard[again]),
    )


def batch(seed, patients=60):
    """Three sites shift a quarter of the genes, and each doubles the hazard of the one before."""
    random = np.random.default_rng([seed, 2])
    site, values = random.integers(3, size=patients), random.normal(size=(patients, GENES))
    values[:, : GENES // 4] += random.normal(size=(3, GENES // 4))[site]
    return tables(random, values, 0.7 * (site - 1), site=np.array(list("ABC"))[site])


def weak_genes(seed, patients, genes, effect, follow_up):
    """So many independent genes among 2,000 have that log hazard ratio each."""
    random = np.random.default_rng([seed, 3])
    values = random.normal(size=(patients, 2000))
    return tables(random, values, effect * values[:, :genes].sum(axis=1), follow_up)


# A cohort with a grade is asked whether the genes add to it, and any other whether there is a signal.
CASES = {
    "noise": noise,
    "replicates": replicates,
    "batch": batch,
    "mirror": lambda seed: modules(seed, 100, of_grade=0.9),
    "signal": lambda seed: modules(seed, 100, of_module=0.55),
    "beside": lambda seed: modules(seed, 100, of_module=0.65, of_grade=0.9),
}
