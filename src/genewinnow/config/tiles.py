"""The section `tiles`."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from genewinnow.config.section import Section, Text, key


class Tiles(Section):
    """Tile self-assembly (docs/tiles.md)."""

    spaces: list[Text] = key(
        ["S2_8", "S3_8_subset32", "S3_8"],
        "The spaces to classify. `S2_8` is every set of 2 tiles with 8 labels; the limit is 6 tiles, 16 "
        "labels and 2^48 genomes. `S3_8_subset32` is the paper's sixteenth of `S3_8`.",
        min_length=1,
    )
    method: Literal["symmetry", "brute_force", "paper"] = key(
        "symmetry",
        "`symmetry` runs the exact test on one genome of each symmetry class, and `brute_force` on every "
        "genome, with the same result. `paper` compares random runs of every genome, and passes some "
        "falsely.",
    )
    runs: int = key(
        8,
        "The paper's k, the runs compared by the method `paper` and in the plot of false passes.",
        ge=1,
        le=1_000,
    )
    false_passes_up_to: NonNegativeInt = key(
        16_777_216, "False passes are counted in each space of at most this many genomes; 0 turns that off."
    )
    robustness: bool = key(
        True, "Whether to compute each shape's robustness and evolvability, in spaces of 4, 8 or 16 labels."
    )
    gallery: int = key(
        195, "How many of the most frequent shapes are drawn, and compared in pairs.", ge=1, le=1_000
    )
    genomes_per_job: PositiveInt = key(1_073_741_824, "About how many genomes one job looks at.")
