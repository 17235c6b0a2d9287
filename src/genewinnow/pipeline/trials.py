"""How folds, repeats and permutations scatter into jobs. Light enough to import while the rules are read."""

import csv
import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genewinnow.config.settings import Settings
from genewinnow.pipeline.chips import ChipJobs
from genewinnow.pipeline.search import PROGRAMS_IN_A_JOB, Passes, search_settings

MOST_IN_A_JOB = 10  # so that small searches still spread over the cores


class Trials:
    """A trial is one whole search under `design: split`. The observed one has the run's own split."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self.folder, self.counts = (
            folder,
            {"repeats": settings.evaluate.repeats, "permutations": settings.permutations},
        )
        self.passes = Passes(
            search_settings(settings, settings.evaluate.budget), folder, on_gpu=settings.device == "cuda"
        )

    def files(self, kind: str, name: str) -> list[Path]:
        """The observed trial's file, then each batch's."""
        size = min(MOST_IN_A_JOB, max(1, int(PROGRAMS_IN_A_JOB // self.passes.programs)))
        count = self.counts[kind]
        batches = [f"{kind}_{first}_to_{min(first + size - 1, count)}" for first in range(1, count + 1, size)]
        return [self.folder / batch / name for batch in ("observed_0_to_0", *batches)]

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """Generous: the chips are normalised anew for each trial."""
        trials = int(wildcards.last) - int(wildcards.first) + 1
        return math.ceil(trials * (15 + self.passes.programs / self.passes.programs_a_minute)) * 2 ** (
            attempt - 1
        )


class Folds:
    """The number of folds is known once they are drawn, as a column or the studies may give it."""

    def __init__(self, settings: Settings, chips: ChipJobs, passes: Passes) -> None:
        self.folder, self.repeats = Path(settings.outdir, "cv"), settings.cv.repeats
        self.chips, self.passes = chips, passes

    def files(self, name: str, repeats: int | None = None) -> Callable[[Any], list[Path]]:
        def of_each_fold(_wildcards: Any) -> list[Path]:
            with Path(self.chips.checkpoints.draw_folds.get().output.folds).open(encoding="utf-8") as file:
                count = len({row["fold"] for row in csv.DictReader(file, delimiter="\t")})
            numbers = itertools.product(range(1, (repeats or self.repeats) + 1), range(1, count + 1))
            return [self.folder / f"repeat_{repeat}/fold_{number}" / name for repeat, number in numbers]

        return of_each_fold

    def memory(self, _wildcards: Any, attempt: int) -> int:
        """In MB: the features, their training part, and the standardised copy that the baselines use."""
        features, samples, _ = self.chips.size()
        return math.ceil(1500 + self.passes.population_mb + features * (400 + 20 * samples) / 1e6) * 2 ** (
            attempt - 1
        )

    def minutes(self, searches: int) -> Callable[..., int]:
        """Generous, for a fold's own search and so many small ones."""

        def amount(_wildcards: Any, attempt: int) -> int:
            features, samples, _ = self.chips.size()
            work = (
                self.passes.programs * max(samples / 100, 1) / self.passes.programs_a_minute
                + features * samples * (searches + 30) / 2e9
            )
            return math.ceil(20 + work + searches / 30) * 2 ** (attempt - 1)

        return amount
