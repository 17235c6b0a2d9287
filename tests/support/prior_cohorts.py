"""Simulated cohorts of independent genes, in all of which the same first few are harmful."""

import numpy as np
import pandas as pd

COLUMNS = {"time": "years", "event": "dead"}


def frames(seed, patients, genes, harmful=3):
    random, ids = np.random.default_rng(seed), [f"s{seed}_{number}" for number in range(patients)]
    values = random.normal(size=(patients, genes))
    death = random.exponential(4 * np.exp(-values[:, :harmful].sum(axis=1) / harmful**0.5))
    last = random.uniform(3, 10, patients)
    clinical = pd.DataFrame({"years": np.minimum(death, last).round(4), "dead": (death <= last) * 1}, ids)
    return pd.DataFrame(8 + values, ids).round(3).add_prefix("g"), clinical
