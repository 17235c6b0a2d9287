"""The arithmetic of RMA (Irizarry et al. 2003), with the choices that Bioconductor's affy makes."""

import numpy as np
from scipy import special

DENSITY_POINTS = 1 << 14
POLISHES, SETTLED = 10, 0.01  # at most so many sweeps, or until the residuals' sum changes by this share


def without_background(intensities: np.ndarray) -> np.ndarray:
    """The expected signal, if signal is exponential and background normal. It keeps the values' order.

    All NaN where the intensities have too few different values to estimate those.
    """
    values = intensities.astype(np.float64)
    level = _mode(values[values < _mode(values)])
    below = values[values < level] - level
    if below.size < 2:
        return np.full(values.shape, np.nan)
    spread = np.sqrt(2 * np.square(below).sum() / (below.size - 1))
    excess = (values - level - spread**2 / _mode(values[values > level] - level)) / spread
    # Normal density over distribution function, in a form that stays finite far below the background.
    return spread * (excess + np.sqrt(2 / np.pi) / special.erfcx(-excess / np.sqrt(2)))


def _mode(values: np.ndarray) -> float:
    """The peak of an Epanechnikov density. Its grid is coarse, so it must be affy's for equal results."""
    if values.size < 2 or values.min() == values.max():
        return np.nan
    deviation, quartiles = values.std(ddof=1), np.percentile(values, [25, 75])
    width = 0.9 * (min(deviation, np.ptp(quartiles) / 1.34) or deviation) * values.size**-0.2
    grid, step = np.linspace(values.min() - 7 * width, values.max() + 7 * width, DENSITY_POINTS, retstep=True)
    share, bins = np.modf((values - grid[0]) / step)
    left = bins.astype(np.intp)
    mass = np.bincount(left, 1 - share, DENSITY_POINTS + 1) + np.bincount(left + 1, share, DENSITY_POINTS + 1)
    reach = width * np.sqrt(5) / (np.ptp(grid) / (DENSITY_POINTS - 0.5))  # in steps
    kernel = 1 - np.square(np.arange(-int(reach), int(reach) + 1) / reach)
    spectrum = np.fft.rfft(mass[:-1], 2 * DENSITY_POINTS) * np.fft.rfft(kernel, 2 * DENSITY_POINTS)
    density = np.fft.irfft(spectrum)[int(reach) :][:DENSITY_POINTS]
    places = np.linspace(grid[0] + 4 * width, grid[-1] - 4 * width, DENSITY_POINTS)
    return places[np.interp(places, grid, density).argmax()]


def probe_effects(values: np.ndarray) -> np.ndarray:
    """Tukey's median polish of each probe set, in an array of probe sets × probes × chips.

    The last sweep is over chips, so a chip's expression is the median of its values less these effects.
    """
    effects, totals = np.zeros(values.shape[:2]), np.zeros(len(values))
    unsettled, residuals = np.arange(len(values)), values.copy()
    for _ in range(POLISHES):
        sweep = median(residuals, axis=2)
        residuals -= sweep[:, :, None]
        residuals -= median(residuals, axis=1)[:, None, :]
        effects[unsettled] += sweep
        previous, totals = totals, np.abs(residuals).sum(axis=(1, 2))
        moving = (totals > 0) & (np.abs(totals - previous) >= SETTLED * totals)
        unsettled, residuals, totals = unsettled[moving], residuals[moving], totals[moving]
    return effects - median(effects, axis=1)[:, None]


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Several times as quick as NumPy's on short rows."""
    ordered, size = np.sort(values, axis), values.shape[axis]
    return (ordered.take((size - 1) // 2, axis) + ordered.take(size // 2, axis)) / 2
