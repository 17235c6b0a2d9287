from pathlib import Path

from genewinnow.figures import save_figure
from genewinnow.pipeline.inputs import Table
from genewinnow.pipeline.job import job
from genewinnow.prepare.chips.plots import deviations_figure
from genewinnow.prepare.chips.quality import gather_quality


@job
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
