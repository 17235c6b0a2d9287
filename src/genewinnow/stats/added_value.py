"""Whether a score tells more than another model, and than the genes that it was fitted to."""

import numpy as np

from genewinnow.stats.enrichment import standardised
from genewinnow.stats.likelihood import score_test
from genewinnow.stats.outcome import Outcome

MOST_COMPONENTS = 0.25  # for each patient; each takes a degree of freedom from the test


def components(genes: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the genes (× patients), or their leading principal components if many."""
    _, sizes, axes = np.linalg.svd(standardised(genes, stratum), full_matrices=False)
    return axes[sizes > 1e-6][: int(MOST_COMPONENTS * len(stratum))]


def adds_beyond(outcome: Outcome, scores: np.ndarray, spanned: np.ndarray) -> float:
    """The score test, as a z, of the first of two `scores`, less what `spanned` explains, beside the second.

    Weights fitted to a list are noisy, so beside them alone another noisy fit of the same genes would add.
    """
    ours = standardised(scores[:1], outcome.stratum)[0]
    return score_test(outcome, scores[1:], ours - (spanned @ ours) @ spanned)
