"""What the rules of rules/features.smk need to know. Imports stay light."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genewinnow import simulate
from genewinnow.config.settings import Settings
from genewinnow.data.sources.own_files import reference_files
from genewinnow.pipeline.resources import plain_errors, read_plan

BATCH_CELLS = 32_000_000  # 63 HG-U133A chips: some seconds of work, so that start-up is a small share


def _existing(names: Iterable[str]) -> list[Path]:
    return [path for name in names if (path := Path(name).expanduser()).is_file()]


@dataclass(frozen=True)
class ChipJobs:
    """Input functions and resources. Most wait for the inventory, which tells the chips' number and size."""

    settings: Settings
    checkpoints: Any

    @property
    def out(self) -> Path:
        return Path(self.settings.outdir)

    @property
    def split(self) -> Path | list[Path]:
        return self.out / "split/split.tsv" if self.settings.has_outcome else []

    @property
    def layouts(self) -> dict[str, Any]:
        simulated = simulate.CHIP_TYPES if self.settings.simulated else ()
        return {
            name: str(self.out / f"simulated/layouts/{name}.CDF") for name in simulated
        } | self.settings.cohort.layouts

    def cohort(self) -> dict[str, Any]:
        return read_plan(self.checkpoints.inventory.get().output.cohort[0])

    def reference(self, _wildcards: Any) -> Path | list[Path]:
        return self.out / "reference" if self.cohort()["chip_types"] else []

    def fixed_reference(self, wildcards: Any) -> Path | list[Path]:
        """One from the training chips is made anew in each fold."""
        return [] if self.settings.chips.reference.from_training else self.reference(wildcards)

    def rma_layouts(self, _wildcards: Any) -> Path | list[Path]:
        chips = self.settings.chips
        is_fitted = chips.has_probe_sets and not chips.reference.saved and self.cohort()["chip_types"]
        return self.out / "layouts" if is_fitted else []

    def reference_files(self, _wildcards: Any) -> list[Path]:
        with plain_errors():
            return reference_files(self.settings.chips.reference)

    def annotation_files(self, _wildcards: Any) -> list[Path]:
        """Those that are local and exist, so that a changed one is read again. A missing one only warns."""
        genes = self.settings.cohort.annotation or []
        names = (
            [*genes.values()] if isinstance(genes, dict) else [genes] if isinstance(genes, str) else [*genes]
        )
        return [*_existing(names), *self.layout_files(_wildcards)]

    def layout_files(self, _wildcards: Any) -> list[Path]:
        return _existing(name for name in self.settings.cohort.layouts.values() if isinstance(name, str))

    def batches(self, _wildcards: Any = None) -> list[Path]:
        cohort = self.cohort()
        if not cohort["chip_types"]:
            return []
        chips, cells = cohort["counts"]["chips"], cohort["counts"]["features"] / len(cohort["chip_types"])
        count = math.ceil(chips / (self.settings.chips.batch_size or max(BATCH_CELLS // cells, 1)))
        return [self.out / "normalised" / f"batch_{number}_of_{count}" for number in range(1, count + 1)]

    def results(self, _wildcards: Any = None) -> list[Path]:
        files = ["features/preparation.json"]
        if chip_types := self.cohort()["chip_types"]:
            files += ["qc/chips.tsv", "qc/deviations.png"]
            files += [f"qc/{figure}_{name}.png" for name in chip_types for figure in ("density", "worst")]
        return [self.out / file for file in files]

    def quality_files(self, _wildcards: Any) -> list[Path]:
        return [*self.results(), self.out / "qc/samples.tsv", self.out / "qc/summary.json"]

    def reported_files(self, wildcards: Any) -> list[Path]:
        """With what the main report says of the models' inputs."""
        return [*self.quality_files(wildcards), *([self.out / "qc/inputs.tsv"] if self.batches() else [])]

    def size(self) -> tuple[int, int, bool]:
        """Features, samples and whether they are chips; 0 before the inventory."""
        summary = self.out / "cohort/cohort.json"
        cohort = read_plan(summary) if summary.exists() else {"counts": {}, "chip_types": []}
        return (
            cohort["counts"].get("features", 0),
            cohort["counts"].get("samples", 0),
            bool(cohort["chip_types"]),
        )

    def memory(self, _wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        """In MB. A thread holds one chip's file and some arrays of its cells; the join holds the names."""
        features, samples, are_chips = self.size()
        per_feature = 100 * threads if are_chips else 16 * samples
        return math.ceil((500 + 60 * threads + features * (250 + per_feature) / 1e6) * 2 ** (attempt - 1))
