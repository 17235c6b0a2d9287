"""The sections that say how a signature is judged."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from genewinnow.config.cohort import Source
from genewinnow.config.given import expanded, is_formula, plain
from genewinnow.config.search import CLINICAL, COMBINED, MODEL_NAMES, Budget
from genewinnow.config.section import Distinct, Name, OneOrMore, Section, Text, key


class Limits(Section):
    """Who counts as poor or good, in years. See docs/split.md."""

    event_within: PositiveFloat = key(6, "Poor patients had the event within this time.")
    event_free_for: NonNegativeFloat = key(9.8, "Good patients were followed this long with no event.")


class Split(Section):
    """The halves of `design: split`."""

    train_fraction: float = key(0.5, "The share of each class to train on.", gt=0, lt=1)
    balance: Distinct[Text] = key([], "Clinical columns to balance, beside outcome and age.")


class CrossValidation(Section):
    """The folds of `design: cv`."""

    folds: int = key(5, "The number of folds.", ge=2, le=100)
    repeats: int = key(1, "How often they are drawn. More give steadier figures.", ge=1, le=100)
    by: Literal["patient", "cohort"] = key("patient", "`cohort` leaves out one study at a time.")


class Design(Section):
    """All that decides who trains and who is tested. Derived from the other sections."""

    seed: int
    limits: Limits
    halves: Split | None = None  # under `design: split`
    repeats: int = 0  # of the split
    cv: CrossValidation = key({})
    objective: str = "survival"

    @property
    def final(self) -> "Design":
        """Without what changes only the other folds."""
        return Design(seed=self.seed, limits=self.limits, halves=self.halves)

    @property
    def draws_folds(self) -> bool:
        """Whether they are drawn at random, unless a column gives them."""
        return self.halves is None and self.cv.by == "patient"

    @property
    def searched_repeats(self) -> range:
        """Those whose folds get a search of their own. Unless it is repeated, the split has the final one."""
        return (
            range(1, self.cv.repeats + 1) if self.halves is None else range(self.repeats + bool(self.repeats))
        )


class External(Section):
    cohort: Source = key(..., "Its data, with the keys of `cohort`, whose `mirror` it inherits.")
    scale: Literal["auto", "frozen", "match"] = key("auto", "As for `predict`.")
    clinical: dict[Text, Text | None] = key(
        {}, "Its names for our clinical columns; null for one that it lacks."
    )
    study: Name | None = key(None, "The one of `cohorts` whose platform it shares.")


class Evaluate(Section):
    """The evidence from unseen patients."""

    clinical: Distinct[Text] | None = key(
        None, "The clinical model's columns, beside age; by default those of `split.balance`."
    )
    horizon: OneOrMore[PositiveFloat] | None = key(
        None, "The years, one or several, at which risks are judged; by default `outcome.event_within`."
    )
    subgroups: Distinct[Text] = key([], "Columns within whose levels the model is judged.")
    gene_sets: Annotated[Text | dict[Text, list[Text]] | None, BeforeValidator(plain)] = key(
        None, "A GMT file, or lists of genes by name, to test."
    )
    learning_curve: bool = key(True, "Adds a learning curve, and a validation's size.")
    random_signatures: int = key(999, "How many the model is compared with.", ge=19)
    repeats: NonNegativeInt = key(0, "Searches on fresh splits, under `design: split`.")
    permutations: NonNegativeInt | None = key(
        None,
        "Searches on shuffled outcomes; p ≤ 0.05 needs 19. By default 20 to 200 under `cv`, and 0 under "
        "`split`.",
    )
    budget: Budget = key(
        {},
        "The size of a permutation's search, by default small, and of a repeat's, by default that of `gp`.",
    )
    external: dict[Name, External] = key(
        {}, "Cohorts, by name, that test the frozen models. See docs/external.md."
    )
    given: Annotated[dict[Name, Text | list[Text]], BeforeValidator(expanded)] = key(
        {},
        "Up to 100 signatures, by name, to compare with ours. One named like a baseline replaces it. See "
        "docs/gene_lists.md.",
    )

    @property
    def lists(self) -> dict[str, str | list[str]]:
        """Those of `given` whose weights are to be fitted."""
        return {name: own for name, own in self.given.items() if not is_formula(own)}

    @field_validator("given")
    @classmethod
    def _not_ours(cls, given: dict[str, Any]) -> dict[str, Any]:
        for name in given.keys() & {*MODEL_NAMES, CLINICAL, COMBINED}:
            raise ValueError(f"'{name}' is the name of one of our models. Choose another.")
        return given
