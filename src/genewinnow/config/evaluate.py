"""The sections that say how a signature is judged."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from genewinnow.config.cohort import Source
from genewinnow.config.given import expanded, is_formula, plain
from genewinnow.config.search import CLINICAL, COMBINED, MODEL_NAMES, Budget
from genewinnow.config.section import Distinct, Name, OneOrMore, Section, Text, key


class Limits(Section):
    """Who counts as poor and who as good. Always in years. See docs/split.md."""

    event_within: PositiveFloat = key(6, "Poor patients had the event within this time.")
    event_free_for: NonNegativeFloat = key(
        9.8, "Good patients had no event, and were followed for at least this time."
    )


class Split(Section):
    """The division of labelled patients into training and verification."""

    train_fraction: float = key(0.5, "The share of each class that is trained on.", gt=0, lt=1)
    balance: Distinct[Text] = key(
        [], "Clinical columns to make even between the halves, beside outcome and age."
    )


class CrossValidation(Section):
    """The folds of `design: cv`."""

    folds: int = key(5, "Each patient is tested in one fold, and trained on in the others.", ge=2, le=100)
    repeats: int = key(
        1, "How many times the folds are drawn anew. More give steadier figures.", ge=1, le=100
    )
    by: Literal["patient", "cohort"] = key("patient", "`cohort` leaves out one of the `cohorts` at a time.")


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
    cohort: Source = key(
        ...,
        "Its data and outcomes, with the keys of the section `cohort`. `mirror` defaults to that section's.",
    )
    scale: Literal["auto", "frozen", "match"] = key(
        "auto",
        "For a matrix. `frozen` prepares it as the training data were, `match` brings each input to its "
        "training mean and standard deviation, and `auto` matches if the scale differs.",
    )
    clinical: dict[Text, Text | None] = key(
        {},
        "Its name for each of our clinical columns that it names otherwise, or null for one that it lacks.",
    )
    study: Name | None = key(
        None,
        "Under `cohorts`, the training study whose platform it shares, and whose means and spreads it takes. "
        "By default it is centred and scaled on its own samples.",
    )


class Evaluate(Section):
    """The evidence gathered on patients who were not trained on."""

    clinical: Distinct[Text] | None = key(
        None,
        "Clinical columns for the clinical model and the test of added value, beside "
        "`cohort.columns.age`. By default, those of `split.balance`.",
    )
    horizon: OneOrMore[PositiveFloat] | None = key(
        None,
        "One time or several, in years, for survival probabilities, the AUC and the Brier score. By "
        "default, `outcome.event_within`.",
    )
    subgroups: Distinct[Text] = key(
        [],
        "Clinical columns within whose levels the headline model is judged. Numbers are cut at their median.",
    )
    gene_sets: Annotated[Text | dict[Text, list[Text]] | None, BeforeValidator(plain)] = key(
        None, "A GMT file, or lists of genes by name, to test which go with the outcome and the score."
    )
    learning_curve: bool = key(
        True,
        "Whether to show a learning curve, and the size that a validation cohort needs.",
    )
    random_signatures: int = key(
        999, "How many random signatures of the headline model's size it is compared with.", ge=19
    )
    repeats: NonNegativeInt = key(
        0, "Under `design: split`, how many times the whole search is repeated on fresh splits."
    )
    permutations: NonNegativeInt | None = key(
        None,
        "How many times the search is run on shuffled outcomes; a p-value of 0.05 needs 19. Under `design: "
        "cv`, whose verdict rests on them, by default 20 to 200: as many as a clear answer needs. Under "
        "`split`, by default 0.",
    )
    budget: Budget = key(
        {},
        "The size of each search in the permutations, by default a small one; and in the repeats of "
        "`design: split`, by default that of `gp`.",
    )
    external: dict[Name, External] = key(
        {},
        "Other cohorts, by name, on which the frozen models and thresholds are tested. See docs/external.md.",
    )
    given: Annotated[dict[Name, Text | list[Text]], BeforeValidator(expanded)] = key(
        {},
        "Up to 100 signatures from elsewhere, by name, to compare with ours. Each is a list of genes, a file "
        'of them, `sets.gmt:NAME`, a whole GMT file, or a formula on measured values such as `"[TP53] - '
        "7.2\"`, which means high risk from 0 upwards. `published` is Langdon and Harrison's three-probe "
        "classifier. One named like a baseline takes its place. See docs/gene_lists.md.",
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
