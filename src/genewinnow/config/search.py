"""The sections `gp` and `models`."""

from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator, model_validator

from genewinnow.config.parameters import Parameters
from genewinnow.config.section import OneOrMore, Section, Text, key

MODEL_NAMES = ("paper", "committee", "compact")
CLINICAL, COMBINED = (
    "clinical",
    "combined",
)  # the regression on the clinical columns, and with the headline score
BENEFIT = "benefit"  # the model of who benefits from the treatment, and its test
USUAL_INPUTS, MOST_INPUTS = 8, 100
SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, MOST_INPUTS)  # at which `compact` is also judged
WITHOUT_PRIOR, WITHOUT_GP = "without_prior", "without_gp"  # variants of the headline model


class Pass(Section):
    runs: PositiveInt = key(..., "Independent GP runs.")
    min_uses: PositiveInt | None = key(None, "Keeps features that this many winners use.")
    top: PositiveInt | None = key(None, "Keeps at most this many features.")


class Budget(Section):
    """The size of a search."""

    grid: tuple[PositiveInt, PositiveInt] | None = key(None, "The population's width and height.")
    tile: int | None = key(None, "The side of the squares that each have a winner.", ge=1, le=16_384)
    generations: NonNegativeInt | None = key(None, "Generations after the random first one.")
    passes: list[Pass] | None = key(None, "Each draws on the features that the last one kept.")

    def overriding(self, other: "Sized") -> "Sized":
        """`other`, with the keys that are given here in place of its own."""
        given = {name: value for name in Budget.model_fields if (value := getattr(self, name)) is not None}
        return other.model_copy(update=given)


Sized = TypeVar("Sized", bound=Budget)
PAPER_BUDGET = Budget(
    grid=Parameters.grid,
    tile=Parameters.tile,
    generations=Parameters.generations,
    passes=[Pass(runs=100, min_uses=2), Pass(runs=100, top=8)],
)
# The same for any data, so that the jobs are known before the data are read. `top` never keeps nothing.
FITTED_PASSES = [Pass(runs=4, top=200), Pass(runs=2, top=8)]


class Gp(Budget):
    """The search. Its default size depends on the design and the data; see docs/winnowing.md."""

    objective: Literal["auto", "labels", "survival"] = key(
        "auto", "What the search learns. `auto` takes survival under `cv`, if there are times."
    )
    adjust: bool = key(False, "Searches for what adds to `evaluate.clinical`.")
    candidates: Text | OneOrMore[Text] | None = key(
        None, "Limits search and baselines to these genes: a list, a file, or `sets.gmt:NAME`."
    )
    pm_only: bool = key(False, "Limits them to perfect-match probes, which needs layouts.")
    shared_with_external: bool = key(False, "Limits them to features that every external cohort has.")
    deme: int = key(Parameters.deme, "The odd side of the square that parents come from.", ge=1, le=101)
    tournament: int = key(Parameters.tournament, "Programs that compete to be a parent.", ge=1, le=1_000)
    crossover: NonNegativeFloat = key(
        Parameters.crossover, "The share of children made by crossover. The four shares sum to 1."
    )
    point_mutation: NonNegativeFloat = key(Parameters.point_mutation, "The share made by replacing a node.")
    constant_mutation: NonNegativeFloat = key(
        Parameters.constant_mutation, "The share made by replacing a constant."
    )
    subtree_mutation: NonNegativeFloat = key(
        Parameters.subtree_mutation, "The share made by replacing a subtree."
    )
    runs_per_job: PositiveInt | None = key(
        None, "Runs in one job; by default 300 million programs' worth, or 20 billion with `device: cuda`."
    )

    @model_validator(mode="after")
    def _sound(self) -> Self:
        self.parameters(self)
        return self

    def parameters(self, budget: Budget) -> Parameters:
        """Those of one run of that size."""
        given = self.model_dump(exclude_none=True) | budget.model_dump(exclude_none=True)
        return Parameters(**{name: given[name] for name in Parameters.__annotations__ if name in given})


class Learning(Section):
    """What is learnt from the training patients, beside their features. Derived from the other sections."""

    objective: Literal["labels", "survival"]
    adjust: bool = False
    clinical: list[str] = key([])
    random_sets: bool = True  # whether candidates are a gene set, to be compared with random sets as large
    benefit: bool = False
    every_patient_trains: bool = True  # in some fold. The split trains on the clear outcomes alone


class Models(Section):
    """The signatures made from the search."""

    compact_inputs: int | Literal["auto"] = key(
        USUAL_INPUTS, f"The most genes in `compact`: 1 to {MOST_INPUTS}, or `auto` for as many as help."
    )
    interactions: bool = key(
        True,
        "Look for non-linear terms: curves, ratios and products.",
    )
    paper_tolerance: NonNegativeFloat = key(
        0.02, "How far below the best fitness `paper` may go for fewer inputs."
    )
    benefit: bool = key(False, "Also searches for who benefits from the treatment.")
    headline: Literal["compact", "committee", "paper"] = key(
        "compact", "The model that the verdict is about. Choose it beforehand."
    )

    @field_validator("compact_inputs", mode="before")
    @classmethod
    def _within_reach(cls, size: object) -> object:
        if size != "auto" and str(size) not in map(str, range(1, MOST_INPUTS + 1)):
            raise ValueError(f"{size!r} is neither auto nor a whole number from 1 to {MOST_INPUTS}")
        return size

    @property
    def fixed_inputs(self) -> int:
        """The size of the lasso and of the model of benefit, which cannot choose their own."""
        return USUAL_INPUTS if self.compact_inputs == "auto" else self.compact_inputs


@dataclass(frozen=True)
class Plan:
    """All that decides a search, beside its data."""

    parameters: Parameters
    passes: tuple[Pass, ...]
    models: Models
    seed: int

    @classmethod
    def of(cls, gp: Gp, budget: Budget, models: Models, seed: int) -> "Plan":
        return cls(gp.parameters(budget), tuple(budget.passes or ()), models, seed)

    def resized(self, budget: Budget) -> "Plan":
        """With the keys that `budget` gives."""
        sizes = budget.model_dump(exclude_none=True, exclude={"passes"})
        passes = self.passes if budget.passes is None else tuple(budget.passes)
        return replace(self, parameters=replace(self.parameters, **sizes), passes=passes)

    @property
    def programs(self) -> int:
        return self.parameters.programs * (1 + sum(step.runs for step in self.passes))
