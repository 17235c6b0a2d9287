"""Small cohorts in memory whose genes are noise, for planting batches and replicates."""

import numpy as np
import pandas as pd

from genewinnow import Cohort


def noise(seed, patients=100, genes=300, risk=0.0):
    """Patients × genes, and a table of years and dead. `risk` is each patient's log hazard."""
    random, names = np.random.default_rng(seed), [f"s{number:03}" for number in range(patients)]
    values = pd.DataFrame(random.normal(8, 1, (patients, genes)), names).add_prefix("g")
    dies, leaves = random.exponential(5, patients) / np.exp(risk), random.uniform(1, 10, patients)
    return values, pd.DataFrame(
        {"years": np.minimum(dies, leaves).round(3), "dead": 1 * (dies < leaves)}, names
    )


def shifted(values, groups, size=0.7):
    """With a shift of its own for each group and gene."""
    codes = pd.factorize(np.asarray(groups))[0]
    return values + np.random.default_rng(1).normal(0, size, (codes.max() + 1, values.shape[1]))[codes]


def survival_cohort(values, clinical, **keys):
    return Cohort.from_frames(values, clinical, time="years", event="dead", **keys)


def class_cohort(values, clinical, **keys):
    return Cohort.from_frames(values, clinical.drop(columns="years"), label="dead", **keys)
