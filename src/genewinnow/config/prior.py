"""The section `prior`."""

from typing import Self

from pydantic import model_validator

from genewinnow.config.section import OneOrMore, Section, Text, key


class Prior(Section):
    """What other patients say of each gene. It must never have seen this cohort's. See docs/prior.md."""

    table: Text | None = key(
        None, "A table with a row for each gene and its z-score, which is positive where more is worse."
    )
    column: OneOrMore[Text] | None = key(
        None,
        "The column of z-scores, or a list of them to pool by Stouffer's method. A table with only one, or "
        "with one named `stouffer`, needs none.",
    )

    @model_validator(mode="after")
    def _column_has_a_table(self) -> Self:
        if self.column and not self.table:
            raise ValueError("prior.column needs prior.table, the file that holds it")
        return self
