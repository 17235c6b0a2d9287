"""How the permutations are spent in rounds. Light, as Snakemake plans its jobs by it."""

from genewinnow.config.section import Section

REPEATS_A_BLOCK = 2
# The permutations in each block of each round: 20, 40, 80 and at last 200, over 2, 4, 12 and 36 repeats.
ROUNDS = ([20], [20], [10] * 4, [10] * 12)


class Round(Section):
    """A block is a few permutations, which two repeats of the cross-validation share. None ends the test."""

    blocks: dict[int, int]  # the permutations of each, by its number
    tests: list[str]  # that are still open
    finds_terms: bool = False  # whether the true outcomes get the search for non-linear terms

    @property
    def repeats(self) -> list[int]:
        return [
            REPEATS_A_BLOCK * block - rest
            for block in self.blocks
            for rest in reversed(range(REPEATS_A_BLOCK))
        ]

    def block_of(self, repeat: int) -> int:
        return -(-repeat // REPEATS_A_BLOCK)
