"""The files that together store a matrix or a cohort. Light, as the rules name them."""

from pathlib import Path
from typing import NamedTuple, Self


class MatrixFiles(NamedTuple):
    values: Path
    features: Path
    samples: Path

    @classmethod
    def under(cls, folder: Path) -> Self:
        return cls(folder / "matrix.npy", folder / "features.tsv", folder / "samples.tsv")


class CohortFiles(NamedTuple):
    summary: Path
    samples: Path
    chips: Path
    clinical: Path
    expression: Path  # a folder, empty for chips; for several studies, it holds the inventory of each

    @classmethod
    def under(cls, folder: Path) -> Self:
        return cls(
            *(
                folder / name
                for name in ("cohort.json", "samples.tsv", "chips.tsv", "clinical.tsv", "expression")
            )
        )
