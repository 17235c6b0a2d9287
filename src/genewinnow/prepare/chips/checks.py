"""Whether a chip is sound, judged against the average chip alone. So new chips get the same checks."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genewinnow.data.cohort import ChipSet
from genewinnow.formats.tables.reader import listed
from genewinnow.prepare.chips import blemishes
from genewinnow.prepare.chips.average import read_sized
from genewinnow.prepare.chips.reference import Reference
from genewinnow.prepare.chips.streaming import in_order
from genewinnow.progress import progress

NOISE, UNLIKE = 0.6, 0.8  # correlations with the average chip; sound chips reach 0.9 even across protocols
USUAL_CORRELATION = 0.95
MOST_STRONG, MOST_FAINT = 0.002, 0.05  # shares of a chip that blemishes may cover
ABOVE_USUAL = 3  # times the typical chip's share
SPOILT_PROBES = 1 / 3  # of a probe set: its median withstands fewer
SPOILT_INPUTS = 0.01  # of a model's: among thousands, a few always lie under some speck
NAMED = 5
DEAD = "It looks like noise"
CELL_COLUMNS = ["feature", "chip_type", "x", "y"]


class Blemishes(NamedTuple):
    faint: float  # the share of the chip, with the strong ones
    strong: float
    score: float  # the root mean square of the chip's levels, with 0 outside the blemishes


SPOTLESS = Blemishes(0, 0, 0)


def correlation(deviations: np.ndarray, average: np.ndarray) -> float:
    """Between the normalised chip and the average one; 0 if either is blank."""
    values = (average + deviations).ravel()
    return (
        float(np.corrcoef(values, average.ravel())[0, 1]) if np.ptp(values) > 1e-4 < np.ptp(average) else 0.0
    )


def measure_blemishes(levels: np.ndarray) -> Blemishes:
    faint, strong = (blemishes.blemished(levels, limit) for limit in (blemishes.FAINT, blemishes.STRONG))
    return Blemishes(float(faint.mean()), float(strong.mean()), float(np.sqrt(np.mean(levels**2 * faint))))


def fault(
    correlation: float,
    own: Blemishes,
    usual: Blemishes = SPOTLESS,
    usual_correlation: float = USUAL_CORRELATION,
) -> str:
    """A sentence, or nothing for a sound chip. The usual values are those of its cohort."""
    if correlation < NOISE:
        return f"{DEAD}: its correlation with the average chip is only {correlation:.2f}."
    if own.strong > max(MOST_STRONG, ABOVE_USUAL * usual.strong):
        return f"Blemishes cover {own.faint:.1%} of it."
    if correlation < min(UNLIKE, usual_correlation - 0.1):
        return (
            f"Its correlation with the average chip is only {correlation:.2f}, as with another tissue or "
            "protocol, or a failed hybridisation."
        )
    if own.faint > max(MOST_FAINT, ABOVE_USUAL * usual.faint):
        return f"Faint blemishes cover {own.faint:.1%} of it."
    return ""


def check_chips(data: ChipSet, reference: Reference, cells: pd.DataFrame, threads: int) -> dict[str, str]:
    """A warning for each doubtful sample. `cells` are those of the model's inputs."""
    types = cells["chip_type"].unique()
    averages = {name: reference.average(name) for name in types}

    def check(chip: Any) -> tuple[str, str]:
        average, own = averages[chip.chip_type], cells[cells["chip_type"] == chip.chip_type]
        deviations = average.deviations(read_sized(Path(chip.file), average.values.shape))
        residuals = blemishes.without_layout(deviations, average.values)
        likeness = correlation(deviations, average.values)
        sentences = [fault(likeness, measure_blemishes(blemishes.block_levels(residuals)))]
        levels = blemishes.surroundings(residuals, own["x"].to_numpy(), own["y"].to_numpy())
        covered = spoilt(own, np.abs(levels) > blemishes.STRONG)
        if likeness >= NOISE and len(covered) >= SPOILT_INPUTS * own["feature"].nunique():
            sentences.append(f"A blemish lies over the input{'s' * (len(covered) > 1)} {listed(covered, 3)}.")
        text = " ".join(filter(None, sentences))
        return chip.sample, text and f"{chip.chip_type} chip: {text}"

    chips = data.table[data.table["chip_type"].isin(types) & data.table["sample"].isin(data.samples)]
    found: dict[str, str] = {}
    for sample, text in progress(
        in_order(check, chips.itertuples(), threads), "Checking", "chips", len(chips)
    ):
        if text:
            found[sample] = f"{found.get(sample, '')} {text}".strip()
    return found


def spoilt(cells: pd.DataFrame, is_flawed: np.ndarray) -> list[str]:
    """The features that have too many of their cells flawed."""
    shares = pd.Series(is_flawed).groupby(cells["feature"].to_numpy()).mean()
    return list(shares.index[shares >= SPOILT_PROBES])


def batch_warnings(doubted: dict[str, str]) -> list[str]:
    """What `check_chips` found, for a log or a report."""
    told = [f"The score of {sample} is unsure. {text}" for sample, text in list(doubted.items())[:NAMED]]
    rest = list(doubted)[NAMED:]
    return told + [f"The scores of {len(rest):,} more are unsure for such causes: {listed(rest)}."] * bool(
        rest
    )
