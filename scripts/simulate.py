from pathlib import Path

from genewinnow.config.cohort import Simulation
from genewinnow.pipeline.job import job
from genewinnow.simulate.cohort import simulate_cohort


@job
def simulate(
    settings: Simulation, seed: int, mirror: Path, layouts: list[Path], truth: Path, threads: int
) -> None:
    simulate_cohort(settings, seed, mirror, layouts, truth, threads)
