"""Whether the probes that the models use lie where the cohort's chips are flawed."""

from collections import Counter, defaultdict

import pandas as pd

from genewinnow.prepare.chips import blemishes, images
from genewinnow.prepare.chips.checks import spoilt
from genewinnow.prepare.chips.normalise import MASKS
from genewinnow.prepare.chips.quality import own_levels

COLUMNS = ["feature", "chips", "in_flagged_region", "under_blemish", "blemished_samples"]


def flawed_inputs(cells: pd.DataFrame, chips: pd.DataFrame) -> pd.DataFrame:
    """`cells` has the feature, chip_type, x and y of the inputs' probes; `chips` are the batches' tables."""
    rows = []
    for chip_type, own in cells.groupby("chip_type"):
        of_type, x, y = chips[chips["chip_type"] == chip_type], own["x"].to_numpy(), own["y"].to_numpy()
        flagged: Counter[str] = Counter()
        covered = defaultdict(list)
        for chip, levels in zip(of_type.itertuples(), own_levels(of_type), strict=True):
            flagged.update(spoilt(own, images.read_mask(chip.batch / MASKS / f"{chip.name}.png")[y, x] > 0))
            blocks = blemishes.blemished(levels, blemishes.FAINT)
            for name in spoilt(own, blocks[y // blemishes.BLOCK, x // blemishes.BLOCK]):
                covered[name].append(chip.sample)
        rows += [
            (name, len(of_type), flagged[name], len(covered[name]), ", ".join(map(repr, covered[name])))
            for name in own["feature"].unique()
        ]
    return pd.DataFrame(rows, columns=COLUMNS)
