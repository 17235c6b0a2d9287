"""EDDIE's six technical indicators, and its signal."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ROUNDING = 1e-12  # 104 is a rise of 4% from 100, whichever way the floats round


def history_needed(max_period: int) -> int:
    """MomMA averages a period's momentum over a period."""
    return 2 * max_period


def indicator_table(closes: np.ndarray, min_period: int, max_period: int) -> np.ndarray:
    """Indicators × periods × days, for the days after the first `history_needed`. No value looks ahead."""
    start = history_needed(max_period)
    today, table = closes[start:], []
    for period in range(min_period, max_period + 1):
        windows = sliding_window_view(closes[start - period : -1], period)  # the days before each day
        mean, highest, lowest = windows.mean(axis=1), windows.max(axis=1), windows.min(axis=1)
        momentum = closes[start - period :] - closes[start - 2 * period : -period]
        table.append(
            [
                (today - mean) / mean,
                (today - highest) / highest,
                (today - lowest) / lowest,
                windows.std(axis=1) / mean,
                momentum[period:],
                sliding_window_view(momentum[:-1], period).mean(axis=1),
            ]
        )
    return np.ascontiguousarray(np.swapaxes(table, 0, 1), np.float32)


def signals(closes: np.ndarray, rise_percent: float, horizon: int) -> np.ndarray:
    """For each day but the last `horizon`: whether a close within that many days is that much higher."""
    highest = sliding_window_view(closes[1:], horizon).max(axis=1)
    return highest / closes[:-horizon] >= 1 + rise_percent / 100 - ROUNDING
