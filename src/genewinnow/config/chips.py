"""The section `chips`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from genewinnow.config.section import OneOrMore, Section, Series, Share, Text, key


class ReferenceRules(Section):
    """The average chip. It comes from the training chips, unless `chips`, `geo` or `saved` is given."""

    chips: OneOrMore[Text] | None = key(
        None, "Other chips to average: folders, or tables with a column `file`."
    )
    geo: OneOrMore[Series] | None = key(None, "GEO series whose chips to average.")
    saved: Text | None = key(None, "An earlier run's folder `reference`, instead of those.")
    trim: float = key(0.2, "The share trimmed from each end of a probe's values.", ge=0, lt=0.5)

    @property
    def from_training(self) -> bool:
        return not (self.chips or self.geo or self.saved)


class MatrixRules(Section):
    """The rules for an expression matrix, all decided on the training samples."""

    log2: Literal["auto"] | bool = key("auto", "Whether to take logarithms. `auto` also recognises counts.")
    max_missing: Share = key(0.5, "A feature that more training samples lack is left out.")


class CountRules(Section):
    """Which genes of RNA-seq counts are kept, as decided on the training samples."""

    min_count: float = key(10, "The reads that a gene needs.", ge=0)
    min_share: Share = key(0.1, "The share of training samples, at least two, that must have them.")


class Chips(Section):
    """How chips, a matrix or counts become features."""

    features: Literal["probes", "probe_sets"] = key(
        "probes",
        "`probes` searches every cell; `probe_sets` searches RMA's summaries, and needs `cohort.layouts`.",
    )
    reference: ReferenceRules = key({}, "The average chip; by default that of the training chips.")
    flaws: Literal["keep", "mask"] = key("keep", "`mask` sets a flaw's region to 0.")
    mask_radius: int = key(1, "That region's reach, in cells.", ge=0, le=50)
    batch_size: PositiveInt | None = key(None, "Chips in one job; by default 32 million cells' worth.")
    matrix: MatrixRules = key({})
    counts: CountRules = key({})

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
