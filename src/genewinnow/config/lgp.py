"""The section `lgp`."""

from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from genewinnow.config.section import Distinct, Section, Share, Text, key


class Lgp(Section):
    """Linear GP. See docs/lgp.md."""

    sextic: bool = key(True, "Runs the sextic problem.")
    classification: Text | None = key(
        "https://archive.ics.uci.edu/ml/machine-learning-databases/ecoli/ecoli.data",
        "A table to classify, by path or URL; or `simulated`, or null.",
    )
    class_column: Text | None = key(None, "Its classes; by default the last column.")
    regression: Text | None = key(None, "A table for regression.")
    value_column: Text | None = key(None, "Its values; by default the last column.")
    ignore_columns: list[Text] = key([], "Numeric columns that are no inputs. Text never is.")
    header: Literal["auto"] | bool = key("auto", "Whether tables start with names.")
    train_fraction: float = key(0.75, "The share of each class to train on.", gt=0, le=1)
    tolerance: NonNegativeFloat = key(0.01, "The largest error that is a hit.")
    populations: Distinct[PositiveInt] = key([10, 1000, 4000], "The sizes to try.", min_length=1)
    trials: PositiveInt = key(10, "Trials at each size.")
    generations: PositiveInt = key(50, "Generations, the random first one included.")
    instructions: int = key(16, "A program's length.", ge=1, le=64)
    mutation_rate: Share = key(0.1, "The chance of redrawing a field.")
    selection: Literal["roulette", "tournament"] = key("roulette", "How parents are chosen.")
    tournament_size: int = key(4, "Programs in a tournament.", ge=1, le=1_000)
    elitism: bool = key(False, "Keeps the best program.")
    fitness: Literal["hits", "closeness"] = key("hits", "`closeness` also rewards near misses.")
    compare_backends: bool = key(True, "Times the trials on each back end.")
