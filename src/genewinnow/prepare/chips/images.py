"""A chip's picture and mask as PNG files, one pixel a cell, with x to the right and y downwards."""

from pathlib import Path

import numpy as np
from PIL import Image

PICTURE_RANGE = 1.0  # the log2 deviation that is drawn white, or black
GREYS = 8  # more would only add noise to the file
HIGH_COLOUR, LOW_COLOUR = (230, 120, 0), (0, 114, 220)
PALETTE = np.array(
    [*([round(255 * grey / (GREYS - 1))] * 3 for grey in range(GREYS)), HIGH_COLOUR, LOW_COLOUR]
)
REGION, CENTRE = 128, 255


def write_picture(deviations: np.ndarray, flagged: np.ndarray, path: Path) -> None:
    """Deviations in grey, and flagged cells in orange if above their average and blue if below."""
    shades = np.clip((deviations / PICTURE_RANGE + 1) * (GREYS / 2), 0, GREYS - 1).astype(np.uint8)
    shades[flagged] = GREYS + (deviations[flagged] < 0)
    image = Image.fromarray(shades)
    image.putpalette(PALETTE.astype(np.uint8).tobytes())
    image.save(path, format="png", compress_level=1)


def read_picture(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def write_mask(flagged: np.ndarray, regions: np.ndarray, path: Path) -> None:
    levels = np.maximum(flagged * np.uint8(CENTRE), regions * np.uint8(REGION))
    Image.fromarray(levels).save(path, format="png", compress_level=1)


def read_mask(path: Path) -> np.ndarray:
    """0 for a clean cell, REGION for one near a flagged cell, and CENTRE for a flagged one."""
    with Image.open(path) as image:
        return np.asarray(image)
