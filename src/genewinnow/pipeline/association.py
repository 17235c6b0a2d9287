"""What rules/association.smk needs to know. Light, as every Snakemake job imports it."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genewinnow.config.association import FEATURE_SETS, Scan
from genewinnow.config.settings import Settings
from genewinnow.data.files import CohortFiles, MatrixFiles
from genewinnow.pipeline.resources import plain_errors, read_plan

BRIEF_HOURS = 2 / 3600


class ScanFiles:
    """Input and parameter functions, which Snakemake calls with a job's wildcards."""

    def __init__(self, settings: Settings, checkpoints: Any) -> None:
        self._settings, self._checkpoints = settings, checkpoints
        self._out, self._scans = Path(settings.outdir), settings.la.by_name(settings.has_outcome)
        self.names = list(self._scans)
        self.pattern = "|".join(map(re.escape, self.names))

    def scan(self, wildcards: Any) -> Scan:
        return self._scans[wildcards.scan]

    def data(self, wildcards: Any) -> dict[str, Any]:
        with plain_errors():
            self._settings.la.check(self._settings.has_outcome)
        self._checkpoints.inventory.get()
        uses_split = self._settings.has_outcome and self.scan(wildcards).patients == "training"
        found = scanned_files(self._out, uses_split)
        if self._settings.cohort.annotation or self._settings.cohort.geo:  # these name a matrix's genes too
            found["annotation"] = self._out / "features/annotation.tsv"
        return {name: files or [] for name, files in found.items()}

    def winnowing(self, wildcards: Any) -> dict[str, Any]:
        out, scan = self._out, self.scan(wildcards)
        files: dict[str, Any] = {"usage": [], "kept": [], "model": []}
        if scan.uses("winnowed"):
            files |= {"usage": out / "winnow/pass1/usage.tsv", "kept": out / "winnow/kept.tsv"}
        if scan.uses("model"):
            files["model"] = out / "model" / f"{self._settings.models.headline}.json"
        if any(files.values()) and (
            scan.pairs or any(members not in FEATURE_SETS for members in scan.members)
        ):
            files["checked"] = out / "la" / wildcards.scan / "work/checked"
        return files

    def blocks(self, wildcards: Any) -> list[Path]:
        plan = Path(self._checkpoints.la_plan.get(scan=wildcards.scan).output.work[0])
        return [plan.with_name(f"block_{number}.npy") for number in range(read_plan(plan)["jobs"])]


def scanned_files(outdir: Path, uses_split: bool) -> dict[str, Any]:
    """The files of `open_results`. A matrix is scanned as it was given."""
    cohort = CohortFiles.under(outdir / "cohort")
    is_prepared = read_plan(cohort.summary)["kind"] != "matrix"
    return {
        "cohort": cohort,
        "features": MatrixFiles.under(outdir / "features") if is_prepared else None,
        "annotation": outdir / "features/annotation.tsv" if is_prepared else None,
        "split": outdir / "split/split.tsv" if uses_split else None,
    }


def block_threads(most: int) -> Callable[[Any, Any], int]:
    """A scan of a moment need not wait until all cores are free."""

    def threads(wildcards: Any, input: Any) -> int:
        plan = Path(input.work[0])
        return 1 if plan.exists() and read_plan(plan)["core_hours"] < BRIEF_HOURS else most

    return threads


def job_minutes(wildcards: Any, input: Any, attempt: int) -> int:
    """Time enough for one block on one core with no AVX2."""
    plan = read_plan(input.work[0]) if Path(input.work[0]).exists() else {"core_hours": 0, "jobs": 1}
    return math.ceil(10 + 5 * 60 * plan["core_hours"] / max(plan["jobs"], 1)) * 2 ** (attempt - 1)
