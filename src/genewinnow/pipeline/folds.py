"""How folds and permutations scatter into jobs. Light enough to import while the rules are read."""

import csv
import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genewinnow.config.rounds import ROUNDS, Round
from genewinnow.config.settings import Settings
from genewinnow.pipeline.chips import ChipJobs
from genewinnow.pipeline.resources import read_plan
from genewinnow.pipeline.search import Passes

# As in FoldFiles.
FOLD_FILES = ("predictions.tsv", "curves.json", "chosen.tsv", "random_signatures.tsv", "variants.tsv")


class Folds:
    """The number of folds is known once they are drawn, as a column or the studies may give it."""

    def __init__(self, settings: Settings, chips: ChipJobs) -> None:
        self.settings, self.chips, self.folder = settings, chips, Path(settings.outdir, "cv")
        self.passes = Passes(settings.fold_method.gp, self.folder, on_gpu=settings.device == "cuda")

    def results(self, _wildcards: Any) -> list[Path]:
        places = itertools.product(self.settings.sampling.searched_repeats, self._numbers(), FOLD_FILES)
        return [self.folder / f"repeat_{repeat}/fold_{number}" / name for repeat, number, name in places]

    def trials(self, _wildcards: Any) -> list[Path]:
        """Of all rounds of permutations. A number that the config gives takes one."""
        most = 2 if self.settings.evaluate.permutations else len(ROUNDS) + 1
        return self.trials_before(most) if self.settings.permutes else []

    def trials_before(self, last: int) -> list[Path]:
        """Each round's plan is a checkpoint, and one with no blocks ends them."""
        files: list[Path] = []
        for number in range(1, last):
            file = Path(self.chips.checkpoints.plan_permutations.get(round=number).output.plan)
            if not (repeats := Round(**read_plan(file)).repeats):
                break
            files += [file.with_name(f"repeat_{repeat}.tsv") for repeat in repeats]
        return files

    def plans_before(self, last: int) -> list[Path]:
        return [self.folder / f"permutations/round_{number}/plan.json" for number in range(1, last)]

    def _numbers(self) -> range:
        with Path(self.chips.checkpoints.draw_folds.get().output.folds).open(encoding="utf-8") as file:
            return range(1, 1 + len({row["fold"] for row in csv.DictReader(file, delimiter="\t")}))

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
