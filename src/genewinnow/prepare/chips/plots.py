"""The figures of chip quality: the most flawed chips, the density of flaws, and the deviations."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from genewinnow.figures import GREY, new_figure, plain
from genewinnow.prepare.chips import images
from genewinnow.prepare.chips.normalise import BINS_PER_UNIT, HISTOGRAM_FILE, HISTOGRAM_LIMIT, MASKS, PICTURES
from genewinnow.prepare.chips.quality import judge_chips, read_batches

WORST_SHOWN, PER_ROW = 6, 3


def chips_of_type(batches: Sequence[Path], chip_type: str) -> pd.DataFrame:
    chips = judge_chips(batches)
    return chips[chips["chip_type"] == chip_type]


def density_figure(chips: pd.DataFrame) -> Figure:
    masks = (images.read_mask(chip.batch / MASKS / f"{chip.name}.png") for chip in chips.itertuples())
    counts = np.asarray(sum((mask == images.CENTRE).astype(np.int32) for mask in masks))
    most = max(int(counts.max()), 1)
    figure = new_figure(7.2, 6.2)
    axes = figure.subplots()
    colours = colormaps["inferno_r"](np.linspace(0.12, 1, most))
    scale = ListedColormap(colours).with_extremes(under="white")
    drawn = axes.imshow(counts, cmap=scale, vmin=0.5, vmax=most + 0.5)
    ticks = MaxNLocator(integer=True, min_n_ticks=1)
    figure.colorbar(drawn, label="Chips flagged at the cell (white: none)", ticks=ticks, shrink=0.8)
    axes.set(title=f"Flaws on {len(chips)} {chips['chip_type'].iloc[0]} chips", xlabel="x", ylabel="y")
    axes.spines[:].set_visible(True)
    return figure


def worst_figure(chips: pd.DataFrame) -> Figure:
    ranked = chips.assign(unsound=chips["reason"] != "")
    worst = ranked.sort_values(["unsound", "blemish_score", "flawed_fraction"], ascending=False)[:WORST_SHOWN]
    rows, columns = math.ceil(len(worst) / PER_ROW), min(len(worst), PER_ROW)
    figure = new_figure(max(3.2 * columns, 6.4), 3.45 * rows + 0.7)
    for place, chip in enumerate(worst.itertuples(), 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(images.read_picture(chip.batch / PICTURES / f"{chip.name}.png"))
        title = f"{plain(chip.sample[:28])}{' (outlier)' * chip.unsound}\n"
        title += f"{chip.blemish_fraction:.2%} blemished, {chip.flawed_fraction:.1%} flagged"
        axes.set_title(title, fontsize=9.5)
        axes.set_axis_off()
    sides = {"Flagged, above average": images.HIGH_COLOUR, "Flagged, below average": images.LOW_COLOUR}
    keys = [Patch(color=tuple(np.divide(colour, 255)), label=label) for label, colour in sides.items()]
    title = f"The {len(worst)} most flawed of {len(chips)} {chips['chip_type'].iloc[0]} chips"
    figure.legend(handles=keys, loc="outside upper center", ncols=2, title=title, title_fontsize=11)
    return figure


def deviations_figure(batches: Sequence[Path]) -> Figure:
    chip_types = read_batches(batches)["chip_type"].to_numpy()
    counts = np.concatenate([np.load(batch / HISTOGRAM_FILE) for batch in batches])
    centres = np.linspace(-HISTOGRAM_LIMIT, HISTOGRAM_LIMIT, counts.shape[1])
    figure = new_figure()
    axes = figure.subplots()
    for name in sorted(set(chip_types)):
        total = counts[chip_types == name].sum(axis=0)
        label = f"{name}, {np.sum(chip_types == name)} chips"
        axes.plot(centres, BINS_PER_UNIT * total / total.sum(), drawstyle="steps-mid", label=label)
    shares = counts.sum(axis=0) / counts.sum()
    mean = shares @ centres
    sd = max(math.sqrt(shares @ (centres - mean) ** 2), 1 / BINS_PER_UNIT)
    normal = np.exp(-0.5 * ((centres - mean) / sd) ** 2) / (sd * math.sqrt(2 * math.pi))
    axes.plot(centres, normal, "--", color=GREY, linewidth=1, label=f"Normal with the same sd, {sd:.2f}")
    reach = min(5 * sd, HISTOGRAM_LIMIT)
    axes.set(xlabel="Normalised log2 intensity minus the probe's average", ylabel="Density of cells")
    axes.set(title="Deviations from the average chip", xlim=(-reach, reach), ylim=(0, None))
    axes.legend(loc="upper right", fontsize=8.5)
    return figure
