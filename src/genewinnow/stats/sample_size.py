"""What a number of events can show, and how many patients a validation needs."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from genewinnow.stats.intervals import CV_WIDENING, Z
from genewinnow.stats.outcome import Outcome
from genewinnow.stats.permutation import LEVEL

POWER = 0.8
ONE_SIDED = float(ndtri(1 - LEVEL) + ndtri(POWER))  # standard errors, from no effect to one that shows
SHRINKAGE, USUAL_SLOPE = 0.9, 0.77  # Riley's criterion, for a model with a C-index near 0.7


class Reach(NamedTuple):
    c_index_margin: float  # half the width of its interval
    c_index: float  # the lowest true one that would show as a signal
    gene_ratio: float  # per SD, the lowest that would stand out among all features
    clinical_terms: int  # that a regression could carry


def reach(outcome: Outcome, features: int, is_cross_validated: bool) -> Reach:
    """By Hsieh and Lavori's (2000) formula for a ratio, and that of Riley et al. (2019) for the terms."""
    events = max(outcome.event.sum() * (1 if outcome.time is not None else 1 - outcome.event.mean()), 1)
    error = (CV_WIDENING if is_cross_validated else 1) / math.sqrt(12 * events)  # of a rank statistic
    ratio = math.exp((ndtri(1 - LEVEL / 2 / features) + ndtri(POWER)) / math.sqrt(events))
    explained = 1 - math.exp(-events * USUAL_SLOPE**2 / len(outcome))
    terms = len(outcome) * (SHRINKAGE - 1) * np.log1p(-explained / SHRINKAGE)
    return Reach(min(Z * error, 0.5), min(0.5 + ONE_SIDED * error, 1), ratio, int(terms))


def patients_for(error: float, patients: int, wanted: float) -> float:
    """How many give the standard error `wanted`, if so many `patients` gave `error`."""
    return math.ceil(patients * (error / wanted) ** 2) if wanted > 0 and error > 0 else math.nan
