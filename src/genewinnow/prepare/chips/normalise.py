"""One batch of chips: their deviations from the average, flaws, pictures and figures of merit."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genewinnow.data.scale import log2
from genewinnow.formats.affymetrix.cel_date import read_scan_date
from genewinnow.formats.output import atomic, write_array, write_tsv
from genewinnow.prepare.chips import blemishes, checks, flaws, images
from genewinnow.prepare.chips.average import read_sized
from genewinnow.prepare.chips.names import file_stem
from genewinnow.prepare.chips.reference import Reference
from genewinnow.prepare.chips.streaming import in_order
from genewinnow.progress import progress

TABLE_FILE, HISTOGRAM_FILE = "chips.tsv", "histograms.npy"
DEVIATIONS, PICTURES, MASKS, LEVELS = "deviations", "pictures", "masks", "levels"
HISTOGRAM_LIMIT, BINS_PER_UNIT = 4, 32


def batch_of(chips: pd.DataFrame, number: int, count: int) -> pd.DataFrame:
    """One of `count` runs of about equal length, numbered from 1."""
    return chips.iloc[(number - 1) * len(chips) // count : number * len(chips) // count]


def normalise_batch(
    chips: pd.DataFrame, reference: Reference, mask_radius: int, folder: Path, threads: int
) -> None:
    averages = {name: reference.average(name) for name in chips["chip_type"].unique()}
    with atomic(folder) as partial:
        for part in (DEVIATIONS, PICTURES, MASKS, LEVELS):
            (partial / part).mkdir(parents=True)

        def normalise(chip: Any) -> tuple[dict[str, Any], np.ndarray]:
            average, name = averages[chip.chip_type], file_stem(chip.sample, chip.chip_type)
            intensities = read_sized(Path(chip.file), average.values.shape)
            deviations = average.deviations(intensities)
            flagged = flaws.flag(deviations)
            regions = flaws.grow(flagged, mask_radius)
            np.save(partial / DEVIATIONS / f"{name}.npy", deviations)
            levels = blemishes.block_levels(blemishes.without_layout(deviations, average.values))
            np.save(partial / LEVELS / f"{name}.npy", levels.astype(np.float16))
            images.write_picture(deviations, flagged, partial / PICTURES / f"{name}.png")
            images.write_mask(flagged, regions, partial / MASKS / f"{name}.png")
            row = {
                "sample": chip.sample,
                "chip_type": chip.chip_type,
                "file": chip.file,
                "flawed_fraction": np.count_nonzero(flagged) / flagged.size,
                "region_fraction": np.count_nonzero(regions) / regions.size,
                "median_log2": round(float(log2(np.median(intensities))), 4),
                "deviation_sd": round(float(deviations.std()), 4),
                "name": name,
                "scan_date": read_scan_date(Path(chip.file)),
                "correlation": round(checks.correlation(deviations, average.values), 4),
            }
            return row, _histogram(deviations)

        results = progress(
            in_order(normalise, chips.itertuples(), threads), "Normalising", "chips", len(chips)
        )
        rows, histograms = zip(*results, strict=True)
        write_tsv(pd.DataFrame(rows), partial / TABLE_FILE)
        write_array(np.array(histograms), partial / HISTOGRAM_FILE)


def _histogram(deviations: np.ndarray) -> np.ndarray:
    """Counts in bins centred on -HISTOGRAM_LIMIT to +HISTOGRAM_LIMIT. The outer two hold all beyond."""
    last = 2 * HISTOGRAM_LIMIT * BINS_PER_UNIT
    bins = np.clip(np.rint((deviations.ravel() + HISTOGRAM_LIMIT) * BINS_PER_UNIT), 0, last)
    return np.bincount(bins.astype(np.intp), minlength=last + 1)
