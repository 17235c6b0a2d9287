"""The log-rank test of any number of groups, within strata, as R's `survdiff` gives it."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from genewinnow.stats.outcome import Outcome
from genewinnow.stats.risk_sets import share


def logrank_p(outcome: Outcome, groups: ArrayLike) -> float:
    """NaN if no event came while two groups were at risk. A competing event counts as a censoring."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    members, sets = (codes == np.arange(len(names))[:, None]).astype(float), outcome.risk_sets()
    at_risk = sets.sums(members)
    total = at_risk.sum(axis=0)
    shares, spread = at_risk / total, sets.events * share(total - sets.events, total - 1)
    excess = members @ outcome.event - shares @ sets.events
    sizes, axes = np.linalg.eigh(np.diag(shares @ spread) - (shares * spread) @ shares.T)
    if not (told := sizes > 1e-9).any():
        return math.nan
    return float(chdtrc(told.sum(), np.sum((excess @ axes[:, told]) ** 2 / sizes[told])))
