from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.plots import chips_of_type, density_figure, worst_figure


@job
def draw_flaws(
    batches: list[Path], chip_type: str, simulated: bool, density: list[Path], worst: list[Path]
) -> None:
    chips = chips_of_type(batches, chip_type)
    save_figure(density_figure(chips), *density, simulated=simulated)
    save_figure(worst_figure(chips), *worst, simulated=simulated)
