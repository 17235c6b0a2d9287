"""Outcome limits and a horizon that fit a cohort's follow-up."""

import pandas as pd

ROUND_YEARS = (0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10)
STILL_AT_RISK = 0.2  # with a smaller share of the patients, a survival estimate is unsteady


def fitting_horizon(time: pd.Series, event: pd.Series) -> float:
    """The longest round time with enough patients at risk: 5 years at most, unless most events come later."""
    longest = 10 if time[event == 1].median() > 5 else 5
    followed = [years for years in ROUND_YEARS if years <= longest and (time > years).mean() >= STILL_AT_RISK]
    return max(followed, default=ROUND_YEARS[0])


def fitting_limit(time: pd.Series, event: pd.Series) -> float:
    """The round time that makes the smaller of the poor and the good class largest."""

    def smaller_class(years: float) -> int:
        return min(((event == 1) & (time <= years)).sum(), ((event == 0) & (time >= years)).sum())

    return max(reversed(ROUND_YEARS), key=smaller_class)
