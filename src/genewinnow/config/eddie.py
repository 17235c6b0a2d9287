"""The section `eddie`."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from genewinnow.config.section import Section, Share, Text, key


class Eddie(Section):
    """Trees that forecast price rises. See docs/eddie.md."""

    prices: dict[Annotated[str, Field(pattern=r"^[^./{}\n][^/{}\n]*$")], Text] = key(
        {}, "Each stock's daily prices, as `NAME: FILE`; or `simulated`."
    )
    price_column: Text | None = key(
        None, "The column of prices; by default the adjusted close, or else the close."
    )
    date_order: Literal["auto", "day_first", "month_first"] = key("auto", "How to read 03/04/2015.")
    last_date: Any = key(None, "Later prices are ignored.")
    rise_percent: PositiveFloat = key(4, "The rise that makes a signal.")
    horizon: PositiveInt = key(20, "The trading days in which it must come.")
    training_days: int = key(1000, "Days to evolve on.", ge=2, le=100_000)
    test_days: int = key(300, "Later days to judge on.", ge=1, le=100_000)
    min_period: int = key(2, "An indicator's shortest period.", ge=1, le=255)
    max_period: int = key(65, "Its longest, which needs twice that history.", ge=1, le=255)
    runs: PositiveInt = key(10, "Runs for each stock.")
    population: PositiveInt = key(500, "Trees in a run.")
    generations: PositiveInt = key(51, "Generations, the random first one included.")
    initial_depth: int = key(6, "The first trees' depth limit. A test is one level.", ge=2, le=10)
    max_depth: int = key(8, "That of later trees.", ge=2, le=10)
    primitive_probability: Share = key(0.6, "The chance of growing a function rather than a leaf.")
    terminal_bias: Share = key(0.1, "The chance of crossing at a leaf.")
    tournament_size: int = key(2, "Trees in a tournament.", ge=1, le=1_000)
    crossover: Share = key(0.9, "The share of children made by crossover.")
    reproduction: Share = key(0.1, "The rest, which are copies.")
    mutation: Share = key(0.01, "The chance of then regrowing a subtree.")
    elitism: Share = key(0.01, "The share of best trees kept, rounded up.")
    hill_climbing: Share = key(0.001, "A tree's chance, each generation, of tuning its periods.")
    hill_climbing_steps: int = key(10, "The moves in one climb.", ge=1, le=100_000)
    weights: list[NonNegativeFloat] = key(
        [0.6, 0.1, 0.3], "Those of RC, RMC and RF.", min_length=3, max_length=3
    )
    prune: bool = key(True, "Removes what changes no training decision from the best tree.")
