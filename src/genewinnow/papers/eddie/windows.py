"""Cuts a price series into history, training days, a gap, test days, and the days that judge them."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from genewinnow.config.eddie import Eddie
from genewinnow.errors import GenewinnowError
from genewinnow.formats.prices import Prices
from genewinnow.papers.eddie.engine import Days
from genewinnow.papers.eddie.indicators import history_needed, indicator_table, signals


@dataclass(frozen=True)
class Window:
    dates: np.ndarray
    closes: np.ndarray
    days: Days


def days_needed(settings: Eddie) -> int:
    history = history_needed(settings.max_period)
    return history + settings.training_days + settings.test_days + 2 * settings.horizon


def cut_windows(prices: Prices, settings: Eddie) -> dict[str, Window]:
    """`train` and `test`, as late in the series as they fit. Training reads no price of a test day."""
    if settings.min_period > settings.max_period:
        raise GenewinnowError("eddie.min_period is above eddie.max_period. Swap them.")
    end = _usable_days(prices, settings)
    test_start = end - settings.horizon - settings.test_days
    train_start = test_start - settings.horizon - settings.training_days
    train = _window(prices, train_start, settings.training_days, settings)
    if (positives := int(train.days.signals.sum())) in (0, len(train.dates)):
        raise GenewinnowError(
            f"{prices.source}: {positives:,} of the {len(train.dates):,} training days are followed by a "
            f"rise of {settings.rise_percent}% within {settings.horizon} days, so there is nothing to "
            "learn. Change eddie.rise_percent or eddie.horizon."
        )
    return {"train": train, "test": _window(prices, test_start, settings.test_days, settings)}


def _usable_days(prices: Prices, settings: Eddie) -> int:
    last_date, usable = settings.last_date, len(prices.dates)
    if last_date is not None:
        try:
            usable = int(np.sum(prices.dates <= np.datetime64(date.fromisoformat(str(last_date)))))
        except ValueError:
            raise GenewinnowError(f"eddie.last_date is '{last_date}'. Write it as 2015-12-31.") from None
    if usable < days_needed(settings):
        raise GenewinnowError(
            f"{prices.source} has {usable} days of prices{' up to eddie.last_date' * bool(last_date)}, and "
            f"{days_needed(settings)} are needed: {history_needed(settings.max_period)} of history (twice "
            f"eddie.max_period), {settings.training_days} eddie.training_days, {settings.test_days} "
            f"eddie.test_days, and {settings.horizon} (eddie.horizon) after each of those two. "
            "Lower these settings, or give a longer series."
        )
    return usable


def _window(prices: Prices, start: int, length: int, settings: Eddie) -> Window:
    end, periods = start + length, (settings.min_period, settings.max_period)
    indicators = indicator_table(prices.closes[start - history_needed(periods[1]) : end], *periods)
    rises = signals(prices.closes[start : end + settings.horizon], settings.rise_percent, settings.horizon)
    return Window(prices.dates[start:end], prices.closes[start:end], Days(indicators, rises, periods[0]))
