"""The section `chips`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from genewinnow.config.section import OneOrMore, Section, Series, Share, Text, key


class ReferenceRules(Section):
    """The average chip. It comes from the training chips, unless `chips`, `geo` or `saved` is given."""

    chips: OneOrMore[Text] | None = key(
        None,
        "Other chips to average, as a folder of CEL files or a table with a column `file`, or a list of "
        "these.",
    )
    geo: OneOrMore[Series] | None = key(
        None, "A GEO series, or a list of them, whose chips are averaged. They come from `cohort.mirror`."
    )
    saved: Text | None = key(None, "The folder `reference` of an earlier run, instead of `chips` and `geo`.")
    trim: float = key(
        0.2,
        "The share of chips left out at each end of a probe's values before they are averaged.",
        ge=0,
        lt=0.5,
    )

    @property
    def from_training(self) -> bool:
        return not (self.chips or self.geo or self.saved)


class MatrixRules(Section):
    """The rules for an expression matrix, all decided on the training samples."""

    log2: Literal["auto"] | bool = key(
        "auto",
        "Whether to take logarithms. `auto` does if 1% of the values above 1 exceed 50 and the lower quartile"
        " is not negative, and corrects counts or log2(count + 1) for depth.",
    )
    max_missing: Share = key(
        0.5, "A feature that is missing in a larger share of the training samples is left out."
    )


class CountRules(Section):
    """Which genes of RNA-seq counts are kept, as decided on the training samples."""

    min_count: float = key(10, "A gene needs this count in `min_share` of the training samples.", ge=0)
    min_share: Share = key(0.1, "The share of training samples that must reach `min_count`; at least two.")


class Chips(Section):
    """How chips, or an expression matrix, become the features that the search sees."""

    features: Literal["probes", "probe_sets"] = key(
        "probes",
        "`probes` searches every cell of a chip, as the paper does. `probe_sets` searches RMA's summaries, "
        "and needs `cohort.layouts`.",
    )
    reference: ReferenceRules = key(
        {}, "The average chip. It comes from the training chips, unless `chips`, `geo` or `saved` is given."
    )
    flaws: Literal["keep", "mask"] = key(
        "keep",
        "`keep` only flags spatial flaws, as the paper does. `mask` also sets their regions' deviations "
        "to 0.",
    )
    mask_radius: int = key(1, "How many cells a flaw's region reaches beyond each flagged cell.", ge=0, le=50)
    batch_size: PositiveInt | None = key(
        None, "The most chips that one job normalises. By default, as many as hold 32 million cells."
    )
    matrix: MatrixRules = key({}, "The rules for an expression matrix, all decided on the training samples.")
    counts: CountRules = key(
        {}, "Which genes of RNA-seq counts are kept, as decided on the training samples."
    )

    @model_validator(mode="after")
    def _masks_only_probes(self) -> Self:
        if self.has_probe_sets and self.flaws == "mask":
            raise ValueError(
                "`flaws: mask` needs `features: probes`, as RMA's medians resist flaws. Remove one"
            )
        return self

    @property
    def has_probe_sets(self) -> bool:
        return self.features == "probe_sets"

    def with_reference(self, folder: Path | None) -> Self:
        """These rules, with a reference that has already been built."""
        return self.model_copy(update={"reference": ReferenceRules(saved=str(folder))}) if folder else self

    @property
    def masking_radius(self) -> int | None:
        """How far around a flaw deviations are set to 0, or None to keep all."""
        return self.mask_radius if self.flaws == "mask" else None
