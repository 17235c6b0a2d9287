"""The section `eddie`."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from genewinnow.config.section import Section, Share, Text, key


class Eddie(Section):
    """The target `eddie`, which evolves decision trees that forecast price rises. See docs/eddie.md."""

    prices: dict[Annotated[str, Field(pattern=r"^[^./{}\n][^/{}\n]*$")], Text] = key(
        {},
        "A file of daily prices for each stock, as `NAME: FILE`. The word `simulated` gives stand-in data.",
    )
    price_column: Text | None = key(
        None, "The column of prices. By default the adjusted close, or else the close."
    )
    date_order: Literal["auto", "day_first", "month_first"] = key(
        "auto", "How to read dates such as 03/04/2015 in a file that does not tell. `auto` stops there."
    )
    last_date: Any = key(
        None, "Ignore the prices after this date, such as 2012-12-31. By default the latest days are used."
    )
    rise_percent: PositiveFloat = key(
        4, "A day has a signal if the price then rises by this much within the horizon."
    )
    horizon: PositiveInt = key(
        20, "The trading days in which the rise must come, and the gap between training and test days."
    )
    training_days: int = key(1000, "The days that trees are evolved on.", ge=2, le=100_000)
    test_days: int = key(300, "The later days that trees are judged on.", ge=1, le=100_000)
    min_period: int = key(2, "The shortest period of an indicator, in days.", ge=1, le=255)
    max_period: int = key(
        65,
        "The longest period of an indicator. Twice as many days of history come before the training days.",
        ge=1,
        le=255,
    )
    runs: PositiveInt = key(10, "Independent runs for each stock.")
    population: PositiveInt = key(500, "Trees in a run. The paper tries 50, 250, 500, 750 and 1,000.")
    generations: PositiveInt = key(51, "Generations, the random first one included.")
    initial_depth: int = key(
        6, "The depth limit of the first trees. A comparison or a decision counts as one level.", ge=2, le=10
    )
    max_depth: int = key(8, "The depth limit of all later trees.", ge=2, le=10)
    primitive_probability: Share = key(
        0.6, "The chance that the grow method puts a function where a leaf could stand."
    )
    terminal_bias: Share = key(0.1, "The chance that a crossover point is a leaf.")
    tournament_size: int = key(2, "Trees that compete to be a parent.", ge=1, le=1_000)
    crossover: Share = key(0.9, "The chance that a child is made by crossover.")
    reproduction: Share = key(0.1, "The chance that a child is a copy. It must add up to 1 with `crossover`.")
    mutation: Share = key(0.01, "The chance that a child then has one subtree grown again.")
    elitism: Share = key(0.01, "The share of the best trees that pass on unchanged, rounded up.")
    hill_climbing: Share = key(
        0.001, "The chance, for each tree and generation, of hill climbing on its periods."
    )
    hill_climbing_steps: int = key(10, "The moves of a period that one climb tries.", ge=1, le=100_000)
    weights: list[NonNegativeFloat] = key(
        [0.6, 0.1, 0.3], "The weights of RC, RMC and RF in the fitness.", min_length=3, max_length=3
    )
    prune: bool = key(
        True,
        "Remove the parts of each run's best tree that change no training day's decision, before testing it.",
    )
