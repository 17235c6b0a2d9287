"""A simulated randomised trial, in which some genes decide the prognosis and others the benefit."""

import numpy as np
import pandas as pd

PREDICTIVE, PROGNOSTIC = ["g0", "g1", "g2"], ["g3", "g4", "g5"]


def simulate_trial(
    patients: int, genes: int, seed: int, interaction: float = 0.0, crossing: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Expression, and a clinical table of time, event and arm. The genes are independent.

    A deviation of a prognostic gene adds 0.5 to the log hazard, and the treatment takes 0.5 off. One of a
    predictive gene takes a further `interaction` off the treated. With `crossing` it takes off half of that,
    and adds half to the controls, so that the gene does not look prognostic in both arms together.
    """
    random, samples = np.random.default_rng(seed), [f"p{number}" for number in range(patients)]
    values, treated = random.normal(size=(patients, genes)), random.permutation(patients) % 2
    risk = 0.5 * values[:, 3:6].sum(axis=1) - 0.5 * treated
    risk -= interaction * values[:, :3].sum(axis=1) * (treated - crossing / 2)
    death, loss = random.exponential(6 * np.exp(-risk)), random.uniform(3, 12, patients)
    clinical = {"time": np.minimum(death, loss).round(4), "event": 1 * (death <= loss)}
    return (
        pd.DataFrame((8 + values).round(3), samples, [f"g{number}" for number in range(genes)]),
        pd.DataFrame(clinical | {"arm": np.where(treated, "drug", "placebo")}, samples),
    )
