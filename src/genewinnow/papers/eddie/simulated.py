"""Stand-in prices for the offline demo."""

import numpy as np

from genewinnow.formats.prices import Prices

DAILY_NOISE, CYCLE_HEIGHT, CYCLE_DAYS = 0.01, 0.06, 90


def simulate_prices(days: int, seed: int) -> Prices:
    """A random walk with a planted cycle. Unlike a real market, it has something to find."""
    walk = np.random.default_rng(seed).normal(0, DAILY_NOISE, days).cumsum()
    cycle = CYCLE_HEIGHT * np.sin(2 * np.pi * np.arange(days) / CYCLE_DAYS)
    dates = np.busday_offset(np.datetime64("2010-01-04"), np.arange(days))
    return Prices(dates, np.round(100 * np.exp(walk + cycle), 4), "Simulated data", "simulated close")
