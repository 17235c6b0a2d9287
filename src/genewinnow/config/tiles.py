"""The section `tiles`."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from genewinnow.config.section import Section, Text, key


class Tiles(Section):
    """Tile self-assembly (docs/tiles.md)."""

    spaces: list[Text] = key(
        ["S2_8", "S3_8_subset32", "S3_8"],
        "`S2_8` has 2 tiles and 8 labels. The limits are 6 tiles, 16 labels and 2^48 genomes.",
        min_length=1,
    )
    method: Literal["symmetry", "brute_force", "paper"] = key(
        "symmetry",
        "`symmetry` tests one genome of each class, `brute_force` all, and `paper` compares random runs.",
    )
    runs: int = key(8, "The paper's k, the runs compared.", ge=1, le=1_000)
    false_passes_up_to: NonNegativeInt = key(16_777_216, "The largest space whose false passes are counted.")
    robustness: bool = key(True, "Computes robustness and evolvability.")
    gallery: int = key(195, "Shapes to draw and compare.", ge=1, le=1_000)
    genomes_per_job: PositiveInt = key(1_073_741_824, "Genomes in one job.")
