from genewinnow.config.cohort import Simulation
from genewinnow.simulate import CHIP_TYPES, cohort


def simulate_cohort(folder, settings, seed, threads=1):
    layouts = [folder / f"layouts/{name}.CDF" for name in CHIP_TYPES]
    cohort.simulate_cohort(
        Simulation(**settings), seed, folder / "geo", layouts, folder / "truth.json", threads
    )
