"""Which jobs and files the target `tiles` needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genewinnow.config.tiles import Tiles
from genewinnow.errors import GenewinnowError
from genewinnow.papers.tiles.classes import estimate_candidates
from genewinnow.papers.tiles.spaces import Space
from genewinnow.pipeline.resources import plain_errors

MAX_JOBS = 10_000


@dataclass(frozen=True)
class TileJobs:
    tiles: Tiles
    seed: int
    folder: Path

    def results(self, wildcards: Any) -> list[Path]:
        tiles, files = self.tiles, []
        with plain_errors():
            spaces = [Space.named(name) for name in tiles.spaces]
        for space in spaces:
            names = ["gallery.png", "similarity.tsv"]
            names += ["ranks.png"] * (space.tiles > 2)
            names += ["robustness.png"] * self._mutates(space)
            names += ["false_passes.png"] * (space.genomes <= tiles.false_passes_up_to)
            files += [self.folder / space.name / name for name in names]
        return files

    def shape_parts(self, wildcards: Any) -> list[Path]:
        return self._parts(_space(wildcards), "shapes", self.tiles.method == "symmetry")

    def false_pass_parts(self, wildcards: Any) -> list[Path]:
        return self._parts(_space(wildcards), "false_passes", by_symmetry=False)

    def mutation_parts(self, wildcards: Any) -> list[Path]:
        """Mutation leads out of a subset, so it takes those of the whole space."""
        space = _space(wildcards)
        return self._parts(space.whole, "mutations", by_symmetry=True) if self._mutates(space) else []

    def smaller_shapes(self, wildcards: Any) -> Path:
        space = _space(wildcards)
        return self.folder / Space(space.tiles - 1, space.labels).name / "shapes.tsv"

    def method(self, wildcards: Any) -> dict[str, Any]:
        """Just the settings that a part depends on."""
        tiles = self.tiles
        method = tiles.method if wildcards.task == "shapes" else wildcards.task
        if method in ("paper", "false_passes"):
            return {"name": method, "runs": tiles.runs, "seed": self.seed}
        return {"name": method}

    def _mutates(self, space: Space) -> bool:
        return self.tiles.robustness and space.has_bit_flips

    def _parts(self, space: Space, task: str, by_symmetry: bool) -> list[Path]:
        work = estimate_candidates(space) if by_symmetry else space.genomes
        jobs = -(-work // self.tiles.genomes_per_job)
        with plain_errors():
            if jobs > MAX_JOBS:
                raise GenewinnowError(
                    f"tiles: {space.name} would take {jobs:,} jobs for {work:.2g} genomes; the limit is "
                    f"{MAX_JOBS:,}. Raise tiles.genomes_per_job"
                    + ("." if by_symmetry else ", or use `method: symmetry` without false passes.")
                )
        return [
            self.folder / space.name / "parts" / f"{task}-{part + 1}-of-{jobs}.tsv" for part in range(jobs)
        ]


def _space(wildcards: Any) -> Space:
    with plain_errors():
        return Space.named(wildcards.space)
