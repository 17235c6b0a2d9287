"""Small cohorts for the tests of evaluation."""

import numpy as np
import pandas as pd

from genewinnow.data.matrix import FeatureMatrix


def known_to_r():
    """Sixty patients with ties in time and score. R 4's survival 3.5 gave the expected values, from:

    i <- 1:60; time <- (i*37) %% 23 + 1; event <- (i*7) %% 5 < 3; age <- 40 + (i*11) %% 31
    other <- (i*13) %% 17; score <- (i*5) %% 13 - time %/% 3; high <- score > 2; w <- 1 + (i %% 3 == 0)
    """
    i = np.arange(1, 61)
    time = (i * 37) % 23 + 1.0
    score = (i * 5) % 13 - time // 3
    return pd.DataFrame(
        {
            "sample": [f"{number:03}" for number in i],
            "time": time,
            "event": ((i * 7) % 5 < 3).astype(float),
            "age": 40.0 + (i * 11) % 31,
            "other": (i * 13) % 17.0,
            "score": score,
            "risk": np.where(score > 2, "high", "low"),
            "weight": 1.0 + (i % 3 == 0),
        }
    )


def split_of(log_hazard, generator):
    """Outcomes drawn from the hazards, labelled by the paper's rule, and split in turn."""
    count = len(log_hazard)
    death, loss = generator.exponential(20 * np.exp(-log_hazard)), generator.uniform(4, 25, count)
    time, event = np.minimum(death, loss).round(2), death <= loss
    label = np.select([event & (time <= 6), ~event & (time >= 9.8)], [1.0, 0.0], np.nan)
    split = pd.DataFrame(
        {"sample": [f"{n:03}" for n in range(count)], "label": label, "time": time, "event": event * 1.0}
    )
    place = split.groupby("label").cumcount()
    return split.assign(set=np.select([place % 2 == 0, place % 2 == 1], ["train", "verify"], "excluded"))


def cohort(features=200, patients=160, effect=0.0, seed=0):
    """A matrix in which the first feature has that effect on the log hazard, and its split."""
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(features, patients)).astype(np.float32)
    split = split_of(effect * values[0], generator)
    return FeatureMatrix(
        values, pd.Index([f"g{n}" for n in range(features)]), pd.Index(split["sample"])
    ), split


def predictions_of(split, score, model="m"):
    risk = np.select([score > 0, score <= 0], ["high", "low"], "undefined")
    scaled = np.nan_to_num(score).clip(-3, 3)
    table = pd.DataFrame({"sample": split["sample"], "model": model, "score": score, "risk": risk})
    return table.assign(survival_6=np.exp(-0.3 * np.exp(scaled)), scaled_score=scaled)
