"""What a matrix's values say about their own scale."""

import numpy as np

LOOKED_AT = 2_000_000  # values; evenly spaced rows stand for the rest
HIGHEST_LOG = 30  # no logarithm of expression is above this
FEWEST_FEATURES = 10  # fewer say too little about a sample's scale
LOWEST_INTENSITY = 1.0  # so that a zero has a logarithm
LINEAR_PERCENTILE, LINEAR_ABOVE = 99, 50  # no scanner or sequencer reaches 2^50, and no PCR runs 50 cycles
FEWEST_FOR_DEPTH = 50  # genes
LOW_COUNTS = 30  # so many of the lowest counts stay whole through a rounded logarithm


def log2(intensities: np.ndarray) -> np.ndarray:
    return np.log2(np.maximum(intensities, LOWEST_INTENSITY), dtype=np.float64)


def looks_linear(values: np.ndarray) -> bool:
    """Whether values are intensities or counts, and not their logarithms or centred scores.

    Only values above 1 set the top, as any share of a matrix's genes may be silent.
    """
    if not ((values := some_rows(values)) > LINEAR_ABOVE).any():
        return False
    known = values[np.isfinite(values)]
    if not (expressed := known[known > LOWEST_INTENSITY]).size or np.percentile(known, 25) < 0:
        return False
    return bool(np.percentile(expressed, LINEAR_PERCENTILE, overwrite_input=True) > LINEAR_ABOVE)


def some_rows(values: np.ndarray, most: int = LOOKED_AT) -> np.ndarray:
    return np.asarray(values[:: max(1, values.size // most)])


def whole_share(values: np.ndarray) -> float:
    """Among the values above 0, as zeros are whole on any scale."""
    positive = values[values > 0]
    return float(np.mean(positive == np.rint(positive))) if positive.size else 1.0


def why_not_counts(values: np.ndarray) -> str | None:
    """Salmon's and RSEM's estimated counts have fractions, and pass."""
    if np.fmin.reduce(values, axis=None) < 0:
        return "some are negative"
    if not np.fmax.reduce(values, axis=None) > HIGHEST_LOG and whole_share(some_rows(values)) < 0.5:
        return f"most have fractions and none is above {HIGHEST_LOG}, as on a log scale"
    return None


def looks_like_counts(values: np.ndarray) -> bool:
    """Many whole numbers, none negative. Estimated counts are whole for the genes that share no reads."""
    seen = some_rows(values)
    return not (seen < 0).any() and bool((seen > HIGHEST_LOG).any()) and whole_share(seen) > 0.3


def looks_like_logged_counts(values: np.ndarray) -> bool:
    """Whether they are log2(count + 1), as Xena's. By chance, a tenth would be this near a whole count."""
    seen = some_rows(values)
    if (seen < 0).any() or (seen > HIGHEST_LOG).any():
        return False
    seen = some_rows(seen, LOOKED_AT // 10)  # every fold asks, and these are sorted
    for highest in (
        np.log2(LOW_COUNTS + 6.5),
        np.inf,
    ):  # the first spares most values
        logs = np.sort(seen[(seen > 1) & (seen < highest)])
        counts = np.exp2(logs[logs != np.rint(logs)], dtype=float)
        whole = np.rint(counts)
        if len(starts := np.flatnonzero(np.diff(whole, prepend=0))) >= LOW_COUNTS:
            near = np.add.reduceat(np.abs(counts - whole) < 0.05, starts) / np.diff(starts, append=len(whole))
            return bool(near[:LOW_COUNTS].mean() > 0.5)
    return False


def holds_counts(values: np.ndarray) -> bool:
    """Whether a matrix still has each sample's sequencing depth in it, and genes enough to tell it."""
    if len(values) < FEWEST_FOR_DEPTH:
        return False
    return looks_like_logged_counts(values) or (looks_like_counts(values) and looks_linear(values))


def looks_per_million(values: np.ndarray) -> bool:
    totals = np.nansum(values[:, :20], axis=0, dtype=float)
    return bool(np.allclose(totals, 1e6, rtol=0.01)) and whole_share(some_rows(values)) < 0.3


def logged_among_linear(seen: np.ndarray) -> np.ndarray | None:
    """Which samples are on a log scale, if some clearly are and the others clearly are not."""
    if len(seen) < FEWEST_FEATURES:
        return None
    tops = np.array([np.percentile(known, 99) if len(known := x[~np.isnan(x)]) else np.nan for x in seen.T])
    # A shallow library is low too, but its counts are whole.
    low = np.array([top < HIGHEST_LOG and whole_share(x) < 0.5 for top, x in zip(tops, seen.T, strict=True)])
    high = tops >= HIGHEST_LOG
    if not low.any() or not high.any() or np.percentile(tops[high], 5) < 3 * np.percentile(tops[low], 95):
        return None
    return low if np.median(tops[low]) > 0.2 * np.log2(np.median(tops[high])) else None
