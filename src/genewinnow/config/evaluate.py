"""The sections that say how a signature is judged."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from genewinnow.config.cohort import Source
from genewinnow.config.search import MODEL_NAMES, Budget
from genewinnow.config.section import Distinct, Name, OneOrMore, Section, Text, key

TRIAL_KINDS = ("observed", "repeats", "permutations")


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
    random_signatures: int = key(
        999, "How many random signatures of the headline model's size it is compared with.", ge=19
    )
    repeats: NonNegativeInt = key(
        0, "Under `design: split`, how many times the whole search is repeated on fresh splits."
    )
    permutations: NonNegativeInt | None = key(
        None,
        "How many times the search is run on shuffled outcomes; a p-value of 0.05 needs 19. By default 0 "
        "under `design: split`, and 99 under `cv`, whose verdict rests on them.",
    )
    budget: Budget = key(
        {},
        "The size of each search in repeats and permutations. Under `design: split` it is by default that "
        "of `gp`, and under `cv` a small one.",
    )
    external: dict[Name, External] = key(
        {},
        "Other cohorts, by name, on which the frozen models and thresholds are tested. See docs/external.md.",
    )
    given: dict[Name, Text] = key(
        {},
        'Models from elsewhere, by name, to evaluate beside ours. Each is a formula such as `"[TP53] - 2 '
        "* [ESR1]\"`, which means high risk from 0 upwards, or `published` for Langdon and Harrison's "
        "three-probe classifier. One named like a baseline takes its place, except `clinical`. Beside one "
        "named `combined`, ours is called `clinical+score`.",
    )

    @field_validator("given")
    @classmethod
    def _not_ours(cls, given: dict[str, str]) -> dict[str, str]:
        for name in given.keys() & set(MODEL_NAMES):
            raise ValueError(f"'{name}' is the name of an evolved model. Choose another.")
        return given
