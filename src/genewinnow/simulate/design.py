"""A simulated chip type: probe sets scattered over the glass, and how brightly each cell binds."""

from dataclasses import dataclass

import numpy as np

PAIRS_IN_A_SET = 11
SET_SPREAD, CELL_SPREAD, CHIP_SPREAD = 0.12, 0.2, 0.3  # standard deviations of log2 intensity
PROBE_SPREAD = float(np.hypot(SET_SPREAD, CELL_SPREAD))


@dataclass(frozen=True)
class Design:
    chip_type: str
    average: np.ndarray  # rows × columns, log2
    x: np.ndarray  # sets × pairs: the perfect match; its mismatch lies at (x, y + 1)
    y: np.ndarray

    @property
    def side(self) -> int:
        return len(self.average)

    @property
    def probe_sets(self) -> list[str]:
        return [f"{self.chip_type.lower()}_{number}_at" for number in range(1, len(self.x) + 1)]

    @property
    def genes(self) -> list[str]:
        return [f"{self.chip_type.replace('-', '')}{number}" for number in range(1, len(self.x) + 1)]

    def draw_deviations(self, random: np.random.Generator) -> np.ndarray:
        """One chip's log2 distance from the average. The cells of a probe set move together."""
        deviations = CELL_SPREAD * random.standard_normal(self.average.shape, dtype=np.float32)
        expression = SET_SPREAD * random.standard_normal((len(self.x), 1), dtype=np.float32)
        deviations[self.y, self.x] += expression
        deviations[self.y + 1, self.x] += expression
        return deviations

    def scan(self, deviations: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Intensities, with a brightness and contrast of this chip's own for normalisation to remove."""
        contrast, brightness = random.uniform(0.9, 1.1), random.normal(0, CHIP_SPREAD)
        levels = 8 + brightness + contrast * (self.average + deviations - 8)
        # In float32, NumPy's last bit depends on the instruction set.
        intensities = np.exp2(levels, dtype=np.float64).astype(levels.dtype)
        return intensities.clip(1, 46000).round(1).astype(np.float32)


def draw_design(chip_type: str, side: int, random: np.random.Generator) -> Design:
    pairs = random.permutation(side // 2 * side)
    sets = len(pairs) // PAIRS_IN_A_SET
    pair_row, x = np.divmod(pairs[: sets * PAIRS_IN_A_SET].reshape(sets, -1), side)
    y = 2 * pair_row
    average = random.normal(6.5, 0.5, (side, side))
    bound = random.gamma(2.0, 0.9, (sets, 1)) * random.uniform(0.5, 1.3, x.shape)
    average[y, x] += bound
    average[y + 1, x] += 0.6 * bound
    return Design(chip_type, average.astype(np.float32), x, y)
