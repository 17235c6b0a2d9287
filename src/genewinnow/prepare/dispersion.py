"""How the variance of counts grows with their mean, and the transform that evens it out.

After Anders and Huber (2010) and Love, Huber and Anders (2014), as DESeq2's `vst` does it with no design.
"""

from typing import NamedTuple

import numpy as np

TREND_GENES, TREND_MEAN = 1000, 5  # the trend is fitted to this many genes above this mean count
SMALLEST = 1e-6  # a gene with less dispersion says nothing about the trend
HALVINGS = 16  # of the range of a log dispersion: good to 0.02%


class Trend(NamedTuple):
    """The dispersion at a mean count m is `dispersion + extra_poisson / m`."""

    dispersion: float
    extra_poisson: float

    def stabilised(self, normalised: np.ndarray) -> np.ndarray:
        """Close to log2 for large counts."""
        root = np.sqrt(normalised * (self.dispersion / (1 + self.extra_poisson)))
        return np.arcsinh(root) * (2 / np.log(2)) + np.log2((1 + self.extra_poisson) / (4 * self.dispersion))


def trend_genes(means: np.ndarray) -> np.ndarray:
    """Positions of genes that are evenly spread over the ranks of the means."""
    high = np.flatnonzero(means > TREND_MEAN)
    if len(high) < TREND_GENES:
        return np.arange(len(means))
    return high[np.argsort(means[high], kind="stable")][
        np.rint(np.linspace(1, len(high), TREND_GENES)).astype(int) - 1
    ]


def gene_dispersions(counts: np.ndarray, size_factors: np.ndarray) -> np.ndarray:
    """The maximum of each row's Cox-Reid adjusted negative binomial likelihood, found by bisection."""
    expected = np.maximum((counts / size_factors).mean(axis=1)[:, None] * size_factors, 0.5)
    low = np.full((len(counts), 1), np.log(SMALLEST / 2))
    width = np.log(max(10, counts.shape[1])) - np.log(SMALLEST / 2)
    for _ in range(HALVINGS):
        width /= 2
        low += width * (_slope(counts, expected, np.exp(low + width)) > 0)[:, None]
    return np.exp(low[:, 0] + width / 2)


def _slope(counts: np.ndarray, expected: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    from scipy.special import digamma  # slow to import, and scoring needs only the Trend

    size, inflation = 1 / dispersion, 1 + dispersion * expected
    terms = digamma(size) - digamma(counts + size) + np.log(inflation)
    terms += dispersion * (counts - expected) / inflation
    weights = expected / inflation
    return terms.sum(axis=1) * size[:, 0] ** 2 + (weights**2).sum(axis=1) / weights.sum(axis=1) / 2


def fit_trend(means: np.ndarray, dispersions: np.ndarray) -> Trend:
    """A gamma regression on 1 / mean, repeated without its outliers. Neither term may be negative."""
    from scipy.optimize import nnls

    usable = dispersions > SMALLEST
    design, seen = np.column_stack([np.ones(usable.sum()), 1 / means[usable]]), dispersions[usable]
    terms = np.array([0.1, 1])
    for _ in range(11):
        ratios, before = seen / (design @ terms), terms
        typical = (ratios > 1e-4) & (ratios < 15)
        if not typical.any():
            return Trend(float(max(dispersions.mean(), SMALLEST)), 0.0)
        for _ in range(25):
            weights = 1 / (design[typical] @ terms)
            terms = np.maximum(
                nnls(design[typical] * weights[:, None], seen[typical] * weights)[0], [SMALLEST, 0]
            )
        if np.allclose(terms, before, rtol=1e-3):
            break
    return Trend(*map(float, terms))
