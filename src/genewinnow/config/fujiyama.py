"""The section `fujiyama`."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from genewinnow.config.section import Distinct, Name, Section, Text, key


class Target(Section):
    name: Name = key(..., "A target's folder.")
    shape: Text | None = key(None, "Rows of `#` and `.`, joined by `/`.")
    size: int | None = key(None, "A number of cells, in place of a shape.", ge=1, le=289)


class Assembly(Section):
    """Evolves tile sets toward targets. The paper gives no settings for this; these are ours."""

    targets: list[Target] = key(
        [{"name": "ring", "shape": "###/#.#/###"}, {"name": "size16", "size": 16}], "What to evolve toward."
    )
    tiles: int = key(2, "Tiles in a set.", ge=1, le=8)
    labels: Literal[4, 8, 16] = key(8, "Edge labels.")
    population: int = key(512, "Sets in a population.", ge=1, le=1_000_000_000)
    generations: int = key(300, "A run's length.", ge=1, le=1_000_000_000)
    runs: PositiveInt = key(100, "Runs for each target.")
    mutation_rate: PositiveFloat = key(0.3, "µL, with Poisson mutation.")
    crossover: Literal["none", "single_point", "uniform"] = key("none", "How parents mix.")


class Fujiyama(Section):
    """The genetic algorithm. See docs/tiles.md."""

    bits: int = key(32, "The genome's length, L.", ge=2, le=16_777_216)
    goal: PositiveInt = key(25, "The set bits that count as success.")
    population: int = key(512, "Genomes in a population.", ge=1, le=1_000_000_000)
    generations: int = key(20_000, "The cut-off.", ge=1, le=1_000_000_000)
    runs: PositiveInt = key(100, "Runs for each rate and crossover.")
    mutation_rates: Distinct[PositiveFloat] = key(
        [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.6, 0.7, 1, 2, 4],
        "Values of µL, the mean number of flips.",
        min_length=1,
    )
    mutation: Literal["poisson", "bit_by_bit"] = key("poisson", "How flips are drawn.")
    crossovers: Distinct[Literal["none", "single_point", "uniform"]] = key(
        ["none"], "Any of `none`, `single_point` and `uniform`.", min_length=1
    )
    bootstrap: PositiveInt = key(10_000, "Resamples for a median's interval.")
    runs_per_job: PositiveInt = key(100, "Runs of one rate or target in a job.")
    assembly: Assembly = key({}, "Evolves tile sets, with settings that are ours.")
