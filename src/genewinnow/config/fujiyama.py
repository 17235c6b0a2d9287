"""The section `fujiyama`."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from genewinnow.config.section import Distinct, Name, Section, Text, key


class Target(Section):
    name: Name = key(..., "Names the folder of its results.")
    shape: Text | None = key(None, "Rows of `#` and `.`, joined by `/`, in quotes.")
    size: int | None = key(None, "A number of cells, in any shape.", ge=1, le=289)


class Assembly(Section):
    """Evolves tile sets toward targets. The paper gives no settings for this; these are ours."""

    targets: list[Target] = key(
        [{"name": "ring", "shape": "###/#.#/###"}, {"name": "size16", "size": 16}],
        "What to evolve toward. Each has a name, and either a shape or a size.",
    )
    tiles: int = key(2, "Tiles in a tile set.", ge=1, le=8)
    labels: Literal[4, 8, 16] = key(8, "Edge labels.")
    population: int = key(512, "Tile sets in a population.", ge=1, le=1_000_000_000)
    generations: int = key(300, "The length of every run.", ge=1, le=1_000_000_000)
    runs: PositiveInt = key(100, "Independent runs for each target.")
    mutation_rate: PositiveFloat = key(0.3, "µL, the mean of the Poisson number of bits flipped.")
    crossover: Literal["none", "single_point", "uniform"] = key("none", "The kind of crossover.")


class Fujiyama(Section):
    """The genetic algorithm, on the Fujiyama landscape and on tile assembly (docs/tiles.md)."""

    bits: int = key(32, "The genome's length, L.", ge=2, le=16_777_216)
    goal: PositiveInt = key(25, "The Hamming weight that counts for discovery and adaptation.")
    population: int = key(512, "Genomes in a population.", ge=1, le=1_000_000_000)
    generations: int = key(
        20_000,
        "The cut-off. A run that has not adapted by then is reported as cut off.",
        ge=1,
        le=1_000_000_000,
    )
    runs: PositiveInt = key(100, "Independent runs for each mutation rate and crossover.")
    mutation_rates: Distinct[PositiveFloat] = key(
        [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.6, 0.7, 1, 2, 4],
        "The values of µL, the mean number of bits flipped in a genome.",
        min_length=1,
    )
    mutation: Literal["poisson", "bit_by_bit"] = key(
        "poisson", "Flip a Poisson number of distinct bits, or each bit with the chance µ."
    )
    crossovers: Distinct[Literal["none", "single_point", "uniform"]] = key(
        ["none"], "The kinds of crossover to compare. `none` is asexual reproduction.", min_length=1
    )
    bootstrap: PositiveInt = key(10_000, "Resamples behind the interval of a median.")
    runs_per_job: PositiveInt = key(
        100, "Runs of each mutation rate, or of an assembly target, that one job holds at once."
    )
    assembly: Assembly = key(
        {}, "Evolves tile sets toward targets. These settings are ours, not the paper's."
    )
