"""How large a search is, where the config does not say. Light, as Snakemake plans its jobs by it."""

import math

from genewinnow.config.search import FITTED_PASSES, Budget, Pass

QUICK_BUDGET = Budget(grid=(48, 48), tile=12, generations=3, passes=[Pass(runs=1, top=8)])
TILES_A_SIDE = 8
STEP = 64  # of a grid's side
PROGRAMS_A_FEATURE = 2  # a first generation then holds 98% of the features
FEW_FEATURES, MANY_PATIENTS = 100, 2000


def fitted_budget(given: Budget, features: int, patients: int) -> Budget:
    """`given`, with the keys that it lacks chosen for data of that size."""
    least = 2 * STEP if features > FEW_FEATURES and patients < MANY_PATIENTS else STEP
    side = max(least, STEP * math.ceil(math.sqrt(PROGRAMS_A_FEATURE * features) / STEP))
    grid = given.grid or (side, side)
    return given.overriding(Budget(grid=grid, tile=max(1, min(grid) // TILES_A_SIDE), passes=FITTED_PASSES))
