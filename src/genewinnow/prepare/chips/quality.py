"""Gathers the batches into qc/: the table of chips, and their pictures and masks."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.data.cohort import read_chips
from genewinnow.formats.output import atomic, write_tsv
from genewinnow.prepare.chips import checks
from genewinnow.prepare.chips.normalise import LEVELS, MASKS, PICTURES, TABLE_FILE

MOST_FOR_MEDIAN = 51  # chips
RELEASED = [
    *("sample", "chip_type", "file", "flawed_fraction", "region_fraction", "median_log2", "deviation_sd"),
    *("picture", "mask"),
]
MEASURES = ["scan_date", "correlation", "blemish_fraction", "blemish_score"]


def read_batches(batches: Sequence[Path]) -> pd.DataFrame:
    """All the batches' tables, with each chip's folder in the column `batch`."""
    tables = [read_chips(batch / TABLE_FILE).assign(batch=batch) for batch in batches]
    return pd.concat(tables, ignore_index=True)


def own_levels(chips: pd.DataFrame) -> Iterator[np.ndarray]:
    """The blocks of chips of one type, less their median: one chip's blot darkens a small average."""
    files = [chip.batch / LEVELS / f"{chip.name}.npy" for chip in chips.itertuples()]
    some = files[:: -(-len(files) // MOST_FOR_MEDIAN)]
    shared = np.median([np.load(file).astype(np.float32) for file in some], axis=0) * (len(files) > 2)
    return (np.load(file) - shared for file in files)


def judge_chips(batches: Sequence[Path]) -> pd.DataFrame:
    """The batches' tables, with each chip's blemishes, and the `reason` why it is unsound, if it is."""
    judged = []
    for _, chips in read_batches(batches).groupby("chip_type"):
        found = pd.DataFrame(map(checks.measure_blemishes, own_levels(chips)), chips.index)
        usual = checks.Blemishes(*found.median()) if len(chips) > 2 else checks.SPOTLESS
        reasons = [
            checks.fault(correlation, checks.Blemishes(*own), usual, chips["correlation"].median())
            for correlation, own in zip(chips["correlation"], found.to_numpy(), strict=True)
        ]
        measures = {"blemish_fraction": found["faint"].round(6), "blemish_score": found["score"].round(4)}
        judged.append(chips.assign(**measures, reason=reasons))
    return pd.concat(judged).sort_index()


def gather_quality(
    batches: Sequence[Path], table: Path, pictures: Path, masks: Path, outliers: Mapping[str, str]
) -> None:
    """A sample's reason, in `outliers`, goes to all its chips, unless one of them is the cause."""
    chips = judge_chips(batches)
    explained = chips["sample"].isin(chips.query("reason != ''")["sample"])
    chips["reason"] = chips["reason"].where(explained, chips["sample"].map(outliers).fillna(""))
    chips["outlier"] = (chips["reason"] != "").astype(int)
    for column, part, folder in (("picture", PICTURES, pictures), ("mask", MASKS, masks)):
        chips[column] = f"{part}/" + chips["name"] + ".png"
        with atomic(folder) as partial:
            partial.mkdir()
            for batch, file in zip(chips["batch"], chips[column], strict=True):
                _link_or_copy(batch / file, partial / Path(file).name)
    write_tsv(chips[[*RELEASED, *MEASURES, "outlier", "reason"]], table)


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # not every file system has hard links
        shutil.copyfile(source, target)
