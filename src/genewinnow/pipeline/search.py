"""How the GP runs scatter into jobs. Light enough for Snakemake to import while it reads the rules."""

import math
from pathlib import Path
from typing import Any

from genewinnow.config.method import Method
from genewinnow.config.parameters import BYTES_A_CELL
from genewinnow.config.search import Gp, Learning
from genewinnow.config.settings import Settings
from genewinnow.data.sources.own_files import existing, gene_set_file
from genewinnow.memory import limits, require_room
from genewinnow.pipeline.resources import GPU_GAIN, START_MINUTES, plain_errors
from genewinnow.search.sizing import fitted_budget
from genewinnow.search.stages import stages_of

PROGRAMS_IN_A_JOB = 300e6  # about half a minute on two cores, so that start-up stays a small share
PROGRAMS_IN_A_GPU_JOB = 20e9  # each of the paper's passes is then one job
PROGRAMS_A_CORE_MINUTE = 60e6  # generous: a slow core's, on 100 patients
USUAL_SHAPE = (50_000, 200)  # features and patients, to size the jobs of a search that the data will size


def search_method(settings: Settings) -> Method:
    """Clinical columns that only the evaluation uses must not rerun the search."""
    learning = settings.learning
    return Method(learning=learning if learning.adjust else Learning(objective=learning.objective))


def candidate_file(settings: Settings) -> Path | list[Path]:
    given = settings.gp.candidates
    with plain_errors():
        return gene_set_file(given, "gp.candidates") if isinstance(given, str) else []


def gene_table_file(settings: Settings) -> list[Path]:
    """A local table that the config names."""
    source = settings.gene_table
    if not source.is_named or "://" in str(source.address):
        return []
    with plain_errors():
        return [existing(str(source.address), "genes.table")]


class Passes:
    """Stages are named pass1, pass2, ... and final, as their folders are."""

    def __init__(self, gp: Gp, folder: Path, runs_per_job: int | None = None, on_gpu: bool = False) -> None:
        self.gp, self.folder = gp, folder
        self.stages = {stage.name: stage for stage in stages_of(gp.passes or [])}
        self.names = list(self.stages)[:-1]
        self.parameters = gp.parameters(fitted_budget(gp, *USUAL_SHAPE))
        self.programs = self.parameters.programs * sum(stage.rule.runs for stage in self.stages.values())
        self.is_large = self.programs > PROGRAMS_IN_A_JOB
        self.population_mb = 0 if on_gpu else BYTES_A_CELL * self.parameters.cells / 1e6  # on the host
        self.programs_a_minute = PROGRAMS_A_CORE_MINUTE * (GPU_GAIN if on_gpu else 1)
        own, other = (
            runs_per_job or max(1, int(programs // self.parameters.programs))
            for programs in sorted((PROGRAMS_IN_A_JOB, PROGRAMS_IN_A_GPU_JOB), reverse=on_gpu)
        )
        self._winners = {stage: self._batches(stage, own) for stage in self.stages}
        for stage, files in self._winners.items():  # a stage that the other device finished is not run again
            others = self._batches(stage, other)
            if not all(map(Path.exists, files)) and all(map(Path.exists, others)):
                self._winners[stage] = others

    def winner_files(self, stage: str) -> list[Path]:
        return self._winners[stage]

    def _batches(self, stage: str, size: int) -> list[Path]:
        runs = self.stages[stage].rule.runs
        batches = [(first, min(first + size - 1, runs)) for first in range(1, runs + 1, size)]
        return [self.folder / stage / "winners" / f"runs_{first}_to_{last}.tsv" for first, last in batches]

    def counts_before(self, stage: str) -> Path | list[Path]:
        """The file that names a stage's inputs; none for the first, which takes all."""
        place = list(self.stages).index(stage)
        return self.folder / self.names[place - 1] / "counts.tsv" if place else []

    def require_room(self, elsewhere: bool) -> list[Path]:
        """An input function's check, so that the refusal comes before the downloads. It adds no file."""
        with plain_errors():
            for limit in () if elsewhere else limits():
                what = f"A population of {self.parameters.cells:,}"
                require_room(self.population_mb * 1e6, what, "make gp.grid smaller and add runs", limit.whole)
        return []

    def minutes(self, wildcards: Any, input: Any, attempt: int) -> int:
        labels = Path(input.labels)
        patients = labels.read_bytes().count(b"\n") if labels.exists() else 0
        programs = (int(wildcards.last) - int(wildcards.first) + 1) * self.parameters.programs
        work = programs * max(patients / 100, 1) / self.programs_a_minute
        return math.ceil(START_MINUTES + work) * 2 ** (attempt - 1)
