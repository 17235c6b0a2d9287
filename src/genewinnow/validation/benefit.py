"""The permutation test of the search for benefit: the same search on true and on reassigned arms."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from genewinnow.model.curve import Scale
from genewinnow.stats.interaction import benefit_z, reassign_arms
from genewinnow.stats.outcome import Outcome
from genewinnow.training.benefit import BenefitTraining


def reassigned(
    everyone: BenefitTraining, groups: np.ndarray, randoms: Mapping[int, np.random.Generator]
) -> dict[int, pd.Series]:
    """Each permutation's arms by sample, within `groups`, and as number 0 the true ones.

    The null is that the treatment has one effect in all. It is fitted to `everyone`; no judged model sees it.
    """
    patients = everyone.data.fold.patients
    has_arm = patients["sample"].isin(everyone.arms.treated.index).to_numpy()
    true, outcome = everyone.arms.treated[patients["sample"][has_arm]], Outcome.of(patients)[has_arm]
    shared = outcome, true.to_numpy(), everyone.known.loc[true.index].to_numpy(float).T, groups[has_arm]
    return {0: true} | {
        number: pd.Series(reassign_arms(*shared, random), true.index) for number, random in randoms.items()
    }


def fold_statistics(training: BenefitTraining, arms: Mapping[int, pd.Series]) -> dict[int, float]:
    """For each set of arms, the z of the interaction in the fold's test patients; NaN if there is none."""
    patients = training.data.fold.patients
    is_tested = ((patients["set"] == "test") & patients["sample"].isin(arms[0].index)).to_numpy()
    samples, outcome = patients["sample"][is_tested], Outcome.of(patients)[is_tested]
    found = dict.fromkeys(arms, math.nan)
    if outcome.event.any():
        tested, risk = training.data.searched.select(samples=samples), training.risk[samples].to_numpy()[None]
        for number, treated in arms.items():
            if model := training.model(treated):
                score = model.score(tested)
                found[number] = benefit_z(outcome, treated[samples].to_numpy(), Scale.of(score)(score), risk)
    return found
