from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.pipeline.jobs.inputs import Table
from genewinnow.prepare.chips.plots import chips_of_type, density_figure, deviations_figure, worst_figure
from genewinnow.prepare.chips.quality import gather_quality


def chip_quality(
    batches: list[Path],
    samples: Table,
    simulated: bool,
    table: Path,
    pictures: Path,
    masks: Path,
    figure: list[Path],
) -> None:
    gather_quality(batches, table, pictures, masks, samples.set_index("sample")["reason"].dropna().to_dict())
    save_figure(deviations_figure(batches), *figure, simulated=simulated)


def draw_flaws(
    batches: list[Path], chip_type: str, simulated: bool, density: list[Path], worst: list[Path]
) -> None:
    chips = chips_of_type(batches, chip_type)
    save_figure(density_figure(chips), *density, simulated=simulated)
    save_figure(worst_figure(chips), *worst, simulated=simulated)
