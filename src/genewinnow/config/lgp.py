"""The section `lgp`."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from genewinnow.config.section import Distinct, Section, Share, Text, key


class Lgp(Section):
    """The target `lgp`, which evolves programs for a register machine. See docs/lgp.md."""

    sextic: bool = key(True, "Run the regression problem x⁶ − 2x⁴ + x².")
    classification: Text | None = key(
        "https://archive.ics.uci.edu/ml/machine-learning-databases/ecoli/ecoli.data",
        "A table to classify, as a path or URL. The word `simulated` gives stand-in data, and null skips it.",
    )
    class_column: Text | None = key(None, "The column of classes in that table. By default the last.")
    regression: Text | None = key(None, "A table for regression, as a path or URL.")
    value_column: Text | None = key(None, "The column to predict in that table. By default the last.")
    ignore_columns: list[Text] = key(
        [], "Columns of numbers that are no inputs, such as ids. Columns of text are always left out."
    )
    header: Literal["auto"] | bool = key(
        "auto",
        "Whether the tables start with a row of names. `auto` looks for text above a column of numbers.",
    )
    train_fraction: float = key(
        0.75,
        "The share of a table's rows, and of each class, to train on. The rest are held out.",
        gt=0,
        le=1,
    )
    tolerance: NonNegativeFloat = key(0.01, "In regression, the largest error that counts as a hit.")
    populations: Distinct[PositiveInt] = key([10, 1000, 4000], "The population sizes to try.", min_length=1)
    trials: PositiveInt = key(10, "Independent trials at each size.")
    generations: PositiveInt = key(50, "Generations, the random first one included.")
    instructions: int = key(16, "Instructions in a program.", ge=1, le=64)
    mutation_rate: Share = key(0.1, "The chance that a field of an instruction is drawn again in a child.")
    selection: Literal["roulette", "tournament"] = key("roulette", "How parents are chosen.")
    tournament_size: int = key(
        4, "Programs that compete to be a parent, with tournament selection.", ge=1, le=1_000
    )
    elitism: bool = key(False, "Pass the best program on unchanged.")
    fitness: Literal["hits", "closeness"] = key(
        "hits", "What regression selects for. `closeness` also rewards errors that are small but no hits."
    )
    compare_backends: bool = key(
        True,
        "Repeat the trials on each back end that this machine has, and report the ratios of their times.",
    )
