"""Which jobs and files the target `fujiyama` needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genewinnow.config.fujiyama import Assembly, Fujiyama, Target
from genewinnow.errors import GenewinnowError
from genewinnow.papers.fujiyama.engine import bytes_needed
from genewinnow.papers.fujiyama.experiments import assembly_experiment, batches, weight_experiments
from genewinnow.pipeline.resources import plain_errors

SEARCH_KEYS = {"bits", "goal", "population", "generations", "mutation_rates", "mutation"}


@dataclass(frozen=True)
class FujiyamaJobs:
    section: Fujiyama
    folder: Path

    def results(self, wildcards: Any) -> list[Path]:
        """Also checks the settings, before any job starts."""
        names = [target.name for target in self.section.assembly.targets]
        with plain_errors():
            weight_experiments(self.section, "none")
            if len(set(names)) < len(names):
                raise GenewinnowError("fujiyama.assembly.targets: give each target a name of its own.")
            for target in self.section.assembly.targets:
                assembly_experiment(self.section.assembly, target)
        figures = ["times.png", "mutation_speed.png", *(f"assembly/{name}/progress.png" for name in names)]
        return [self.folder / name for name in figures]

    @property
    def weight_search(self) -> dict[str, Any]:
        return self.section.model_dump(include=SEARCH_KEYS)

    @property
    def weight_mb(self) -> float:
        return self._memory_mb(self.section, self.section.bits, 1)

    @property
    def assembly_mb(self) -> float:
        assembly = self.section.assembly
        return self._memory_mb(assembly, 16 * assembly.tiles, assembly.generations)

    def target(self, wildcards: Any) -> Target:
        with plain_errors():
            for target in self.section.assembly.targets:
                if target.name == wildcards.target:
                    return target
            raise GenewinnowError(f"fujiyama.assembly.targets has none named {wildcards.target}.")

    def parts(self, wildcards: Any) -> list[Path]:
        return [
            self.folder / "parts" / f"{crossover}-{runs.start + 1}-to-{runs.stop}.tsv"
            for crossover in self.section.crossovers
            for runs in batches(self.section.runs, self.section.runs_per_job)
        ]

    def _memory_mb(self, search: Fujiyama | Assembly, bits: int, generations_recorded: int) -> float:
        runs = min(search.runs, self.section.runs_per_job)
        return 1000 + bytes_needed(runs, search.population, bits, generations_recorded) / 1e6
